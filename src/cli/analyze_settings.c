#include "cli/analyze_settings.h"

#include "analysis/build_options.h"
#include "base/cleanup.h"

#define AT(member) offsetof(struct analyze_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(analyze_compile_options, "Compiling",
    {"target", 't', OPTION_TEXTS, AT(targets), "T,T...",
     "Targets, vendors, or all (default: a few modern ones)"},
    {"list-targets", 0, OPTION_FLAG, AT(lists_targets), NULL,
     "Say which targets work here, and what the others need"},
    {"define", 'D', OPTION_TEXTS, AT(defines), "NAME[=VALUE]", "Define a macro"},
    {"include", 'I', OPTION_TEXTS, AT(include_folders), "FOLDER", "Look for headers there"},
    {"cl", 'c', OPTION_TEXTS, AT(cl_options), "l-OPTION",
     "OpenCL's options, written as usual: -cl-std=CL3.0"},
    {"optimize", 'O', OPTION_TEXTS, AT(levels), "LEVEL", "0 to 3 (default: 3)"},
    {"options", 0, OPTION_TEXTS, AT(option_strings), "TEXT",
     "Build options, as a program gives them to clBuildProgram"},
    {"no-cache", 0, OPTION_FLAG, AT(skips_cache), NULL, "Neither use nor fill the cache"},
    {"time-limit", 0, OPTION_COUNT, AT(job.time_limit_seconds), "S",
     "Processor time for each step of each target (default: 120)"},
    {"memory-limit", 0, OPTION_COUNT, AT(memory_limit_mib), "MIB", "Its memory (default: 4096)"});

DEFINE_OPTION_GROUP(analyze_launch_options, "The launch",
    {"local", 0, OPTION_TEXT, AT(local_size), "X,Y,Z", "Group size, for occupancy and the estimate"},
    {"global", 0, OPTION_TEXT, AT(global_size), "X,Y,Z", "Global size; shows the estimate"},
    {"arg", 0, OPTION_TEXTS, AT(arguments), "NAME=VALUE",
     "An argument's value, or the bytes of a __local one"},
    {"card", 0, OPTION_TEXT, AT(card), "NAME", "The card to estimate for, such as h100"},
    {"trips", 0, OPTION_COUNT, AT(job.assumed_trips), "N",
     "Trips of a loop whose count is unknown (default: 8)"});

DEFINE_OPTION_GROUP(analyze_result_options, "Results",
    {"show", 0, OPTION_TEXT, AT(view), "VIEW", "One of the views below (default: summary)"},
    {"kernel", 0, OPTION_TEXT, AT(kernel), "NAME", "Only this kernel; may have * and ?"},
    {"dot", 0, OPTION_FLAG, AT(wants_dot), NULL, "Print the control-flow graph for Graphviz"},
    {"save", 'o', OPTION_TEXT, AT(binary_path), "FILE",
     "Save the binary; several get their targets in their names"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace FILE if it exists"},
    {"against", 0, OPTION_TEXT, AT(old_path), "OLD", "Compare with another version"},
    {"fail-on", 0, OPTION_TEXTS, AT(conditions), "WHAT,...",
     "Exit with 1 on spills, scratch, occupancy<N or regression"});
// clang-format on

static bool add_prefixed(struct analyze_request *request, const char *prefix,
                         const struct text_list *values, struct error *error)
{
    FOR_EACH (value, values) {
        AUTO_FREE char *word = memory_format("%s%s", prefix, *value);
        if (!build_options_add(&request->wishes.options, arena_copy_text(&request->texts, word),
                               error))
            return false;
    }
    return true;
}

static bool add_options(const struct analyze_settings *settings, struct analyze_request *request,
                        struct error *error)
{
    AUTO(array_free) word_list words = {0};
    FOR_EACH (text, &settings->option_strings)
        build_options_split(*text, &request->texts, &words);
    FOR_EACH (word, &words)
        if (!build_options_add(&request->wishes.options, *word, error))
            return false;
    return add_prefixed(request, "-D", &settings->defines, error) &&
           add_prefixed(request, "-I", &settings->include_folders, error) &&
           add_prefixed(request, "-O", &settings->levels, error) &&
           add_prefixed(request, "-c", &settings->cl_options, error);
}

static bool add_launch(const struct analyze_settings *settings, struct analyze_request *request,
                       struct error *error)
{
    AUTO(buffer_free) struct buffer arguments = {0};
    FOR_EACH (argument, &settings->arguments)
        buffer_format(&arguments, "%s%s", arguments.size ? "," : "", *argument);
    struct kernel_launch launch;
    if (!job_parse_launch(settings->global_size, settings->local_size,
                          arena_copy_text(&request->texts, buffer_text(&arguments)), &launch,
                          error))
        return false;
    // Following a launch takes time, so a kernel that is named is the only one to get it.
    if (settings->kernel && !strpbrk(settings->kernel, "*?[\\"))
        launch.kernel = settings->kernel;
    array_push(&request->wishes.launches, launch);
    return true;
}

static bool choose_targets(const struct analyze_settings *settings, struct analyze_request *request,
                           struct error *error)
{
    FOR_EACH (names, &settings->targets)
        if (!target_select(*names, &request->wishes.targets, error))
            return false;
    return !settings->card ||
           (card_find(settings->card, &request->query.card, error) &&
            target_select(request->query.card->target, &request->wishes.targets, error));
}

bool analyze_request_make(const struct analyze_settings *settings, struct analyze_request *request,
                          struct error *error)
{
    const char *view = settings->view
                           ?: settings->global_size || settings->card ? "estimate"
                                                                      : "summary";
    *request = (struct analyze_request){.wishes.settings = settings->job,
                                        .query.kernel = settings->kernel,
                                        .view = analysis_view_find(view)};
    if (!request->view)
        return fail_usage(error, "analyze has no view '%s'", view);
    if (settings->old_path && (settings->view || settings->wants_dot))
        return fail_usage(error, "--against has a table of its own, and takes no --show or --dot");
    struct job_settings *job = &request->wishes.settings;
    if (job->time_limit_seconds < 1 || job->time_limit_seconds > 86400 ||
        settings->memory_limit_mib < 1 || settings->memory_limit_mib > 1 << 24)
        return fail_usage(error,
                          "--time-limit takes 1 to 86400 s, and --memory-limit 1 MiB to 16 TiB");
    if (job->assumed_trips < 1)
        return fail_usage(error, "--trips takes 1 or more");
    job->memory_limit_bytes = settings->memory_limit_mib << 20;
    job->wants_binary = settings->binary_path != NULL;
    analysis_view_request(request->view, job);
    FOR_EACH (text, &settings->conditions)
        if (!conditions_parse(*text, &request->conditions, error))
            return false;
    if (request->conditions.forbids_regression && !settings->old_path)
        return fail_usage(error, "--fail-on regression needs --against");
    return choose_targets(settings, request, error) && add_options(settings, request, error) &&
           add_launch(settings, request, error);
}

void analyze_request_free(struct analyze_request *request)
{
    job_free(&request->wishes);
    arena_free(&request->texts);
}
