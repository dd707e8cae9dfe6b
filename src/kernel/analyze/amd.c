#include "analysis/text.h"
#include "analysis/tools.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "kernel/analyze/step.h"
#include "kernel/language/linking.h"

#include <llvm-c/Core.h>

static void define_setting(LLVMModuleRef module, const char *name, unsigned value)
{
    LLVMValueRef global = LLVMGetNamedGlobal(module, name);
    if (!global || !LLVMIsDeclaration(global))
        return;
    LLVMSetInitializer(global, LLVMConstInt(LLVMGlobalGetValueType(global), value, false));
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

#define PRINTF_ALLOCATOR "__printf_alloc"

static bool link_printf_allocator(LLVMModuleRef module, struct error *error)
{
    AUTO_FREE char *path = memory_format("%s/ockl.bc", tool_path(TOOL_DEVICE_LIBS));
    AUTO(buffer_free) struct buffer bitcode = {0};
    LLVMModuleRef library;
    if (!file_read(path, SOURCE_LIMIT_BYTES, &bitcode, error) ||
        !linking_open(LLVMGetModuleContext(module), bitcode.data, bitcode.size, &library, error))
        return false;
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
    return linking_take_needed(module, library, LLVMGetNamedFunction(library, PRINTF_ALLOCATOR),
                               error);
}

// As in AMD's driver, LLVM is to turn each printf into stores and a call of the allocator. It
// leaves alone a printf that has a body, as Debian 12's libraries give it, which prints nothing.
// With Debian 13's, clang sees no need for the allocator.
static bool prepare_printf(LLVMModuleRef module, struct error *error)
{
    LLVMValueRef given = LLVMGetNamedFunction(module, "printf");
    if (!given || !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(given)))
        return true;
    LLVMSetValueName2(given, "", 0);
    LLVMReplaceAllUsesWith(given, LLVMAddFunction(module, "printf", LLVMGlobalGetValueType(given)));
    LLVMDeleteFunction(given);
    LLVMValueRef allocator = LLVMGetNamedFunction(module, PRINTF_ALLOCATOR);
    if (allocator)
        LLVMSetLinkage(allocator, LLVMExternalLinkage);
    return allocator || link_printf_allocator(module, error);
}

bool amd_prepare(const struct step *step, LLVMModuleRef module, struct error *error)
{
    if (!prepare_printf(module, error))
        return false;
    const struct job *job = step->job;
    bool is_relaxed = job_has_option(job, "-cl-fast-relaxed-math");
    define_setting(module, "__oclc_ISA_version", step->target->version);
    define_setting(module, "__oclc_ABI_version", 500);
    define_setting(module, "__oclc_wavefrontsize64", step->target->unit.wave_size == 64);
    define_setting(module, "__oclc_daz_opt",
                   (step->target->traits & TARGET_FLUSHES_DENORMALS) ||
                       job_has_option(job, "-cl-denorms-are-zero"));
    define_setting(module, "__oclc_unsafe_math_opt",
                   is_relaxed || job_has_option(job, "-cl-unsafe-math-optimizations"));
    define_setting(module, "__oclc_finite_only_opt",
                   is_relaxed || job_has_option(job, "-cl-finite-math-only"));
    define_setting(module, "__oclc_correctly_rounded_sqrt32",
                   job_has_option(job, "-cl-fp32-correctly-rounded-divide-sqrt"));
    return true;
}

// Comments after each function, and then one entry of metadata for each kernel, in the same order.
static void read_statistics(const struct step *step, char *assembly)
{
    static const struct {
        const char *label;
        const char *key;
    } statistics[] = {
        {"; codeLenInByte =", "code_bytes"},
        {"; ScratchSize:", "scratch_bytes"},
        {"; LDSByteSize:", "lds_bytes"},
        {"; Occupancy:", "compiler_waves"},
        {"; NumVGPRsForWavesPerEU:", "allocated_vgprs"},
        {"    .vgpr_count:", "vgprs"},
        {"    .sgpr_count:", "sgprs"},
        {"    .vgpr_spill_count:", "vgpr_spills"},
        {"    .sgpr_spill_count:", "sgpr_spills"},
        {"    .max_flat_workgroup_size:", "largest_group"},
    };
    AUTO(array_free) word_list kernels = {0};
    const char *kernel = NULL;
    size_t entry_count = 0;
    for (char *line; (line = text_next_line(&assembly));) {
        if (text_after(line, "\t.amdhsa_kernel "))
            kernel = *array_push(&kernels, strchr(line, ' ') + 1);
        else if (text_after(line, "; Function info:"))
            kernel = NULL;
        else if (text_after(line, "  - .") && entry_count < kernels.count)
            kernel = kernels.items[entry_count++];
        for (size_t index = 0; kernel && *line != '\t' && index < LENGTH(statistics); index++) {
            const char *value = text_after(line, statistics[index].label);
            if (value)
                step_fact(step, statistics[index].key, kernel, strtoll(value, NULL, 10), "");
        }
    }
}

// Assembling the listing itself makes sure that the binary is what was shown.
static bool link_binary(const struct step *step, struct error *error)
{
    AUTO_FREE char *processor = memory_format("-mcpu=%s", step->target->name);
    const char *object = step_path(step, "object");
    const char *assemble[] = {
        tool_path(TOOL_CLANG), "--target=amdgcn-amd-amdhsa", processor, "-c",   "-gdwarf-5", "-x",
        "assembler",           step_path(step, PART_ISA),    "-o",      object, NULL};
    const char *link[] = {tool_path(TOOL_LINKER),       "-shared", object, "-o",
                          step_path(step, PART_BINARY), NULL};
    return step_run(step, assemble, NULL, error) && step_run(step, link, NULL, error);
}

bool amd_finish(const struct step *step, struct buffer *assembly, struct error *error)
{
    if (!step_write(step, PART_ISA, assembly->data, assembly->size, error))
        return false;
    read_statistics(step, assembly->data);
    return !step->job->settings.wants_binary || link_binary(step, error);
}
