#include "kernel/analyze/front_end.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/confine.h"
#include "kernel/overlay.h"

#include <ctype.h>

static void poison(struct buffer *out, const char *macro)
{
    buffer_format(out, "#undef %s\n#pragma GCC poison %s\n", macro, macro);
}

static bool write_poison(const struct step *common, struct error *error)
{
    // clang-format off
    static const char *const macros[] = {
        "__GFX8__", "__GFX9__", "__GFX10__", "__GFX11__", "__GFX12__", "__amdgcn_processor__",
        "__amdgcn_target_id__", "__AMDGCN_CUMODE__", "__AMDGCN_WAVEFRONT_SIZE",
        "__AMDGCN_WAVEFRONT_SIZE__", "FP_FAST_FMA", "FP_FAST_FMAF", "__HAS_FMAF__",
        "__HAS_LDEXPF__", "__HAS_FP64__", "__CUDA_ARCH__", "__has_builtin"};
    // clang-format on
    AUTO(buffer_free) struct buffer text = {0};
    buffer_append_text(&text, "#pragma clang system_header\n");
    for (size_t index = 0; index < LENGTH(macros); index++)
        poison(&text, macros[index]);
    for (size_t index = 0; index < target_count; index++) {
        AUTO_FREE char *macro = memory_format("__%s__", targets[index].name);
        if (targets[index].vendor == VENDOR_AMD)
            poison(&text, macro);
    }
    return step_write(common, "poison", text.data, text.size, error);
}

static void add_compiler_files(struct buffer *overlay)
{
    overlay_add_clang_headers(overlay);
    if (tool_path(TOOL_DEVICE_LIBS))
        overlay_add_folder(overlay, tool_path(TOOL_DEVICE_LIBS));
    if (tool_path(TOOL_LIBCLC))
        overlay_add_file(overlay, tool_path(TOOL_LIBCLC), tool_path(TOOL_LIBCLC));
}

// The files that clang sees: the job's source under its own name, and for an isolated one nothing
// else of the user's.
static bool write_overlay(const struct step *common, struct error *error)
{
    const struct job *job = common->job;
    AUTO(buffer_free) struct buffer text = {0};
    overlay_begin(&text, job->settings.is_isolated);
    overlay_add_file(&text, job->name, step_path(common, "source"));
    if (job->settings.is_isolated) {
        overlay_add_file(&text, step_path(common, "poison"), step_path(common, "poison"));
        add_compiler_files(&text);
        FOR_EACH (option, &job->options)
            if (text_after(*option, "-I"))
                overlay_add_folder(&text, *option + 2);
    }
    // Last, so that none can stand in for a file of ours or the user's.
    FOR_EACH (header, &job->headers) {
        AUTO_FREE char *part = memory_format("header-%td", header - job->headers.items);
        if (!step_write(common, part, header->text, strlen(header->text), error))
            return false;
        overlay_add_file(&text, header->name, step_path(common, part));
    }
    overlay_end(&text);
    return step_write(common, "overlay", text.data, text.size, error);
}

bool front_end_prepare(const struct step *common, struct error *error)
{
    const struct job *job = common->job;
    overlay_clear_environment();
    if (!step_write(common, "source", job->source, job->source_size, error))
        return false;
    if (job->settings.is_isolated &&
        (chdir(common->folder) != 0 || link(step_path(common, "source"), job->name) != 0))
        return fail(error, "cannot write %s in %s: %m", job->name, common->folder);
    return write_poison(common, error) && write_overlay(common, error);
}

bool front_end_can_share(const struct target *first, const struct target *second)
{
    return first->vendor == second->vendor &&
           !((first->traits ^ second->traits) & TARGET_FLUSHES_DENORMALS);
}

