#include "cli/commands.h"

#include "analysis/input.h"
#include "base/file.h"
#include "capture/output.h"
#include "cli/analyze_settings.h"
#include "cli/analyze_text.h"
#include "cli/project_options.h"

static bool load(struct analysis *analysis, const char *path, const struct analyze_request *request,
                 struct error *error)
{
    if (!input_is_capture(path))
        return input_add_file(analysis, path, &request->wishes, error);
    AUTO(model_close_at_exit) struct model *model = NULL;
    return model_open(path, &model, error) &&
           input_add_capture(analysis, model, request->query.kernel, &request->wishes, error);
}

static bool print_view(const struct analysis_view *view, struct analysis *analysis,
                       const struct analysis_query *query, struct print_settings settings,
                       struct error *error)
{
    bool is_plain_text = settings.format == PRINT_TEXT && !settings.is_wide;
    if (is_plain_text && (view == &analysis_isa_view || view == &analysis_il_view)) {
        analyze_print_listing(view, analysis, query, settings.row_limit);
        return true;
    }
    AUTO(printer_free)
    struct printer printer = printer_make(stdout, settings, view->columns, view->column_count);
    analysis_view_run(view, analysis, query, &printer.table);
    if (!printer_finish(&printer, error))
        return false;
    if (settings.format == PRINT_TEXT && view == &analysis_summary_view)
        analyze_print_annotations(&analysis_advice_view, analysis, query, stdout);
    return true;
}

static bool print_result(const struct analyze_settings *settings,
                         const struct analyze_request *request, struct analysis *before,
                         struct analysis *analysis, struct error *error)
{
    if (settings->wants_dot) {
        AUTO(buffer_free) struct buffer graph = {0};
        analysis_write_dot(analysis, &request->query, &graph);
        fputs(buffer_text(&graph), stdout);
        return true;
    }
    if (!settings->old_path)
        return print_view(request->view, analysis, &request->query, settings->print, error);
    AUTO(printer_free)
    struct printer printer =
        printer_make(stdout, settings->print, compare_columns, compare_column_count);
    compare_fill(before, analysis, &request->query, &printer.table);
    analysis_add_notes(before, &request->query, &printer.table);
    analysis_add_notes(analysis, &request->query, &printer.table);
    return printer_finish(&printer, error);
}

// With several, k.hsaco becomes k-gfx1100.hsaco, or k-program-1.cl-gfx1100.hsaco.
static char *binary_path(const char *path, const struct analysis *analysis,
                         const struct compilation *build)
{
    if (analysis->builds.count == 1)
        return memory_copy_text(path);
    const char *suffix = strrchr(basename(path), '.') ?: path + strlen(path);
    bool has_programs = analysis->programs.count > 1;
    return memory_format("%.*s%s%s-%s%s", (int)(suffix - path), path, has_programs ? "-" : "",
                         has_programs ? basename(build->job->name) : "", build->target->name,
                         suffix);
}

static bool save_binaries(const struct analyze_settings *settings, const struct analysis *analysis,
                          struct error *error)
{
    FOR_EACH (build, &analysis->builds) {
        struct bundle_item binary = bundle_find(&(*build)->answer, PART_BINARY);
        if ((*build)->failure)
            continue;
        if (!binary.size)
            return fail(error, "the compiler for %s gives no binary to save",
                        (*build)->target->name);
        AUTO_FREE char *path = binary_path(settings->binary_path, analysis, *build);
        AUTO(output_close) struct output output = NO_OUTPUT;
        if (!output_create(path, settings->may_replace, &output, error))
            return false;
        if (!file_write_all(output.fd, binary.data, binary.size))
            return fail(error, "cannot write %s: %m", path);
        if (!output_keep(&output, error))
            return false;
    }
    return true;
}

static bool is_compiled_somewhere(const struct analysis *analysis, const struct kernel *kernel)
{
    FOR_EACH (other, &analysis->kernels)
        if (!other->failure && other->build->job == kernel->build->job &&
            other->position == kernel->position)
            return true;
    return false;
}

