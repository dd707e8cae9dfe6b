#include "cpu/ibs.h"

#include "base/cursor.h"

static uint64_t field(uint64_t value, int first_bit, int bit_count)
{
    return value >> first_bit & ((UINT64_C(1) << bit_count) - 1);
}

static int64_t trait_if(uint64_t value, int bit, enum sample_trait trait)
{
    return field(value, bit, 1) ? trait : 0;
}

static void decode_fetch(struct cursor *registers, struct sample_details *details)
{
    uint64_t control = CURSOR_READ(registers, uint64_t);
    if (registers->overran)
        return;
    details->latency_cycles = (int64_t)field(control, 32, 16);
    details->traits = TRAIT_FETCH | trait_if(control, 51, TRAIT_CACHE_MISS) |
                      trait_if(control, 55, TRAIT_TLB_MISS);
}

static void decode_operation(struct cursor *registers, struct sample_details *details)
{
    struct {
        uint64_t control, instruction, branch, northbridge, memory, linear_address;
    } op;
    if (!cursor_read(registers, &op, sizeof op))
        return;
    details->traits = trait_if(op.memory, 0, TRAIT_LOAD) | trait_if(op.memory, 1, TRAIT_STORE) |
                      trait_if(op.memory, 2, TRAIT_TLB_MISS) |
                      trait_if(op.memory, 7, TRAIT_CACHE_MISS);
    if (field(op.branch, 37, 1))
        details->traits |= TRAIT_BRANCH | trait_if(op.branch, 35, TRAIT_TAKEN) |
                           trait_if(op.branch, 36, TRAIT_MISPREDICTED);
    if (field(op.memory, 17, 1))
        details->data_address = (int64_t)op.linear_address;
    // The hardware times only loads that miss.
    if ((details->traits & TRAIT_LOAD) && (details->traits & TRAIT_CACHE_MISS))
        details->latency_cycles = (int64_t)field(op.memory, 32, 16);
}

void ibs_decode(struct bytes raw, bool is_fetch, struct sample_details *details)
{
    struct cursor registers = cursor_over(raw.data, raw.size);
    cursor_take(&registers, sizeof(uint32_t)); // the processor's capabilities
    if (is_fetch)
        decode_fetch(&registers, details);
    else
        decode_operation(&registers, details);
}
