#include "views/list.h"

#include "debug/views/views.h"
#include "views/view.h"

// In the order that help shows them. VIEW(x) is defined by some file in this folder.
// clang-format off
#define EACH_VIEW(VIEW) \
    VIEW(breakpoints) \
    VIEW(events) \
    VIEW(stack) \
    VIEW(threads) \
    VIEW(sources) \
    VIEW(source) \
    VIEW(history) \
    VIEW(call_stack) \
    VIEW(explorer) \
    VIEW(arguments) \
    VIEW(memory) \
    VIEW(leaks) \
    VIEW(dispatches) \
    VIEW(findings) \
    VIEW(layout) \
    VIEW(contents) \
    /* OpenGL */ \
    VIEW(state) \
    VIEW(changes) \
    VIEW(uniforms) \
    VIEW(analysis) \
    /* Inside a kernel */ \
    VIEW(locals) \
    VIEW(value) \
    VIEW(children) \
    VIEW(displays) \
    VIEW(grid) \
    VIEW(printed) \
    VIEW(comparison)
// clang-format on

#define DECLARE(name) extern const struct debug_view name##_debug_view;
#define ADDRESS(name) &name##_debug_view,

EACH_VIEW(DECLARE)

const struct debug_view *const debug_view_list[] = {EACH_VIEW(ADDRESS)};
const size_t debug_view_count = LENGTH(debug_view_list);

bool debug_view_find(const char *name, struct debug_view *view, struct error *error)
{
    char plain[64];
    snprintf(plain, sizeof plain, "%s", name);
    for (char *dash = plain; (dash = strchr(dash, '-'));)
        *dash = '_';
    for (size_t index = 0; index < debug_view_count; index++) {
        *view = *debug_view_list[index];
        if (!strcasecmp(plain, view->name))
            return true;
    }
    const struct view *report = view_find(strcasecmp(name, "statistics") ? name : "api");
    if (!report)
        return fail_with_remedy(error, "`help info` lists them", "there is no view '%s'", name);
    *view = (struct debug_view){report->name, report->summary, report->columns,
                                report->column_count, .report = report};
    return true;
}

struct asking {
    const struct debug_view *view;
    const struct debug_question *question;
    struct table *table;
};

static bool answer(struct debugger *debugger, void *context, struct error *error)
{
    const struct asking *asking = context;
    if (!asking->view->report)
        return asking->view->fill(debugger, asking->question, asking->table, error);
    struct model *model;
    struct filter filter = FILTER_ALL;
    filter.name = asking->question->subject;
    if (!program_model(debugger, &model, error) ||
        !view_run(asking->view->report, model, &filter, asking->table, error))
        return false;
    // That the capture is still being written is no news here.
    size_t kept = 0;
    FOR_EACH (note, &asking->table->notes)
        if (debugger->program.link_fd >= 0 && strstr(*note, "is truncated"))
            free(*note);
        else
            asking->table->notes.items[kept++] = *note;
    asking->table->notes.count = kept;
    return true;
}

bool debugger_view(struct debugger *debugger, const struct debug_view *view,
                   const struct debug_question *question, struct table *table, struct error *error)
{
    struct debug_question plain = *question;
    if (plain.frame < 0 || plain.first < 0 || plain.count < 0)
        return fail(error, "a frame, a first row or a count cannot be negative");
    plain.subject = plain.subject && *plain.subject ? plain.subject : NULL;
    struct asking asking = {view, &plain, table};
    return view->runs_anywhere ? answer(debugger, &asking, error)
                               : session_call(debugger, answer, &asking, error);
}