// A target that lacks what a kernel needs is no failure, as long as another has it.
static bool has_failures(const struct analysis *analysis, const struct analysis_query *query)
{
    FOR_EACH (build, &analysis->builds)
        if ((*build)->failure)
            return true;
    FOR_EACH (kernel, &analysis->kernels)
        if (kernel->failure && analysis_query_has(query, kernel->name) &&
            !is_compiled_somewhere(analysis, kernel))
            return true;
    return false;
}

// Fails where there is nothing to show.
static bool check_content(struct analysis *analysis, const struct analyze_request *request,
                          const char *path, struct error *error)
{
    if (request->view == &analysis_messages_view)
        return true;
    analyze_print_annotations(&analysis_messages_view, analysis, &request->query, stderr);
    const struct compilation *failed = NULL;
    FOR_EACH (build, &analysis->builds) {
        failed = failed ?: (*build)->failure ? *build : NULL;
        FOR_EACH (routine, &(*build)->isa.routines)
            if (request->query.kernel && analysis_query_has(&request->query, routine->name))
                return true;
    }
    FOR_EACH (kernel, &analysis->kernels)
        if (analysis_query_has(&request->query, kernel->name))
            return true;
    if (failed)
        return fail_with_remedy(error, analysis->notes.count ? analysis->notes.items[0] : "",
                                "%s did not compile for %s: %s", failed->job->name,
                                failed->target->name, failed->failure);
    if (request->query.kernel)
        return fail_with_remedy(error, "leave out --kernel to see those that it has",
                                "%s has no kernel '%s'", path, request->query.kernel);
    return fail_with_remedy(error, "check its #if conditions, and the -D options that they need",
                            "%s has no kernels", path);
}

static bool run_analyze(struct invocation *invocation, struct error *error)
{
    const struct analyze_settings *settings = invocation->settings;
    AUTO(analysis_free) struct analysis analysis = {.skips_cache = settings->skips_cache};
    AUTO(analysis_free) struct analysis before = {.skips_cache = settings->skips_cache};
    AUTO(analyze_request_free) struct analyze_request request = {0};
    if (!analyze_request_make(settings, &request, error))
        return false;
    const struct analysis_query *query = &request.query;
    if (settings->lists_targets)
        return print_view(&analysis_targets_view, &analysis, query, settings->print, error);
    if (invocation->operand_count != 1)
        return fail_usage(error, "name one source file or capture, as in `hetscope analyze k.cl`");
    const char *path = invocation->operands[0];
    if (!load(&analysis, path, &request, error) ||
        !check_content(&analysis, &request, path, error) ||
        !analysis_check_arguments(&analysis, request.wishes.launches.items[0].arguments, error))
        return false;
    if (settings->old_path && !(load(&before, settings->old_path, &request, error) &&
                                check_content(&before, &request, settings->old_path, error)))
        return false;
    if (!print_result(settings, &request, &before, &analysis, error) ||
        (settings->binary_path && !save_binaries(settings, &analysis, error)))
        return false;
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(error, "cannot write the output: %m");

    invocation->exit_status = has_failures(&analysis, query) || has_failures(&before, query);
    AUTO(buffer_free) struct buffer breaches = {0};
    conditions_check(&request.conditions, &before, &analysis, query, &breaches);
    return !breaches.size ||
           fail(error, "--fail-on found:\n%.*s", (int)breaches.size - 1, breaches.data);
}

static void print_views(void)
{
    puts("\nSOURCE is OpenCL C, a shader (.comp, .vert, .frag or SPIR-V) or a capture.\n\nViews:");
    for (const struct analysis_view *const *view = analysis_views; *view; view++)
        printf("  %-10s %s\n", (*view)->name, (*view)->summary);
}

const struct command analyze_command = {
    .name = "analyze",
    .usage = "[OPTION]... SOURCE",
    .summary = "Compile kernels for GPUs that need not be here, and show what became of them",
    .groups = {{&analyze_compile_options},
               {&analyze_launch_options},
               {&analyze_result_options},
               {&project_options},
               {&print_options, offsetof(struct analyze_settings, print)}},
    .settings_bytes = sizeof(struct analyze_settings),
    .defaults =
        &(const struct analyze_settings){.job = DEFAULT_JOB_SETTINGS, .memory_limit_mib = 4096},
    .print_more_help = print_views,
    .run = run_analyze,
};
