#include "analysis/text.h"
#include "base/memory.h"
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"
#include "kernel/replay/runtime.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define ENTRY_NAME "hetscope.entry"

// Past this many instructions, optimizing takes longer than all but the largest dispatches run.
#define LARGE_INSTRUCTIONS 12000

static LLVMTargetMachineRef host_machine(bool is_optimizing)
{
    static LLVMTargetMachineRef machines[2];
    if (machines[is_optimizing])
        return machines[is_optimizing];
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    AUTO_FREE char *triple = LLVMGetDefaultTargetTriple();
    AUTO_FREE char *processor = LLVMGetHostCPUName();
    AUTO_FREE char *features = LLVMGetHostCPUFeatures();
    LLVMTargetRef target;
    LLVMGetTargetFromTriple(triple, &target, NULL);
    return machines[is_optimizing] =
               LLVMCreateTargetMachine(target, triple, processor, features,
                                       is_optimizing ? LLVMCodeGenLevelLess : LLVMCodeGenLevelNone,
                                       LLVMRelocPIC, LLVMCodeModelSmall);
}

static bool succeeded(LLVMErrorRef fault, struct error *error)
{
    if (!fault)
        return true;
    char *message = LLVMGetErrorMessage(fault);
    error_set(error, false, "", "cannot compile the kernel for the host: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

void lower_retarget(struct build *build)
{
    AUTO_FREE char *triple = LLVMGetTargetMachineTriple(host_machine(true));
    LLVMSetTarget(build->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(host_machine(true));
    LLVMSetModuleDataLayout(build->module, layout);
    LLVMDisposeTargetData(layout);
    build->layout = LLVMGetModuleDataLayout(build->module);
}

bool lower_run_passes(struct build *build, const char *passes, struct error *error)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef fault = LLVMRunPasses(build->module, passes, host_machine(true), options);
    LLVMDisposePassBuilderOptions(options);
    return succeeded(fault, error);
}

static LLVMValueRef add_entry(struct build *build)
{
    LLVMBuilderRef builder = build->builder;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(build->context, 0);
    LLVMTypeRef type = LLVMFunctionType(pointer, (LLVMTypeRef[]){pointer, pointer}, 2, false);
    LLVMValueRef entry = LLVMAddFunction(build->module, ENTRY_NAME, type);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(build->context, entry, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    AUTO(array_free) value_list values = {0};
    for (unsigned index = 0; index < build->parameters.count; index++) {
        LLVMValueRef slot =
            values_build_offset(build, LLVMGetParam(entry, 1), (int64_t)(index * sizeof(void *)));
        LLVMValueRef value = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(build->kernel, index)),
                                            LLVMBuildLoad2(builder, pointer, slot, ""), "");
        LLVMSetAlignment(value, 1);
        array_push(&values, value);
    }
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(build->kernel), build->kernel, values.items,
                   values.count, "");
    LLVMBuildRet(builder, LLVMConstNull(pointer));
    LLVMAddTargetDependentFunctionAttr(entry, "probe-stack", "inline-asm");
    return entry;
}

static bool is_fixed_for_item(const char *name)
{
    return !strcmp(name, "__hetscope_fact") || !strcmp(name, "__hetscope_image_fact") ||
           !strcmp(name, "__hetscope_space_of") || !strcmp(name, "runtime_item") ||
           !strcmp(name, "fixed_span") || !strcmp(name, "fixed_private_span") ||
           !strcmp(name, "fixed_space");
}

static void mark_function(LLVMValueRef function, bool is_large)
{
    const char *name = module_name_of(function);
    if (LLVMGetIntrinsicID(function))
        return;
    values_add_attribute(function, "nounwind");
    if (is_fixed_for_item(name)) {
        values_add_attribute(function, "memory");
        values_add_attribute(function, "willreturn");
        values_add_attribute(function, "speculatable");
    }
    if (LLVMIsDeclaration(function))
        return;
    if (text_after(name, "inlined_") &&
        (!is_large || !strcmp(name, "inlined_known") || !strcmp(name, "inlined_keep") ||
         !strcmp(name, "inlined_read_byte") || !strcmp(name, "inlined_check_defined")))
        values_add_attribute(function, "alwaysinline");
    // A frame larger than the guard page must not step over it.
    LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
    // Unnamed, it cannot stand in for a function of the C library that the back end calls.
    LLVMSetValueName2(function, "", 0);
    LLVMSetVisibility(function, LLVMDefaultVisibility);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}

