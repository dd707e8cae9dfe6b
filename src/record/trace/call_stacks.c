#include "record/trace/call_stacks.h"

void call_stacks_free(struct call_stacks *stacks)
{
    if (!stacks->spaces)
        return;
    unwinder_free(stacks->unwinder);
    address_spaces_free(stacks->spaces);
}

void call_stacks_forget(struct call_stacks *stacks, int tid)
{
    if (!stacks->spaces)
        return;
    address_spaces_forget(stacks->spaces, tid);
    unwinder_forget_thread(stacks->unwinder, tid);
}

void call_stacks_add_code(struct call_stacks *stacks, struct stack_store *store, int tid,
                          const struct code_record *code, const char *path, bool is_first)
{
    if (!stacks->spaces) {
        stacks->spaces = address_spaces_new(store, false);
        stacks->unwinder = unwinder_new(store, stacks->spaces, false);
    }
    if (is_first)
        call_stacks_forget(stacks, tid);
    address_spaces_map(stacks->spaces, &(struct mapping_report){tid, code->start, code->size_bytes,
                                                                code->file_offset, path});
}

uint32_t call_stacks_unwind(struct call_stacks *stacks, int tid, const struct stack_record *record,
                            struct bytes copy)
{
    struct thread_snapshot snapshot = {tid, tid, .stack = copy, .is_at_return = true};
    snapshot.registers =
        (struct registers){{[REGISTER_PC] = record->return_address,
                            [REGISTER_STACK] = record->stack_pointer,
                            [REGISTER_FRAME] = record->frame_pointer},
                           1u << REGISTER_PC | 1u << REGISTER_STACK | 1u << REGISTER_FRAME};
    return stacks->unwinder ? unwinder_unwind(stacks->unwinder, &snapshot) : 0;
}
