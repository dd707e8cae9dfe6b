// The Analyze mode: the source is the request's body, and each view of it is a request.
#include "server/request.h"

#include "analysis/build_options.h"
#include "analysis/input.h"
#include "analysis/text.h"
#include "analysis/views.h"
#include "base/clock.h"

// All that decides what is compiled, but for the source.
static const char *const job_parameters[] = {"targets", "options", "global", "local", "arguments"};

bool answer_targets(struct request *request, UNUSED struct error *error)
{
    const struct analysis_view *view = &analysis_targets_view;
    view->fill(NULL, NULL, reply_begin(&request->reply, view->columns, view->column_count));
    return true;
}

static const char *include_option(struct analysis *analysis, const char *folder)
{
    AUTO_FREE char *word = memory_format("-I%s", folder);
    return arena_copy_text(&analysis->arena, word);
}

static bool add_project_options(struct project *project, struct analysis *analysis, struct job *job,
                                struct error *error)
{
    AUTO(array_free) word_list words = {0};
    FOR_EACH (entry, &project->entries) {
        if (*entry->value && entry->key == project_find_key(project->keys, "program", "sources"))
            array_push(&words, include_option(analysis, project_resolve(project, entry->value)));
        if (entry == project_find(project, "program", "build-options"))
            build_options_split(entry->value, &analysis->arena, &words);
    }
    FOR_EACH (word, &words)
        if (!build_options_add(&job->options, *word, error))
            return false;
    return true;
}

// Folders come from the command line and the project alone, like every other path.
static bool add_options(const struct request *request, struct analysis *analysis, struct job *job,
                        struct error *error)
{
    AUTO(array_free) word_list words = {0};
    build_options_split(request_text(request, "options") ?: "", &analysis->arena, &words);
    FOR_EACH (word, &words) {
        if (text_after(*word, "-I"))
            analysis_note(analysis, "the page cannot name a folder, so -I was left out; for "
                                    "headers, start it as `hetscope view -I FOLDER`");
        else if (!build_options_add(&job->options, *word, error))
            return false;
    }
    const struct server_settings *settings = request->settings;
    for (size_t index = 0; index < settings->include_folder_count; index++) {
        const char *word = include_option(analysis, settings->include_folders[index]);
        if (!build_options_add(&job->options, word, error))
            return false;
    }
    return true;
}

static bool compile(const struct request *request, struct project *project,
                    struct analysis *analysis, struct error *error)
{
    AUTO(job_free)
    struct job job = {"kernel.cl", request->body, strlen(request->body), DEFAULT_JOB_SETTINGS};
    const char *stage = input_guess_shader_stage(request->body);
    if (stage) {
        job.name = !strcmp(stage, "vert")   ? "shader.vert"
                   : !strcmp(stage, "frag") ? "shader.frag"
                                            : "shader.comp";
        job.settings.language = LANGUAGE_GLSL;
    }
    job.settings.is_isolated = true;
    job.settings.wants_il = true;
    job.settings.wants_trace = true;
    job.settings.time_limit_seconds = LESSER(request->settings->time_limit_ns / NS_PER_SECOND + 1,
                                             job.settings.time_limit_seconds);
    // Half-typed drafts would crowd out of the cache what the user compiles again and again.
    analysis->skips_cache = true;
    const char *targets_wanted = request_text(request, "targets");
    struct kernel_launch launch;
    if (!job_parse_launch(request_text(request, "global"), request_text(request, "local"),
                          request_text(request, "arguments") ?: "", &launch, error))
        return false;
    array_push(&job.launches, launch);
    if (targets_wanted && !target_select(targets_wanted, &job.targets, error))
        return false;
    if (stage)
        input_keep_shader_targets(&job.targets);
    return add_project_options(project, analysis, &job, error) &&
           add_options(request, analysis, &job, error) && input_add_job(analysis, &job, error) &&
           analysis_check_arguments(analysis, launch.arguments, error);
}

static bool bring_up_to_date(const struct request *request, struct error *error)
{
    struct workbench *workbench = request->workbench;
    AUTO(buffer_free) struct buffer question = {0};
    for (size_t index = 0; index < LENGTH(job_parameters); index++)
        bundle_add_text(&question, "", request_text(request, job_parameters[index]) ?: "");
    bundle_add_text(&question, "", request->body);
    AUTO(project_free) struct project project = {0};
    if (request->settings->project_path && !request_project(request, &project, error))
        return false;
    bundle_add_text(&question, "", buffer_text(&project.text));
    if (question.size != workbench->question.size ||
        memcmp(question.data, workbench->question.data, question.size) != 0) {
        workbench_clear(workbench);
        buffer_append(&workbench->question, question.data, question.size);
        workbench->is_compiled =
            compile(request, &project, &workbench->analysis, &workbench->error);
    }
    *error = workbench->error;
    return workbench->is_compiled;
}

bool answer_analysis(struct request *request, struct error *error)
{
    const struct analysis_view *view = analysis_view_find(request_text(request, "view") ?: "");
    if (!view)
        return fail_usage(error, "there is no such view");
    struct workbench *workbench = request->workbench;
    pthread_mutex_lock(&workbench->lock);
    bool succeeded = bring_up_to_date(request, error);
    if (succeeded)
        analysis_view_run(view, &workbench->analysis,
                          &(struct analysis_query){request_text(request, "kernel")},
                          reply_begin(&request->reply, view->columns, view->column_count));
    pthread_mutex_unlock(&workbench->lock);
    return succeeded;
}
