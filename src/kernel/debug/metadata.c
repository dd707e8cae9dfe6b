#include "kernel/debug/metadata.h"

value_list metadata_operands(LLVMValueRef node)
{
    value_list operands = {0};
    if (node) {
        array_reserve(&operands, LLVMGetMDNodeNumOperands(node) + 1);
        operands.count = LLVMGetMDNodeNumOperands(node);
        LLVMGetMDNodeOperands(node, operands.items);
    }
    return operands;
}

LLVMValueRef metadata_operand(LLVMValueRef node, enum metadata_operand position)
{
    AUTO(array_free) value_list operands = metadata_operands(node);
    return position < operands.count ? operands.items[position] : NULL;
}

const char *metadata_copy_text(struct arena *arena, LLVMValueRef node,
                               enum metadata_operand position)
{
    LLVMValueRef operand = metadata_operand(node, position);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return text ? arena_copy(arena, text, length) : "";
}

int64_t metadata_number(LLVMValueRef node, const char *label)
{
    AUTO_FREE char *text = LLVMPrintValueToString(node);
    const char *found = strstr(text, label);
    return found ? (int64_t)strtoull(found + strlen(label), NULL, 10) : 0;
}