static void add_library(word_list *command, const char *path)
{
    ADD_WORDS(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", path);
}

static void add_target(word_list *command, const struct target *target, bool is_shared)
{
    if (target->vendor == VENDOR_AMD) {
        static const char *const libraries[] = {"opencl", "ocml", "ockl"};
        ADD_WORDS(command, "--target=amdgcn-amd-amdhsa", "-nogpulib");
        if (!is_shared)
            ADD_WORDS(command, memory_format("-mcpu=%s", target->name));
        else // or clang flushes denormals, as it does for the oldest processors
            ADD_WORDS(command, "-Xclang", "-fdenormal-fp-math-f32=ieee,ieee");
        for (size_t index = 0; index < LENGTH(libraries); index++)
            add_library(command,
                        memory_format("%s/%s.bc", tool_path(TOOL_DEVICE_LIBS), libraries[index]));
    } else if (target->vendor == VENDOR_NVIDIA) {
        ADD_WORDS(command, "--target=nvptx64-nvidia-nvcl", "-Wno-linker-warnings",
                  "-Wno-unknown-cuda-version", "--cuda-feature=+ptx78",
                  memory_format("-march=sm_%d", is_shared ? 50 : LESSER(target->version, 90)));
        // With the extensions on, only a kernel that calls what libclc lacks fails, and not the
        // whole source. libclc has mad_hi only as a macro.
        ADD_WORDS(command, "-Xclang",
                  "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics",
                  "-Dmad_hi(a,b,c)=(mul_hi(a,b)+(c))");
        add_library(command, tool_path(TOOL_LIBCLC));
    } else {
        ADD_WORDS(command, "-march=native");
    }
}

void front_end_execute(const struct step *step, const struct step *common, bool is_shared)
{
    const struct job *job = step->job;
    bool is_nvidia = step->target->vendor == VENDOR_NVIDIA;
    word_list command = {0};
    ADD_WORDS(&command, tool_path(TOOL_CLANG), "--no-default-config", "-x", "cl", "-emit-llvm",
              "-c", "-o", step->bitcode_path, "-fno-crash-diagnostics", "-fno-caret-diagnostics",
              "-fno-color-diagnostics", "-Wno-unused-command-line-argument", "-cl-kernel-arg-info",
              is_nvidia ? "-gline-directives-only" : "-gline-tables-only",
              "-fdebug-compilation-dir=.", "-ivfsoverlay", step_path(common, "overlay"));
    // The order of a value's uses steers the optimizer, and bitcode forgets it unless told.
    ADD_WORDS(&command, "-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists",
              "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang",
              step_path(step, PART_HEADERS));
    add_target(&command, step->target, is_shared);
    if (is_shared)
        ADD_WORDS(&command, "-include", step_path(common, "poison"));
    // The assembler has a directive that reads any file.
    if (job->settings.is_isolated)
        ADD_WORDS(&command, "-fno-gnu-inline-asm");
    FOR_EACH (option, &job->options)
        ADD_WORDS(&command, *option);
    FOR_EACH (option, &job->header_options)
        ADD_WORDS(&command, *option);
    if (job->headers.count)
        ADD_WORDS(&command, "-I.");
    ADD_WORDS(&command, memory_format("-O%d", front_end_optimization(job)));
    if (is_shared && job_has_option(job, "-cl-denorms-are-zero") && !is_nvidia)
        ADD_WORDS(&command, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign,preserve-sign");
    ADD_WORDS(&command, strchr("-@", *job->name) ? memory_format("./%s", job->name) : job->name);
    array_push(&command, NULL);
    confine_execute(&job->settings, command.items);
}

bool front_end_needs_target(const char *log)
{
    return strstr(log, "poisoned identifier") || strstr(log, "needs target feature") ||
           strstr(log, "' in asm");
}

int front_end_optimization(const struct job *job)
{
    int level = 3;
    FOR_EACH (option, &job->options)
        if (text_after(*option, "-O") && isdigit((*option)[2]))
            level = (*option)[2] - '0';
    return job_has_option(job, "-cl-opt-disable") ? 0 : level;
}