static bool define_symbols(struct build *build, const struct tool_symbol *symbols,
                           struct error *error)
{
    AUTO(array_free) ARRAY(LLVMOrcCSymbolMapPair) pairs = {0};
    for (; symbols && symbols->name; symbols++)
        array_push(&pairs, (LLVMOrcCSymbolMapPair){
                               LLVMOrcLLJITMangleAndIntern(build->jit, symbols->name),
                               {(uintptr_t)symbols->address, {LLVMJITSymbolGenericFlagsCallable}}});
    return succeeded(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(build->jit),
                                           LLVMOrcAbsoluteSymbols(pairs.items, pairs.count)),
                     error);
}

static bool find_addresses(struct build *build, struct error *error)
{
    LLVMOrcExecutorAddress address;
    if (!succeeded(LLVMOrcLLJITLookup(build->jit, &address, ENTRY_NAME), error))
        return false;
    build->entry = (__typeof__(build->entry))address;
    for (size_t index = 0; index < build->variables.count; index++) {
        struct variable *variable = &build->variables.items[index];
        if (variable->space == SPACE_PRIVATE || variable->space == SPACE_LOCAL)
            continue;
        AUTO_FREE char *name = lower_contents_name(index);
        if (!succeeded(LLVMOrcLLJITLookup(build->jit, &address, name), error))
            return false;
        variable->start = address;
    }
    return true;
}

static bool load(struct build *build, bool is_large, struct error *error)
{
    AUTO_FREE char *message = NULL;
    LLVMMemoryBufferRef object;
    if (LLVMTargetMachineEmitToMemoryBuffer(host_machine(!is_large), build->module, LLVMObjectFile,
                                            &message, &object))
        return fail(error, "cannot compile the kernel for the host: %s", message);
    return succeeded(LLVMOrcCreateLLJIT(&build->jit, NULL), error) &&
           succeeded(LLVMOrcLLJITAddObjectFile(build->jit, LLVMOrcLLJITGetMainJITDylib(build->jit),
                                               object),
                     error) &&
           define_symbols(build, runtime_symbols, error) &&
           define_symbols(build, build->tool->symbols, error) && find_addresses(build, error);
}

// Those calls have left their loops by now. What is left of each is a few loads.
static void inline_fixed_functions(struct build *build)
{
    unsigned apart = LLVMGetEnumAttributeKindForName("noinline", strlen("noinline"));
    FOR_EACH_FUNCTION (function, build->module) {
        if (LLVMIsDeclaration(function) ||
            !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, apart))
            continue;
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, apart);
        values_add_attribute(function, "alwaysinline");
    }
}

// Most of a kernel has been inlined into the entry, which is told its work-item.
static void pass_item(struct build *build, LLVMValueRef entry)
{
    AUTO(array_free) value_list calls = values_list_calls(build, entry, "runtime_item");
    FOR_EACH (call, &calls) {
        LLVMReplaceAllUsesWith(*call, LLVMGetParam(entry, 0));
        LLVMInstructionEraseFromParent(*call);
    }
}

static bool optimize(struct build *build, LLVMValueRef entry, struct error *error)
{
    static const char thorough[] =
        "always-inline,cgscc(inline,function(sroa,early-cse,simplifycfg),function-attrs),globaldce,"
        "function(instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,dse)";
    static const char tidy[] = "function(simplifycfg,early-cse,instcombine<no-verify-fixpoint>)";
    if (!lower_run_passes(build, thorough, error))
        return false;
    inline_fixed_functions(build);
    if (!lower_run_passes(build, "always-inline", error))
        return false;
    pass_item(build, entry);
    return lower_run_passes(build, tidy, error) && lower_barriers(build, entry, error);
}

bool lower_to_machine(struct build *build, struct error *error)
{
    static const char quick[] = "always-inline,function(sroa,early-cse,simplifycfg),globaldce";
    LLVMStripModuleDebugInfo(build->module);
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    bool is_large = instructions.count > LARGE_INSTRUCTIONS;
    FOR_EACH_FUNCTION (function, build->module)
        mark_function(function, is_large);
    LLVMValueRef entry = add_entry(build);
    return (is_large ? lower_run_passes(build, quick, error) : optimize(build, entry, error)) &&
           load(build, is_large, error);
}
