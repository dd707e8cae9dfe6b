// Small questions about LLVM modules that its C API leaves to us.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared
#define FOR_EACH_FUNCTION(function, module)                                                        \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;                           \
         function = LLVMGetNextFunction(function))

#define FOR_EACH_GLOBAL(global, module)                                                            \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;                                 \
         global = LLVMGetNextGlobal(global))

#define FOR_EACH_INSTRUCTION(instruction, function)                                                \
    for (LLVMValueRef instruction = module_first_instruction(function); instruction;               \
         instruction = module_next_instruction(instruction))

#define FOR_EACH_USE(use, value)                                                                   \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
// NOLINTEND(bugprone-macro-parentheses)

// These cross from one block to the next.
LLVMValueRef module_first_instruction(LLVMValueRef function);
LLVMValueRef module_next_instruction(LLVMValueRef instruction);

const char *module_name_of(LLVMValueRef value);

// The function that a direct call names, or NULL.
LLVMValueRef module_callee(LLVMValueRef instruction);

// Of an instruction or a function; "" where it has none.
const char *module_file_of(LLVMValueRef value);

bool module_is_kernel(LLVMValueRef function);

// An entry of a kernel's list, such as kernel_arg_name or reqd_work_group_size; NULL if absent.
LLVMValueRef module_kernel_entry(LLVMValueRef kernel, const char *list, unsigned index);
const char *module_kernel_text(LLVMValueRef kernel, const char *list, unsigned index);
