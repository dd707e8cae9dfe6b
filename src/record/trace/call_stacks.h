// Unwinds the stacks that agents send with --call-stacks. Each drain thread has its own.
#pragma once

#include "cpu/unwinder.h"
#include "protocol/records.h"

// All zeros until the first code is added.
struct call_stacks {
    struct address_spaces *spaces; // by tid: each thread tells of its process's code for itself
    struct unwinder *unwinder;
};

void call_stacks_free(struct call_stacks *stacks);

void call_stacks_add_code(struct call_stacks *stacks, struct stack_store *store, int tid,
                          const struct code_record *code, const char *path, bool is_first);
void call_stacks_forget(struct call_stacks *stacks, int tid);

// 0 where the caller is in no known code.
uint32_t call_stacks_unwind(struct call_stacks *stacks, int tid, const struct stack_record *record,
                            struct bytes copy);
