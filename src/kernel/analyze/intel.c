// Intel's own compiler, through ocloc. It dumps each kernel's assembly and statistics as files.
#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "kernel/analyze/step.h"

#include <glob.h>
#include <libgen.h>

static bool read_sibling(const char *assembly_path, const char *suffix, struct buffer *out,
                         struct error *error)
{
    AUTO_FREE char *path = memory_format("%.*s.%s", (int)(strlen(assembly_path) - strlen(".asm")),
                                         assembly_path, suffix);
    return file_read(path, ANSWER_LIMIT_BYTES, out, error);
}

static char *quoted_after(const char *text, const char *label)
{
    const char *start = strchr(strstr(text, label) ?: "", '"') ?: "\"";
    return memory_format("%.*s", (int)strcspn(start + 1, "\""), start + 1);
}

// What the occupancy needs to know, from the tokens that describe a kernel to the driver.
static void describe_launch(const struct step *step, const char *name, const char *tokens)
{
    int64_t sizes[] = {text_number_after(tokens, "RequiredWorkGroupSizeX =", 0),
                       text_number_after(tokens, "RequiredWorkGroupSizeY =", 0),
                       text_number_after(tokens, "RequiredWorkGroupSizeZ =", 0)};
    if (sizes[0])
        step_fact(step, "required_group", name, work_size_items(sizes), "");
    step_fact(step, "barriers", name, text_number_after(tokens, "HasBarriers =", 0), "");
    for (const char *at = tokens; (at = strstr(at, "PATCH_TOKEN_KERNEL_ARGUMENT_INFO")); at++) {
        AUTO_FREE char *space = quoted_after(at, "AddressQualifierSize");
        AUTO_FREE char *argument = quoted_after(at, "ArgumentNameSize");
        step_fact(step, strcmp(space, "__local") == 0 ? "local_argument" : "argument", name,
                  text_number_after(at, "ArgumentNumber       =", 0), argument);
    }
}

static bool read_kernel(const struct step *step, const char *path, struct error *error)
{
    AUTO(buffer_free) struct buffer assembly = {0};
    AUTO(buffer_free) struct buffer il = {0};
    AUTO(buffer_free) struct buffer tokens = {0};
    if (!read_sibling(path, "asm", &assembly, error) ||
        !read_sibling(path, "visaasm", &il, error) || !read_sibling(path, "cos", &tokens, error))
        return false;
    const char *text = buffer_text(&assembly);
    const char *start = text_after(text, "//.kernel ");
    if (!start)
        return fail(error, "this ocloc writes assembly in a form that hetscope does not know");
    AUTO_FREE char *name = strndup(start, strcspn(start, "\r\n"));
    int64_t width = GREATER(text_number_after(basename((char *)path), "_simd", 1), 1);
    int64_t register_bytes = strcmp(step->target->name, "pvc") == 0 ? 64 : 32;
    int64_t spill_bytes = text_number_after(text, "//.spill size", 0);
    step_fact(step, "kernel", name, 0, "");
    step_fact(step, "wave_size", name, width, "");
    step_fact(step, "vgprs", name, text_number_after(text, "numGRF=", INT64_MIN), "");
    step_fact(step, "vgpr_spills", name, spill_bytes / register_bytes, "");
    step_fact(step, "scratch_bytes", name,
              (spill_bytes + text_number_after(text, "//.private memory size", 0)) / width +
                  text_number_after(buffer_text(&tokens), "PerThreadPrivateMemorySize=", 0),
              "");
    step_fact(step, "lds_bytes", name,
              text_number_after(buffer_text(&tokens), "TotalInlineLocalMemorySize =", 0), "");
    step_fact(step, "code_bytes", name,
              text_number_after(buffer_text(&tokens), "KernelHeapSize =", INT64_MIN), "");
    describe_launch(step, name, buffer_text(&tokens));
    AUTO_FREE char *heading = memory_format("\n//.kernel %s\n", name);
    return step_write(step, PART_ISA, assembly.data, assembly.size, error) &&
           step_write(step, PART_IL, heading, strlen(heading), error) &&
           step_write(step, PART_IL, il.data, il.size, error);
}

static void join_options(const struct job *job, struct buffer *out)
{
    AUTO_FREE char *name = memory_copy_text(job->name);
    buffer_format(out, "-g -I \"%s\"", dirname(name));
    FOR_EACH (option, &job->options) {
        if (text_after(*option, "-I") || (text_after(*option, "-D") && strchr(*option, ' ')))
            buffer_format(out, " %.2s \"%s\"", *option, *option + 2);
        else if (!text_after(*option, "-O") && !text_after(*option, "-W"))
            buffer_format(out, " %s", *option);
    }
}

bool intel_run(const struct step *step, struct error *error)
{
    const struct job *job = step->job;
    if (job->settings.is_isolated)
        return fail(error, "ocloc could read any file that the source names, so it is given only "
                           "source files of your own");
    const char *dumps = step_path(step, "dumps");
    setenv("IGC_ShaderDumpEnable", "1", 1);
    setenv("IGC_DumpToCustomDir", dumps, 1);
    AUTO(buffer_free) struct buffer options = {0};
    join_options(job, &options);
    const char *command[] = {tool_path(TOOL_OCLOC),
                             "compile",
                             "-file",
                             job->name,
                             "-device",
                             step->target->name,
                             "-options",
                             options.data,
                             "-out_dir",
                             dumps,
                             "-output",
                             "program",
                             "-output_no_suffix",
                             NULL};
    if (!step_run(step, command, NULL, error))
        return false;
    AUTO_FREE char *pattern = memory_format("%s/*_entry_*.asm", dumps);
    AUTO(globfree) glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        // A width that was tried and given up leaves assembly too, but no statistics.
        AUTO(buffer_free) struct buffer tokens = {0};
        if (read_sibling(found.gl_pathv[index], "cos", &tokens, error) &&
            !read_kernel(step, found.gl_pathv[index], error))
            return false;
    }
    AUTO_FREE char *binary = memory_format("%s/program", dumps);
    if (job->settings.wants_binary && rename(binary, step_path(step, PART_BINARY)) != 0)
        return fail(error, "ocloc left no binary: %m");
    return true;
}
