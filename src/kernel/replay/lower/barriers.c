// Makes the entry a coroutine of LLVM's "returned continuation" kind. A work-item at a barrier then
// holds a frame of a few words in place of a stack, and going on costs one call.
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"

// LLVM copies the whole function for each, so a kernel with more waits on stacks.
#define BARRIER_LIMIT 48

static LLVMValueRef build_intrinsic(struct build *build, const char *name, LLVMTypeRef overload,
                                    LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        build->module, LLVMLookupIntrinsicID(name, strlen(name)), &overload, overload != NULL);
    return LLVMBuildCall2(build->builder, LLVMGlobalGetValueType(function), function, arguments,
                          count, "");
}

static LLVMValueRef add_function(struct build *build, const char *name, LLVMTypeRef result,
                                 LLVMTypeRef parameter)
{
    return LLVMAddFunction(build->module, name, LLVMFunctionType(result, &parameter, 1, false));
}

// The work-item's first word is the coroutine's storage. Its frame is the runner's to keep.
static LLVMValueRef build_beginning(struct build *build, LLVMValueRef entry)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(build->context, 0);
    LLVMValueRef release = add_function(build, "", LLVMVoidTypeInContext(build->context), pointer);
    LLVMSetLinkage(release, LLVMInternalLinkage);
    values_add_attribute(release, "alwaysinline");
    LLVMPositionBuilderAtEnd(build->builder,
                             LLVMAppendBasicBlockInContext(build->context, release, ""));
    LLVMBuildRetVoid(build->builder);

    LLVMValueRef word = LLVMConstInt(LLVMInt32TypeInContext(build->context), sizeof(void *), false);
    LLVMValueRef facts[] = {
        word,
        word,
        LLVMGetParam(entry, 0),
        add_function(build, "continuation", pointer, pointer),
        add_function(build, "runtime_frame", pointer, LLVMInt64TypeInContext(build->context)),
        release,
    };
    LLVMValueRef first = module_first_instruction(entry);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    values_build_before(build, first);
    LLVMValueRef id = build_intrinsic(build, "llvm.coro.id.retcon", NULL, facts, LENGTH(facts));
    return build_intrinsic(build, "llvm.coro.begin", NULL,
                           (LLVMValueRef[]){id, LLVMConstNull(pointer)}, 2);
}

static void replace_return(struct build *build, LLVMValueRef instruction, LLVMValueRef handle)
{
    LLVMValueRef arguments[] = {handle, LLVMConstNull(LLVMInt1TypeInContext(build->context)),
                                LLVMConstNull(LLVMTokenTypeInContext(build->context))};
    values_build_before(build, instruction);
    build_intrinsic(build, "llvm.coro.end", NULL, arguments, LENGTH(arguments));
    LLVMBuildUnreachable(build->builder);
    LLVMInstructionEraseFromParent(instruction);
}

bool lower_barriers(struct build *build, LLVMValueRef entry, struct error *error)
{
    AUTO(array_free) value_list waits = values_list_calls(build, entry, "runtime_suspend");
    if (!waits.count || waits.count > BARRIER_LIMIT)
        return true;
    LLVMValueRef handle = build_beginning(build, entry);
    FOR_EACH (wait, &waits) {
        values_build_before(build, *wait);
        build_intrinsic(build, "llvm.coro.suspend.retcon", LLVMVoidTypeInContext(build->context),
                        NULL, 0);
        LLVMInstructionEraseFromParent(*wait);
    }
    FOR_EACH_BLOCK(block, entry)
    if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
        replace_return(build, LLVMGetBasicBlockTerminator(block), handle);
    // The entry may have been found to return just NULL, or never.
    values_remove_attributes(entry);
    LLVMAddTargetDependentFunctionAttr(entry, "probe-stack", "inline-asm");
    values_add_attribute(entry, "nounwind");
    values_add_attribute(entry, "presplitcoroutine");
    return lower_run_passes(build,
                            "coro-early,cgscc(coro-split),coro-cleanup,always-inline,"
                            "function(sroa,simplifycfg,early-cse,loop-mssa(licm)),globaldce",
                            error);
}
