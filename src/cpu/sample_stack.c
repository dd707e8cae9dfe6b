#include "cpu/sample_stack.h"

#include "base/cursor.h"

#define NOT_USED 0xff

// By perf's numbers.
static const uint8_t dwarf_numbers[] = {
    0,        3,        2,        1,        4, 5, 6,  7,  REGISTER_PC, NOT_USED, NOT_USED, NOT_USED,
    NOT_USED, NOT_USED, NOT_USED, NOT_USED, 8, 9, 10, 11, 12,          13,       14,       15};

static void read_registers(uint64_t mask, struct bytes values, struct registers *registers)
{
    struct cursor in = cursor_over(values.data, values.size);
    for (; mask && in.remaining; mask &= mask - 1) {
        size_t number = (size_t)__builtin_ctzll(mask);
        uint64_t value = CURSOR_READ(&in, uint64_t);
        if (number < LENGTH(dwarf_numbers) && dwarf_numbers[number] != NOT_USED) {
            registers->values[dwarf_numbers[number]] = value;
            registers->known |= 1u << dwarf_numbers[number];
        }
    }
}

static void read_call_chain(struct sample_stacks *stacks, const struct sample_record *sample,
                            bool is_in_kernel)
{
    stacks->kernel_frames.count = stacks->user_frames.count = 0;
    struct cursor in = cursor_over(sample->call_chain.data, sample->call_chain.size);
    for (bool is_return = false; in.remaining;) {
        uint64_t address = CURSOR_READ(&in, uint64_t);
        bool is_mark = address >= (uint64_t)PERF_CONTEXT_MAX;
        if (is_mark)
            is_in_kernel = address != (uint64_t)PERF_CONTEXT_USER;
        else if (is_in_kernel)
            array_push(&stacks->kernel_frames,
                       address_spaces_frame(stacks->spaces, KERNEL_PID, address - is_return));
        else if (address)
            array_push(&stacks->user_frames,
                       address_spaces_frame(stacks->spaces, sample->pid, address - is_return));
        is_return = !is_mark;
    }
}

static uint32_t unwind(struct sample_stacks *stacks, const struct perf_event_attr *attributes,
                       const struct sample_record *sample, bool is_in_kernel)
{
    struct thread_snapshot snapshot = {sample->pid, sample->tid, (int64_t)sample->time_ns,
                                       .stack = sample->stack, .is_sampled = !is_in_kernel};
    read_registers(attributes->sample_regs_user, sample->registers, &snapshot.registers);
    const uint32_t needed = 1u << REGISTER_PC | 1u << REGISTER_STACK;
    if ((snapshot.registers.known & needed) != needed)
        return 0;
    if (sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
        snapshot.stack.size = snapshot.time_ns = 0;
    // A precise event tells of an instruction a little before the one that the registers are of.
    if (!is_in_kernel && sample->address)
        snapshot.sampled_pc = sample->address;
    return unwinder_unwind(stacks->unwinder, &snapshot);
}

uint32_t sample_stack_add(struct sample_stacks *stacks, const struct perf_event_attr *attributes,
                          const struct sample_record *sample, bool is_in_kernel)
{
    read_call_chain(stacks, sample, is_in_kernel);
    uint32_t stack =
        stacks->user_frames.count > 1 ? 0 : unwind(stacks, attributes, sample, is_in_kernel);
    if (!stack && !is_in_kernel && !stacks->user_frames.count)
        array_push(&stacks->user_frames,
                   address_spaces_frame(stacks->spaces, sample->pid, sample->address));
    if (!stack)
        stack = stack_store_add(stacks->store, 0, stacks->user_frames.items,
                                stacks->user_frames.count, !is_in_kernel);
    if (!is_in_kernel)
        return stack;
    // The kernel's own threads have no user's part, nor has a thread during its exec or its exit.
    if (!stack && stacks->kernel_frames.count && (attributes->sample_type & PERF_SAMPLE_REGS_USER))
        stacks->kernel_frames.items[stacks->kernel_frames.count - 1].marks = STACK_COMPLETE;
    if (!stacks->kernel_frames.count)
        array_push(&stacks->kernel_frames,
                   address_spaces_frame(stacks->spaces, KERNEL_PID, sample->address));
    return stack_store_add(stacks->store, stack, stacks->kernel_frames.items,
                           stacks->kernel_frames.count, false);
}
