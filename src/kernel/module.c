#include "kernel/module.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <string.h>

LLVMValueRef module_first_instruction(LLVMValueRef function)
{
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef module_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

const char *module_name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMValueRef module_callee(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

const char *module_file_of(LLVMValueRef value)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(value, &length);
    return length ? file : "";
}

static LLVMValueRef find_list(LLVMValueRef function, const char *list)
{
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    unsigned kind = LLVMGetMDKindIDInContext(context, list, strlen(list));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef found = NULL;
    for (unsigned index = 0; index < count; index++)
        if (LLVMValueMetadataEntriesGetKind(entries, index) == kind)
            found =
                LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, index));
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

bool module_is_kernel(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && find_list(function, "kernel_arg_addr_space");
}

LLVMValueRef module_kernel_entry(LLVMValueRef kernel, const char *list, unsigned index)
{
    LLVMValueRef node = find_list(kernel, list);
    if (!node || index >= LLVMGetMDNodeNumOperands(node))
        return NULL;
    AUTO_FREE LLVMValueRef *entries =
        memory_allocate(LLVMGetMDNodeNumOperands(node), sizeof *entries);
    LLVMGetMDNodeOperands(node, entries);
    return entries[index];
}

const char *module_kernel_text(LLVMValueRef kernel, const char *list, unsigned index)
{
    LLVMValueRef entry = module_kernel_entry(kernel, list, index);
    unsigned length = 0;
    const char *text = entry ? LLVMGetMDString(entry, &length) : NULL;
    return length ? text : "";
}
