// LLVM's C interface has few accessors for debug information, so nodes are read by the positions of
// their operands, as LLVM 19's DebugInfoMetadata.h has them. Every node is wrapped as a value.
#pragma once

#include "kernel/replay/lower/values.h"

#include <llvm-c/DebugInfo.h>

enum metadata_operand {
    METADATA_SCOPE_OUTER = 1,
    METADATA_NAME = 2, // of a type or a function
    METADATA_TYPE_BASE = 3,
    METADATA_TYPE_ELEMENTS = 4,
    METADATA_FUNCTION_TYPE = 4,
    METADATA_SIGNATURE_TYPES = 3,
    METADATA_VARIABLE_SCOPE = 0,
    METADATA_VARIABLE_NAME = 1,
    METADATA_VARIABLE_TYPE = 3,
    METADATA_RANGE_COUNT = 0,
    METADATA_ENUMERATOR_NAME = 0,
    METADATA_UNIT_ENUMS = 4,
    METADATA_UNIT_MACROS = 8,
    METADATA_MACRO_NAME = 0,
    METADATA_MACRO_BODY = 1,
    METADATA_MACRO_FILE_ELEMENTS = 1,
};

// All of these take NULL for a node without operands.
value_list metadata_operands(LLVMValueRef node);
LLVMValueRef metadata_operand(LLVMValueRef node, enum metadata_operand position);
// "" where there is none.
const char *metadata_copy_text(struct arena *arena, LLVMValueRef node,
                               enum metadata_operand position);

// A field that is no operand, found by its label in the printed node, as in "line: ".
int64_t metadata_number(LLVMValueRef node, const char *label);

static inline LLVMMetadataKind metadata_kind(LLVMValueRef node)
{
    return LLVMGetMetadataKind(LLVMValueAsMetadata(node));
}
