// From the front end's bitcode to assembly, with the passes and settings that clang would use.
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/analyze/front_end.h"
#include "kernel/analyze/inspect.h"
#include "kernel/analyze/trace.h"
#include "kernel/module.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define INITIALIZE(name)                                                                           \
    (LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(),                           \
     LLVMInitialize##name##TargetMC(), LLVMInitialize##name##AsmPrinter())

static void initialize(enum vendor vendor)
{
    // Without this every function of the source is compiled, and not only those that kernels call.
    const char *options[] = {"hetscope", "-amdgpu-internalize-symbols"};
    if (vendor == VENDOR_AMD) {
        INITIALIZE(AMDGPU);
        LLVMInitializeAMDGPUAsmParser();
    } else if (vendor == VENDOR_NVIDIA) {
        INITIALIZE(NVPTX);
    } else {
        LLVMInitializeNativeTarget();
        LLVMInitializeNativeAsmPrinter();
        LLVMInitializeNativeAsmParser();
#ifdef __x86_64__
        options[1] = "-x86-asm-syntax=intel";
#endif
    }
    LLVMParseCommandLineOptions(LENGTH(options), options, NULL);
}

static bool create_machine(const struct step *step, LLVMModuleRef module,
                           LLVMTargetMachineRef *machine, struct error *error)
{
    const struct target *target = step->target;
    LLVMTargetRef llvm_target;
    char *message;
    if (LLVMGetTargetFromTriple(LLVMGetTarget(module), &llvm_target, &message))
        return fail(error, "%s", message);
    bool is_nvidia = target->vendor == VENDOR_NVIDIA;
    // ptxas takes the newest PTX that LLVM knows on to later processors.
    AUTO_FREE char *processor = is_nvidia ? memory_format("sm_%d", LESSER(target->version, 90))
                                : target->vendor == VENDOR_HOST ? LLVMGetHostCPUName()
                                                                : memory_copy_text(target->name);
    *machine = LLVMCreateTargetMachine(
        llvm_target, LLVMGetTarget(module), processor, is_nvidia ? "+ptx78" : "",
        (LLVMCodeGenOptLevel)front_end_optimization(step->job),
        is_nvidia ? LLVMRelocStatic : LLVMRelocPIC, LLVMCodeModelDefault);
    // AMD's statistics are in the comments.
    LLVMSetTargetMachineAsmVerbosity(*machine, target->vendor == VENDOR_AMD);
    return true;
}

static bool run_passes(LLVMModuleRef module, const char *passes, int level,
                       LLVMTargetMachineRef machine, struct error *error)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopUnrolling(options, level > 1);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, level > 1);
    LLVMPassBuilderOptionsSetLoopVectorization(options, level > 1);
    LLVMPassBuilderOptionsSetSLPVectorization(options, level > 1);
    LLVMErrorRef failure = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    return !failure || fail(error, "%s", LLVMGetErrorMessage(failure));
}

// Headers bring in thousands of functions that no kernel calls, and the first passes would work on
// them all. Those that stay get their linkage back, so that they compile as they do under clang.
static bool drop_unused_functions(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                  struct error *error)
{
    AUTO(map_free) struct map visibilities = {0};
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMGetLinkage(function) == LLVMExternalLinkage && !LLVMIsDeclaration(function) &&
            !module_is_kernel(function)) {
            *map_insert(&visibilities, (uintptr_t)function) = LLVMGetVisibility(function);
            LLVMSetLinkage(function, LLVMInternalLinkage);
        }
    }
    if (visibilities.count && !run_passes(module, "globaldce", 0, machine, error))
        return false;
    FOR_EACH_FUNCTION (function, module) {
        const uint64_t *visibility = map_find(&visibilities, (uintptr_t)function);
        if (visibility) {
            LLVMSetLinkage(function, LLVMExternalLinkage);
            LLVMSetVisibility(function, (LLVMVisibility)*visibility);
        }
    }
    return true;
}

static bool optimize(const struct step *step, LLVMModuleRef module, LLVMTargetMachineRef machine,
                     struct error *error)
{
    int level = front_end_optimization(step->job);
    AUTO_FREE char *passes = memory_format("default<O%d>", level);
    if (inspect_drop_unsupported(step, module, false) &&
        !run_passes(module, "globaldce", level, machine, error))
        return false;
    if (!run_passes(module, passes, level, machine, error))
        return false;
    return !inspect_drop_unsupported(step, module, true) ||
           run_passes(module, "globaldce", level, machine, error);
}

static bool emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType type,
                 struct buffer *out, struct error *error)
{
    char *message;
    LLVMMemoryBufferRef emitted;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &emitted))
        return fail(error, "%s", message);
    buffer_append(out, LLVMGetBufferStart(emitted), LLVMGetBufferSize(emitted));
    LLVMDisposeMemoryBuffer(emitted);
    return true;
}

// Generating code changes a module, so this works on a copy.
static bool write_object(const struct step *step, LLVMModuleRef module,
                         LLVMTargetMachineRef machine, struct error *error)
{
    AUTO(buffer_free) struct buffer object = {0};
    return emit(machine, LLVMCloneModule(module), LLVMObjectFile, &object, error) &&
           step_write(step, "object", object.data, object.size, error);
}

// Nothing of LLVM's is freed: the process is about to end.
bool back_end_run(const struct step *step, struct error *error)
{
    static step_finisher *const finishers[] = {
        [VENDOR_AMD] = amd_finish, [VENDOR_NVIDIA] = nvidia_finish, [VENDOR_HOST] = host_finish};
    enum vendor vendor = step->target->vendor;
    initialize(vendor);
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, true);
    LLVMMemoryBufferRef bitcode;
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(step->bitcode_path, &bitcode, &message) ||
        LLVMParseBitcodeInContext2(context, bitcode, &module))
        return fail(error, "cannot read what clang made; is it version 19?");
    if (!create_machine(step, module, &machine, error) ||
        (front_end_optimization(step->job) > 0 && !drop_unused_functions(module, machine, error)))
        return false;

    AUTO(map_free) struct map widened_lines = {0};
    inspect_source(step, module, &widened_lines);
    if (vendor == VENDOR_AMD && !amd_prepare(step, module, error))
        return false;
    if (vendor == VENDOR_NVIDIA)
        nvidia_prepare(module);
    if (!optimize(step, module, machine, error))
        return false;
    if (step->job->settings.wants_il && vendor != VENDOR_NVIDIA &&
        !inspect_write_il(step, module, error))
        return false;
    if (step->job->settings.wants_trace && vendor != VENDOR_HOST)
        trace_module(step, module);
    if (vendor == VENDOR_HOST && !write_object(step, module, machine, error))
        return false;

    AUTO(buffer_free) struct buffer assembly = {0};
    if (!emit(machine, module, LLVMAssemblyFile, &assembly, error))
        return false;
    inspect_result(step, module, &widened_lines);
    return finishers[vendor](step, &assembly, error);
}
