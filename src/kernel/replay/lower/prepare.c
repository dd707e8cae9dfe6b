#include "analysis/text.h"
#include "base/memory.h"
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"

#include <llvm-c/DebugInfo.h>

#define CALL_DEPTH_LIMIT 200

enum visit {
    UNSEEN,
    OPEN,
    LISTED
};

static bool refuse(struct build *build, LLVMValueRef instruction, const char *what,
                   struct error *error)
{
    uint32_t number = build_place_of(build, instruction);
    const struct replay_place *place = &build->places.items[number];
    return fail_with_remedy(error, "leave it out of the build that you profile or check",
                            "%s:%ld: %s cannot be replayed", place->file, place->line, what);
}

static const char *find_fault(LLVMValueRef instruction)
{
    LLVMValueRef callee = module_callee(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca: {
        LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
        return count && LLVMConstIntGetZExtValue(count) == 1 ? NULL : "alloca";
    }
    case LLVMCall:
        if (!callee || LLVMGetCalledFunctionType(instruction) != LLVMGlobalGetValueType(callee))
            return "a call through a pointer, or of another type than its function's,";
        return LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)) ? "a variadic function" : NULL;
    case LLVMIndirectBr:
    case LLVMCallBr:
    case LLVMInvoke:
        return "a computed jump";
    default:
        return NULL;
    }
}

static bool list_functions(struct build *build, LLVMValueRef function, struct map *visits,
                           int depth, struct error *error)
{
    *map_insert(visits, (uintptr_t)function) = OPEN;
    FOR_EACH_INSTRUCTION (instruction, function) {
        const char *fault = find_fault(instruction);
        if (fault)
            return refuse(build, instruction, fault, error);
        LLVMValueRef callee = module_callee(instruction);
        if (!callee || LLVMIsDeclaration(callee))
            continue;
        enum visit visit = *map_insert(visits, (uintptr_t)callee);
        if (visit == OPEN)
            return refuse(build, instruction, "recursion, which OpenCL C forbids,", error);
        if (depth == CALL_DEPTH_LIMIT)
            return refuse(build, instruction, "a call more than 200 deep", error);
        if (visit == UNSEEN && !list_functions(build, callee, visits, depth + 1, error))
            return false;
    }
    *map_insert(visits, (uintptr_t)function) = LISTED;
    array_push(&build->functions, function);
    return true;
}

static LLVMTypeRef copied_type(LLVMValueRef function, unsigned parameter)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(function, parameter + 1, kind);
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static void list_parameters(struct build *build)
{
    for (unsigned index = 0; index < LLVMCountParams(build->kernel); index++) {
        LLVMValueRef value = LLVMGetParam(build->kernel, index);
        LLVMTypeRef copied = copied_type(build->kernel, index);
        LLVMTypeRef type = copied ?: LLVMTypeOf(value);
        bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
        const char *name = module_kernel_text(build->kernel, "kernel_arg_name", index);
        const char *base = module_kernel_text(build->kernel, "kernel_arg_base_type", index);
        array_push(&build->parameters,
                   (struct parameter){
                       .name = arena_copy_text(&build->arena, name),
                       .element = compare_type_named(base),
                       .value_bytes = is_pointer ? 0 : LLVMABISizeOfType(build->layout, type),
                       .space = is_pointer ? (int)values_space_of(value) : SPACE_PRIVATE,
                       .is_copied = copied,
                   });
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef size = module_kernel_entry(build->kernel, "reqd_work_group_size", axis);
        build->required_size[axis] = size ? LLVMConstIntGetZExtValue(size) : 0;
    }
}

// The processor's calling convention would copy through the pointer, unchecked.
static void copy_struct_parameters(struct build *build, LLVMValueRef function)
{
    for (unsigned index = 0; index < LLVMCountParams(function); index++) {
        LLVMTypeRef type = copied_type(function, index);
        if (!type)
            continue;
        LLVMValueRef parameter = LLVMGetParam(function, index);
        LLVMValueRef copy = values_build_alloca(build, function, type);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(build->builder, copy, 1, parameter, 1,
                        build_number(build, LLVMABISizeOfType(build->layout, type)));
    }
}

static void remove_promises(LLVMValueRef instruction)
{
    if (LLVMIsAGetElementPtrInst(instruction))
        LLVMGEPSetNoWrapFlags(instruction, 0);
    if (!LLVMIsACallInst(instruction))
        return;
    if (values_calls(instruction, "llvm.lifetime") || values_calls(instruction, "llvm.assume")) {
        LLVMInstructionEraseFromParent(instruction);
    } else if (!LLVMIsAIntrinsicInst(instruction)) {
        values_remove_call_attributes(instruction);
        LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
        LLVMSetTailCall(instruction, false);
    }
}

// What is not listed would run unchecked, so nothing may be left that could lead to it.
static void remove_unlisted(struct build *build, const struct map *visits)
{
    AUTO(array_free) value_list unlisted = {0};
    FOR_EACH_FUNCTION (function, build->module)
        if (!LLVMIsDeclaration(function) && !map_find(visits, (uintptr_t)function))
            array_push(&unlisted, function);
    FOR_EACH (function, &unlisted)
        LLVMReplaceAllUsesWith(*function, LLVMConstNull(LLVMTypeOf(*function)));
    FOR_EACH (function, &unlisted)
        LLVMDeleteFunction(*function);
}

bool lower_prepare(struct build *build, struct error *error)
{
    AUTO(map_free) struct map visits = {0};
    if (!list_functions(build, build->kernel, &visits, 0, error))
        return false;
    remove_unlisted(build, &visits);
    list_parameters(build);
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    FOR_EACH (instruction, &instructions)
        remove_promises(*instruction);
    FOR_EACH (function, &build->functions)
        copy_struct_parameters(build, *function);
    FOR_EACH_FUNCTION (function, build->module)
        if (!LLVMGetIntrinsicID(function))
            values_remove_attributes(function);
    return true;
}
