#include "kernel/analyze/trace_item.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <math.h>

#define NO_BLOCK (-1)
#define BRANCH_CYCLES 8
#define GUESS_BITS 20

struct streak {
    int64_t block;
    int64_t length;
};

static uint64_t as_unsigned(int64_t value, int bits)
{
    return bits && bits < 64 ? (uint64_t)value & ((UINT64_C(1) << bits) - 1) : (uint64_t)value;
}

static void guess(struct value *result, uint64_t seed, int bits)
{
    uint64_t number = map_hash(map_hash(seed + 1)) >> (64 - GUESS_BITS);
    if (bits)
        result->integer = trace_signed(number, bits);
    else
        result->real = (double)number / (1 << GUESS_BITS);
    result->is_guess = true;
}

static bool compare(const struct action *action, struct value left, struct value right)
{
    // A real predicate has a bit each for equal, greater, less and unordered.
    if (action->code == LLVMFCmp)
        return action->predicate & (left.real == right.real  ? 1
                                    : left.real > right.real ? 2
                                    : left.real < right.real ? 4
                                                             : 8);
    int order = action->predicate >= LLVMIntSGT
                    ? COMPARE(left.integer, right.integer)
                    : COMPARE((uint64_t)left.integer, (uint64_t)right.integer);
    static const int outcomes[] = {1, 6, 2, 3, 4, 5, 2, 3, 4, 5};
    return outcomes[action->predicate - LLVMIntEQ] & (order == 0 ? 1 : order > 0 ? 2 : 4);
}

// clang-format off
static bool compute_integer(const struct action *action, const struct value *in, uint64_t *out)
{
    int64_t left = in[0].integer, right = in[1].integer;
    uint64_t low = as_unsigned(left, action->bits), high = as_unsigned(right, action->bits);
    switch (action->code) {
    case LLVMAdd: *out = low + high; break;
    case LLVMSub: *out = low - high; break;
    case LLVMMul: *out = low * high; break;
    case LLVMUDiv: *out = high ? low / high : 0; break;
    case LLVMURem: *out = high ? low % high : 0; break;
    case LLVMSDiv: *out = right == -1 ? -low : right ? (uint64_t)(left / right) : 0; break;
    case LLVMSRem: *out = right == -1 || !right ? 0 : (uint64_t)(left % right); break;
    case LLVMShl: *out = low << (high & 63); break;
    case LLVMLShr: *out = low >> (high & 63); break;
    case LLVMAShr: *out = left >> (high & 63); break;
    case LLVMAnd: *out = low & high; break;
    case LLVMOr: *out = low | high; break;
    case LLVMXor: *out = low ^ high; break;
    case ACTION_SIGNED_MIN: *out = LESSER(left, right); break;
    case ACTION_SIGNED_MAX: *out = GREATER(left, right); break;
    case ACTION_UNSIGNED_MIN: *out = LESSER(low, high); break;
    case ACTION_UNSIGNED_MAX: *out = GREATER(low, high); break;
    case LLVMICmp: case LLVMFCmp: *out = compare(action, in[0], in[1]); break;
    case LLVMZExt: *out = as_unsigned(left, action->operand_bits); break;
    case LLVMFPToSI: case LLVMFPToUI: *out = fabs(in[0].real) < 9e18 ? (int64_t)in[0].real : 0; break;
    case LLVMTrunc: case LLVMSExt: case LLVMPtrToInt: case LLVMIntToPtr: case LLVMAddrSpaceCast:
    case LLVMFreeze: *out = left; break;
    default: return false;
    }
    return true;
}

static bool compute_real(const struct action *action, const struct value *in, double *out)
{
    switch (action->code) {
    case LLVMFAdd: *out = in[0].real + in[1].real; break;
    case LLVMFSub: *out = in[0].real - in[1].real; break;
    case LLVMFMul: *out = in[0].real * in[1].real; break;
    case LLVMFDiv: *out = in[0].real / in[1].real; break;
    case LLVMFNeg: *out = -in[0].real; break;
    case ACTION_MULTIPLY_ADD: *out = in[0].real * in[1].real + in[2].real; break;
    case LLVMSIToFP: *out = (double)in[0].integer; break;
    case LLVMUIToFP: *out = (double)as_unsigned(in[0].integer, action->operand_bits); break;
    case LLVMFPExt: case LLVMFPTrunc: case LLVMFreeze: *out = in[0].real; break;
    default: return false;
    }
    return true;
}
// clang-format on

// AMD's kernels load their sizes from two structures, whose layouts are those of code object 5.
static int64_t read_launch(const struct value *values, int64_t address, int64_t size_bytes)
{
    uint32_t words[16] = {0};
    bool is_packet = address >> SPACE_SHIFT == SPACE_PACKET;
    for (int dimension = 0; dimension < 3; dimension++) {
        int64_t count = values[SLOT_GROUP_COUNT + dimension].integer;
        int64_t size = values[SLOT_LOCAL_SIZE + dimension].integer;
        words[(is_packet ? 3 : 0) + dimension] = (uint32_t)(is_packet ? count * size : count);
        words[(is_packet ? 1 : 3) + dimension / 2] |= (uint32_t)size << 16 * (dimension % 2);
    }
    uint64_t offset = address & (REGION_START - 1);
    int64_t value = 0;
    if (offset + sizeof value <= sizeof words)
        memcpy(&value, (char *)words + offset, LESSER((size_t)size_bytes, sizeof value));
    return value;
}

