#include "analysis/views.h"

#include "base/cleanup.h"

#include <fnmatch.h>

const struct analysis_view *const analysis_views[] = {
    &analysis_summary_view,  &analysis_isa_view,
    &analysis_il_view,       &analysis_lines_view,
    &analysis_blocks_view,   &analysis_occupancy_view,
    &analysis_advice_view,   &analysis_estimate_view,
    &analysis_messages_view, NULL,
};

const struct analysis_view *analysis_view_find(const char *name)
{
    for (const struct analysis_view *const *view = analysis_views; *view; view++)
        if (strcasecmp(name, (*view)->name) == 0)
            return *view;
    return NULL;
}

bool analysis_query_has(const struct analysis_query *query, const char *kernel)
{
    return !query->kernel || fnmatch(query->kernel, kernel, 0) == 0;
}

static bool fails_alike(const struct compilation *first, const struct compilation *second)
{
    return first->job == second->job && first->failure && second->failure &&
           strcmp(first->failure, second->failure) == 0;
}

// One note for each cause, with all of the targets that it struck.
static void note_failed_builds(const struct analysis *analysis, struct table *table)
{
    FOR_EACH (build, &analysis->builds) {
        AUTO(buffer_free) struct buffer names = {0};
        FOR_EACH (other, &analysis->builds) {
            if (!fails_alike(*build, *other))
                continue;
            if (other < build)
                break;
            buffer_format(&names, "%s%s", names.size ? ", " : "", (*other)->target->name);
        }
        if (names.size)
            table_note(table, "%s did not compile for %s: %s", (*build)->job->name, names.data,
                       (*build)->failure);
    }
}

static void note_missing_tools(const struct analysis *analysis, struct table *table)
{
    struct error error;
    FOR_EACH (build, &analysis->builds) {
        if ((*build)->target->vendor != VENDOR_NVIDIA || (*build)->failure)
            continue;
        if (!tool_require(TOOL_PTXAS, &error))
            table_note(table, "NVIDIA's targets have only PTX, and no registers: %s; %s",
                       error.message, error.remedy);
        else if (!tool_require(TOOL_NVDISASM, &error))
            table_note(table, "NVIDIA's instructions are PTX, not SASS: %s; %s", error.message,
                       error.remedy);
        return;
    }
}

void analysis_view_request(const struct analysis_view *view, struct job_settings *settings)
{
    settings->wants_il |= view->needs_il;
    settings->wants_trace |= view == &analysis_estimate_view;
}

void analysis_view_run(const struct analysis_view *view, struct analysis *analysis,
                       const struct analysis_query *query, struct table *table)
{
    view->fill(analysis, query, table);
    analysis_add_notes(analysis, query, table);
}

void analysis_add_notes(const struct analysis *analysis, const struct analysis_query *query,
                        struct table *table)
{
    FOR_EACH (note, &analysis->notes)
        table_note(table, "%s", *note);
    note_failed_builds(analysis, table);
    FOR_EACH (kernel, &analysis->kernels)
        if (kernel->failure && analysis_query_has(query, kernel->name))
            table_note(table, "%s cannot be compiled for %s: %s", kernel->name,
                       kernel->build->target->name, kernel->failure);
    note_missing_tools(analysis, table);
}
