#include "kernel/language/printf_calls.h"

#include "base/array.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/language/printing.h"
#include "kernel/module.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

typedef ARRAY(LLVMValueRef) value_list;

static void add_fields(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef argument,
                       value_list *fields)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef type = LLVMTypeOf(argument);
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    LLVMTypeRef element = is_vector ? LLVMGetElementType(type) : type;
    LLVMTypeKind kind = LLVMGetTypeKind(element);
    struct printed_header header = {
        .kind = kind == LLVMPointerTypeKind   ? PRINTED_POINTER
                : kind == LLVMIntegerTypeKind ? PRINTED_INTEGER
                                              : PRINTED_REAL,
        .element_bytes = (uint8_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module), element),
        .element_count = (uint8_t)(is_vector ? LLVMGetVectorSize(type) : 1),
    };
    for (size_t index = 0; index < sizeof header; index++)
        array_push(fields, LLVMConstInt(LLVMInt8TypeInContext(context),
                                        ((const uint8_t *)&header)[index], false));
    for (unsigned index = 0; index < header.element_count; index++) {
        LLVMValueRef position = LLVMConstInt(LLVMInt32TypeInContext(context), index, false);
        array_push(fields,
                   is_vector ? LLVMBuildExtractElement(builder, argument, position, "") : argument);
    }
}

static void build_packing(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef byte = LLVMInt8TypeInContext(context), word = LLVMInt32TypeInContext(context);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);

    AUTO(array_free) value_list fields = {0};
    for (unsigned index = 1; index < LLVMCountParams(function); index++)
        add_fields(module, builder, LLVMGetParam(function, index), &fields);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
    uint64_t size = 0;
    FOR_EACH (field, &fields)
        size += LLVMStoreSizeOfType(layout, LLVMTypeOf(*field));
    LLVMValueRef packed = LLVMBuildAlloca(builder, LLVMArrayType2(byte, size ?: 1), "");
    uint64_t offset = 0;
    FOR_EACH (field, &fields) {
        LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
        LLVMValueRef place = LLVMBuildGEP2(builder, byte, packed, &index, 1, "");
        LLVMSetAlignment(LLVMBuildStore(builder, *field, place), 1);
        offset += LLVMStoreSizeOfType(layout, LLVMTypeOf(*field));
    }

    LLVMTypeRef type = LLVMFunctionType(word, (LLVMTypeRef[]){pointer, pointer, word}, 3, false);
    LLVMValueRef primitive = LLVMGetNamedFunction(module, "__hetscope_printf")
                                 ?: LLVMAddFunction(module, "__hetscope_printf", type);
    LLVMValueRef arguments[] = {
        LLVMBuildPointerCast(builder, LLVMGetParam(function, 0), pointer, ""), packed,
        LLVMConstInt(word, size, false)};
    LLVMBuildRet(builder, LLVMBuildCall2(builder, type, primitive, arguments, 3, ""));
}

static void lower_call(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef call)
{
    unsigned count = LLVMGetNumArgOperands(call);
    AUTO_FREE LLVMValueRef *arguments = memory_allocate(count, sizeof *arguments);
    AUTO_FREE LLVMTypeRef *types = memory_allocate(count, sizeof *types);
    for (unsigned index = 0; index < count; index++) {
        arguments[index] = LLVMGetOperand(call, index);
        types[index] = LLVMTypeOf(arguments[index]);
    }
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, count, false);
    LLVMValueRef function = LLVMAddFunction(module, "printf", type);
    build_packing(builder, function);

    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, LLVMGetNextInstruction(call));
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
    LLVMReplaceAllUsesWith(call, LLVMBuildCall2(builder, type, function, arguments, count, ""));
    LLVMInstructionEraseFromParent(call);
}

static bool is_printing(LLVMValueRef call, LLVMValueRef printf_function)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
    return module_callee(call) == printf_function && LLVMGetNumArgOperands(call) > 0 &&
           LLVMTypeOf(call) == LLVMInt32TypeInContext(context) &&
           LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, 0))) == LLVMPointerTypeKind;
}

void printf_calls_lower(LLVMModuleRef module)
{
    LLVMValueRef declaration = LLVMGetNamedFunction(module, "printf");
    if (!declaration || !LLVMIsDeclaration(declaration))
        return;
    AUTO(array_free) value_list calls = {0};
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if (is_printing(instruction, declaration))
                array_push(&calls, instruction);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH (call, &calls)
        lower_call(module, builder, *call);
    LLVMDisposeBuilder(builder);
    if (!LLVMGetFirstUse(declaration))
        LLVMDeleteFunction(declaration);
}
