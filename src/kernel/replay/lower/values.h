// Questions about instructions and pointers that several steps and tools ask.
#pragma once

#include "kernel/module.h"
#include "kernel/replay/build.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared
#define FOR_EACH_BLOCK(block, function)                                                            \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         block = LLVMGetNextBasicBlock(block))
// NOLINTEND(bugprone-macro-parentheses)

typedef ARRAY(LLVMValueRef) value_list;

// Of all the build's functions; the list stays as it is while they are changed.
value_list values_list_instructions(const struct build *build);

// One function's calls of the function with this name.
value_list values_list_calls(const struct build *build, LLVMValueRef caller, const char *name);

struct pointer_origin {
    LLVMValueRef base;
    int64_t offset_bytes;
    bool is_constant; // the offset
};

// Looks through indexing and casts.
struct pointer_origin values_origin_of(const struct build *build, LLVMValueRef pointer);

// The variable whose region a base is, or NULL.
const struct variable *values_variable_of(const struct build *build, LLVMValueRef base);

struct memory_use {
    enum site_kind kind;
    uint64_t size_bytes; // 0 where it varies
};

// Whether the instruction accesses memory through this operand.
bool values_accesses(const struct build *build, LLVMValueRef instruction, unsigned operand,
                     struct memory_use *use);

// Whether an alloca is only ever accessed in place and in bounds.
bool values_is_plain_variable(const struct build *build, LLVMValueRef variable);
uint64_t values_variable_bytes(const struct build *build, LLVMValueRef variable);

bool values_calls(LLVMValueRef instruction, const char *name_prefix);

// For a call of llvm.dbg.declare: its alloca, and the source's name for that. Else NULL.
LLVMValueRef values_declared_variable(LLVMValueRef instruction, const char **name);

unsigned values_space_of(LLVMValueRef pointer);
unsigned values_width_of(LLVMTypeRef type); // 1 but for a vector
LLVMTypeRef values_scalar_of(LLVMTypeRef type);

// Numbers a function's blocks from 1, in the order in which they stand.
void values_number_blocks(LLVMValueRef function, struct map *numbers);

// What is built next stands before this instruction, and has its place.
void values_build_before(const struct build *build, LLVMValueRef instruction);
LLVMValueRef values_build_alloca(const struct build *build, LLVMValueRef function,
                                 LLVMTypeRef type);
LLVMValueRef values_build_offset(const struct build *build, LLVMValueRef pointer,
                                 int64_t offset_bytes);
void values_remove_call_attributes(LLVMValueRef call);
void values_add_attribute(LLVMValueRef function, const char *name);
void values_remove_attributes(LLVMValueRef function);