static void access_memory(struct trace_item *item, const struct action *action, int64_t address,
                          struct value *result)
{
    int64_t space = address >> SPACE_SHIFT;
    if (space == SPACE_IMPLICIT || space == SPACE_PACKET) {
        result->integer = read_launch(item->code->values.items, address,
                                      item->code->accesses.items[action->access].size_bytes);
        return;
    }
    guess(result, address, action->bits);
    result->ready += item->touch(item, action->access, address);
}

// The instructions of a block start as soon as their operands are ready, but not before `floor`.
static void execute(struct trace_item *item, const struct action *action, uint64_t floor)
{
    struct value *values = item->code->values.items;
    const struct operand *operands = item->code->operands.items + action->first_operand;
    struct value in[3] = {0};
    struct value result = {.ready = floor};
    uint64_t sum = 0;
    for (uint32_t index = 0; index < action->operand_count; index++) {
        const struct value *operand = &values[operands[index].slot];
        in[LESSER(index, 2u)] = *operand;
        sum += (uint64_t)operand->integer * (uint64_t)operands[index].detail;
        result.ready = GREATER(result.ready, operand->ready);
        result.is_guess |= operand->is_guess;
    }
    item->chain = GREATER(item->chain, result.ready);
    result.ready += action->latency_cycles * CHAIN_CYCLE;
    if (action->access >= 0)
        access_memory(item, action, in[0].integer, &result);
    else if (action->code == LLVMGetElementPtr)
        result.integer = (int64_t)sum;
    else if (action->code == LLVMSelect)
        result.integer = in[in[0].integer ? 1 : 2].integer;
    else if (action->code == LLVMExtractElement && !result.is_guess && in[1].integer < 4 &&
             action->bits && action->bits <= 16) // sizes that were loaded as a vector
        result.integer =
            trace_signed(in[0].integer >> (action->bits * (in[1].integer & 3)), action->bits);
    else if (action->bits && compute_integer(action, in, &sum))
        result.integer = trace_signed(sum, action->bits);
    else if (action->bits || !compute_real(action, in, &result.real))
        guess(&result, sum, action->bits);
    values[action->result] = result;
}

// A guess may not send a branch the same way for ever: that is what ends a loop over data.
static int64_t choose_successor(struct trace_item *item, const struct action *action,
                                struct streak *streak)
{
    const struct value *values = item->code->values.items;
    const struct operand *operands = item->code->operands.items + action->first_operand;
    const struct value *condition = &values[operands[0].slot];
    uint32_t choice = 0;
    for (uint32_t index = 1; index < action->operand_count; index++)
        choice = values[operands[index].slot].integer == condition->integer ? index : choice;
    item->chain = GREATER(item->chain, condition->ready);
    if (condition->is_guess) {
        map_insert(item->guessed_lines, action->line);
        streak->length = streak->block == operands[choice].detail ? streak->length + 1 : 1;
        streak->block = operands[choice].detail;
        if (streak->length >= item->assumed_trips) {
            choice = (choice + 1) % action->operand_count;
            streak->length = 0;
        }
    }
    return operands[choice].detail;
}

// A block's phis all read before any writes.
static void take_phis(struct trace_code *code, const struct trace_block *block, int64_t from,
                      struct value *incoming)
{
    const struct action *phis = code->actions.items + block->first_action;
    for (uint32_t phi = 0; phi < block->phi_count; phi++) {
        const struct operand *operand = code->operands.items + phis[phi].first_operand;
        while (operand->detail != from)
            operand++;
        incoming[phi] = code->values.items[operand->slot];
    }
    for (uint32_t phi = 0; phi < block->phi_count; phi++)
        code->values.items[phis[phi].result] = incoming[phi];
}

static int64_t run_block(struct trace_item *item, const struct trace_block *block,
                         struct streak *streak)
{
    uint64_t floor = item->chain;
    item->chain += block->issue_cycles * CHAIN_CYCLE;
    for (const struct action *action =
             item->code->actions.items + block->first_action + block->phi_count;
         ; action++) {
        item->steps_left--;
        if (action->code == LLVMRet || action->code == LLVMUnreachable)
            return NO_BLOCK;
        if (action->code == LLVMBr || action->code == LLVMSwitch) {
            int64_t next = choose_successor(item, action, streak);
            item->chain += action->operand_count > 1 ? BRANCH_CYCLES * CHAIN_CYCLE : 0;
            return next;
        }
        if (action->code == ACTION_BARRIER)
            floor = item->chain += action->latency_cycles * CHAIN_CYCLE;
        else
            execute(item, action, floor);
    }
}

bool trace_item_run(struct trace_item *item)
{
    struct trace_code *code = item->code;
    AUTO_FREE struct streak *streaks = memory_allocate(code->blocks.count, sizeof *streaks);
    AUTO_FREE struct value *incoming = memory_resize(NULL, code->actions.count, sizeof *incoming);
    memset(item->block_runs, 0, code->blocks.count * sizeof *item->block_runs);
    item->chain = 0;
    for (int64_t block = 0, previous = NO_BLOCK; block != NO_BLOCK;) {
        if (item->steps_left < 0)
            return false;
        item->block_runs[block]++;
        take_phis(code, &code->blocks.items[block], previous, incoming);
        previous = block;
        block = run_block(item, &code->blocks.items[block], &streaks[block]);
    }
    return true;
}
