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

static void add_entry(struct build *build)
{
    LLVMBuilderRef builder = build->builder;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(build->context, 0);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(build->context), &pointer, 1, false);
    LLVMValueRef entry = LLVMAddFunction(build->module, ENTRY_NAME, type);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(build->context, entry, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    AUTO(array_free) value_list values = {0};
    for (unsigned index = 0; index < build->parameters.count; index++) {
        LLVMValueRef slot =
            values_build_offset(build, LLVMGetParam(entry, 0), (int64_t)(index * sizeof(void *)));
        LLVMValueRef value = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(build->kernel, index)),
                                            LLVMBuildLoad2(builder, pointer, slot, ""), "");
        LLVMSetAlignment(value, 1);
        array_push(&values, value);
    }
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(build->kernel), build->kernel, values.items,
                   values.count, "");
    LLVMBuildRetVoid(builder);
}

static void add_attribute(struct build *build, LLVMValueRef function, const char *name,
                          uint64_t value)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(build->context, kind, value));
}

static void mark_function(struct build *build, LLVMValueRef function, bool is_large)
{
    const char *name = module_name_of(function);
    if (LLVMGetIntrinsicID(function))
        return;
    add_attribute(build, function, "nounwind", 0);
    if (!strcmp(name, "__hetscope_fact") || !strcmp(name, "__hetscope_image_fact") ||
        !strcmp(name, "__hetscope_space_of") || !strcmp(name, "runtime_item") ||
        !strcmp(name, "runtime_span") || !strcmp(name, "runtime_space")) {
        add_attribute(build, function, "memory", 0);
        add_attribute(build, function, "willreturn", 0);
        add_attribute(build, function, "speculatable", 0);
    }
    if (LLVMIsDeclaration(function))
        return;
    if (strstr(name, "inlined_") == name &&
        (!is_large || !strcmp(name, "inlined_known") || !strcmp(name, "inlined_read_byte") ||
         !strcmp(name, "inlined_check_defined")))
        add_attribute(build, function, "alwaysinline", 0);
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
    build->entry = (void (*)(const void *const *))address;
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

bool lower_to_machine(struct build *build, struct error *error)
{
    static const char quick[] = "always-inline,function(sroa,early-cse,simplifycfg),globaldce";
    static const char thorough[] =
        "always-inline,cgscc(inline,function(sroa,early-cse,simplifycfg),function-attrs),globaldce,"
        "function(instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,dse,"
        "instcombine<no-verify-fixpoint>,simplifycfg)";
    LLVMStripModuleDebugInfo(build->module);
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    bool is_large = instructions.count > LARGE_INSTRUCTIONS;
    FOR_EACH_FUNCTION (function, build->module)
        mark_function(build, function, is_large);
    add_entry(build);
    LLVMAddTargetDependentFunctionAttr(LLVMGetNamedFunction(build->module, ENTRY_NAME),
                                       "probe-stack", "inline-asm");
    return lower_run_passes(build, is_large ? quick : thorough, error) &&
           load(build, is_large, error);
}
