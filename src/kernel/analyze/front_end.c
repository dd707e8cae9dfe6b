#include "kernel/analyze/front_end.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/confine.h"
#include "table/escape.h"

#include <ctype.h>
#include <libgen.h>

#define ADD(list, ...) add_words(list, (const char *[]){__VA_ARGS__, NULL})

static void add_words(word_list *list, const char *const *words)
{
    while (*words)
        array_push(list, *words++);
}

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

static void add_root(struct buffer *out, const char *type, const char *path, const char *contents)
{
    AUTO_FREE char *folder = getcwd(NULL, 0);
    AUTO_FREE char *absolute =
        *path == '/' ? memory_copy_text(path) : memory_format("%s/%s", folder ?: "", path);
    buffer_format(out, "{\"type\": \"%s\", \"name\": ", type);
    escape_json(out, absolute);
    buffer_append_text(out, ", \"external-contents\": ");
    escape_json(out, contents ?: absolute);
    buffer_append_text(out, "},\n");
}

static void add_compiler_roots(struct buffer *out)
{
    AUTO_FREE char *clang = realpath(tool_path(TOOL_CLANG) ?: "", NULL);
    AUTO_FREE char *headers = memory_format("%s/lib/clang", clang ? dirname(dirname(clang)) : "");
    add_root(out, "directory-remap", headers, NULL);
    if (tool_path(TOOL_DEVICE_LIBS))
        add_root(out, "directory-remap", tool_path(TOOL_DEVICE_LIBS), NULL);
    if (tool_path(TOOL_LIBCLC))
        add_root(out, "file", tool_path(TOOL_LIBCLC), NULL);
}

// The files that clang sees: the job's source under its own name, and for an isolated one nothing
// else of the user's.
static bool write_overlay(const struct step *common, struct error *error)
{
    const struct job *job = common->job;
    AUTO(buffer_free) struct buffer text = {0};
    buffer_format(&text,
                  "{\"version\": 0, \"use-external-names\": false, \"fallthrough\": %s, "
                  "\"roots\": [\n",
                  job->settings.is_isolated ? "false" : "true");
    add_root(&text, "file", job->name, step_path(common, "source"));
    if (job->settings.is_isolated) {
        add_root(&text, "file", step_path(common, "poison"), NULL);
        add_compiler_roots(&text);
        FOR_EACH (option, &job->options)
            if (text_after(*option, "-I"))
                add_root(&text, "directory-remap", *option + 2, NULL);
    }
    buffer_append_text(&text, "]}\n");
    return step_write(common, "overlay", text.data, text.size, error);
}

bool front_end_prepare(const struct step *common, struct error *error)
{
    const struct job *job = common->job;
    // These would change what clang does without changing the cache's key.
    unsetenv("CPATH");
    unsetenv("C_INCLUDE_PATH");
    unsetenv("CCC_OVERRIDE_OPTIONS");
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
    ADD(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", path);
}

static void add_target(word_list *command, const struct target *target, bool is_shared)
{
    if (target->vendor == VENDOR_AMD) {
        static const char *const libraries[] = {"opencl", "ocml", "ockl"};
        ADD(command, "--target=amdgcn-amd-amdhsa", "-nogpulib");
        if (!is_shared)
            ADD(command, memory_format("-mcpu=%s", target->name));
        else // or clang flushes denormals, as it does for the oldest processors
            ADD(command, "-Xclang", "-fdenormal-fp-math-f32=ieee,ieee");
        for (size_t index = 0; index < LENGTH(libraries); index++)
            add_library(command,
                        memory_format("%s/%s.bc", tool_path(TOOL_DEVICE_LIBS), libraries[index]));
    } else if (target->vendor == VENDOR_NVIDIA) {
        ADD(command, "--target=nvptx64-nvidia-nvcl", "-Wno-linker-warnings",
            "-Wno-unknown-cuda-version", "--cuda-feature=+ptx78",
            memory_format("-march=sm_%d", is_shared ? 50 : LESSER(target->version, 90)));
        // With the extensions on, only a kernel that calls what libclc lacks fails, and not the
        // whole source. libclc has mad_hi only as a macro.
        ADD(command, "-Xclang",
            "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics",
            "-Dmad_hi(a,b,c)=(mul_hi(a,b)+(c))");
        add_library(command, tool_path(TOOL_LIBCLC));
    } else {
        ADD(command, "-march=native");
    }
}

void front_end_execute(const struct step *step, const struct step *common, bool is_shared)
{
    const struct job *job = step->job;
    bool is_nvidia = step->target->vendor == VENDOR_NVIDIA;
    word_list command = {0};
    ADD(&command, tool_path(TOOL_CLANG), "--no-default-config", "-x", "cl", "-emit-llvm", "-c",
        "-o", step->bitcode_path, "-fno-crash-diagnostics", "-fno-caret-diagnostics",
        "-fno-color-diagnostics", "-Wno-unused-command-line-argument", "-cl-kernel-arg-info",
        is_nvidia ? "-gline-directives-only" : "-gline-tables-only", "-fdebug-compilation-dir=.",
        "-ivfsoverlay", step_path(common, "overlay"));
    // The order of a value's uses steers the optimizer, and bitcode forgets it unless told.
    ADD(&command, "-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists", "-Xclang",
        "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang",
        step_path(step, PART_HEADERS));
    add_target(&command, step->target, is_shared);
    if (is_shared)
        ADD(&command, "-include", step_path(common, "poison"));
    // The assembler has a directive that reads any file.
    if (job->settings.is_isolated)
        ADD(&command, "-fno-gnu-inline-asm");
    FOR_EACH (option, &job->options)
        ADD(&command, *option);
    ADD(&command, memory_format("-O%d", front_end_optimization(job)));
    if (is_shared && job_has_option(job, "-cl-denorms-are-zero") && !is_nvidia)
        ADD(&command, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign,preserve-sign");
    ADD(&command, strchr("-@", *job->name) ? memory_format("./%s", job->name) : job->name);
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
