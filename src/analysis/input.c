#include "analysis/input.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "capture/format.h"

#include <sys/stat.h>

#define SPIRV_MAGIC "\x03\x02\x23\x07"

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool input_is_capture(const char *path)
{
    char magic[sizeof CAPTURE_MAGIC - 1];
    AUTO_FCLOSE FILE *stream = is_regular(path) ? fopen(path, "re") : NULL;
    return stream && fread(magic, sizeof magic, 1, stream) == 1 &&
           memcmp(magic, CAPTURE_MAGIC, sizeof magic) == 0;
}

static enum language find_language(const char *path, const char *source)
{
    if (text_after(source, SPIRV_MAGIC))
        return LANGUAGE_SPIRV;
    return job_shader_stage(path) || strcasecmp(strrchr(path, '.') ?: "", ".glsl") == 0
               ? LANGUAGE_GLSL
               : LANGUAGE_OPENCL;
}

bool input_add_job(struct analysis *analysis, const struct job *job, struct error *error)
{
    if (job->targets.count)
        return analysis_add(analysis, job, error);
    AUTO(array_free) target_list usable = {0};
    bool is_shader = job->settings.language != LANGUAGE_OPENCL;
    for (const struct target *target = targets; target < targets + target_count; target++) {
        if (!(target->traits & TARGET_IS_DEFAULT) || (is_shader && !target->shader_family))
            continue;
        if (target_check(target, is_shader, error))
            array_push(&usable, target);
        else if (!analysis->programs.count)
            analysis_note(analysis, "%s was left out: %s; %s", target->name, error->message,
                          error->remedy);
    }
    struct job targeted = *job;
    targeted.targets = usable;
    return usable.count && analysis_add(analysis, &targeted, error);
}

bool input_add_file(struct analysis *analysis, const char *path, const struct job *wishes,
                    struct error *error)
{
    AUTO(buffer_free) struct buffer source = {0};
    if (!source_set_read_text(strcmp(path, "-") == 0 ? "/dev/stdin" : path, &source, error))
        return false;
    struct job job = *wishes;
    job.source = buffer_text(&source);
    job.source_size = source.size;
    job.settings.language = find_language(path, job.source);
    // A pipe cannot be read twice, and has no folder for its headers but those that -I names.
    job.settings.is_isolated = !is_regular(path) || text_after(path, "/dev/");
    job.name = job.settings.is_isolated ? "input.cl" : path;
    if (job.settings.language != LANGUAGE_SPIRV && memchr(job.source, 0, LESSER(source.size, 64u)))
        return fail_with_remedy(error, "give OpenCL C, GLSL, SPIR-V or a capture",
                                "%s is not source text", path);
    return input_add_job(analysis, &job, error);
}
