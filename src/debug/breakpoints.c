#include "base/memory.h"
#include "debug/control.h"
#include "model/snapshots.h"

#include <fnmatch.h>

#define BREAKPOINT_LIMIT 1000
#define LISTED_KERNEL_LIMIT 20

// By then their source is known.
#define MAKES_KERNELS "clCreateKernel*"

struct breakpoint *breakpoints_find(struct breakpoints *breakpoints, int64_t id)
{
    FOR_EACH (breakpoint, &breakpoints->all)
        if (breakpoint->id == id)
            return breakpoint;
    return NULL;
}

// A list that does not fit becomes one that matches all.
static void write_patterns(char *room, size_t size_bytes, const struct buffer *patterns)
{
    memset(room, 0, size_bytes);
    if (patterns->size >= size_bytes - 1)
        *room = '*';
    else if (patterns->size)
        memcpy(room, patterns->data, patterns->size);
}

// Takes back the hits that the agents have not used. Gives whether any were lent.
static bool collect_passes(struct debugger *debugger)
{
    struct breakpoints *breakpoints = &debugger->breakpoints;
    struct breakpoint *lender = breakpoints_find(breakpoints, breakpoints->lender_id);
    uint32_t left = (uint32_t)atomic_exchange(&debugger->holds.page->passes, 0);
    uint32_t used = breakpoints->lent_count - LESSER(left, breakpoints->lent_count);
    breakpoints->lender_id = breakpoints->lent_count = 0;
    if (lender) {
        lender->hits += used;
        lender->ignore_count -= used;
    }
    return lender;
}

static const struct breakpoint *choose_lender(const struct debugger *debugger)
{
    const struct breakpoint *best = NULL;
    FOR_EACH (breakpoint, &debugger->breakpoints.all)
        if ((breakpoint->kind == &call_breakpoint || breakpoint->kind == &kernel_breakpoint) &&
            breakpoint->is_enabled && breakpoint->ignore_count > (best ? best->ignore_count : 0) &&
            strlen(breakpoint->pattern) + 2 < sizeof debugger->holds.page->passed)
            best = breakpoint;
    return best;
}

// While the page's generation is odd.
static void lend_passes(struct debugger *debugger, const struct breakpoint *lender)
{
    struct breakpoints *breakpoints = &debugger->breakpoints;
    struct stop_page *page = debugger->holds.page;
    strncpy(page->passed, lender ? lender->pattern : "", sizeof page->passed - 1);
    if (!lender)
        return;
    breakpoints->lender_id = lender->id;
    breakpoints->lent_count = (uint32_t)LESSER(lender->ignore_count, (int64_t)UINT32_MAX);
    page->is_passed_kernel = lender->kind == &kernel_breakpoint;
    page->passes = (uint64_t)(page->generation + 1) << 32 | breakpoints->lent_count;
}

void breakpoints_arm(struct debugger *debugger)
{
    collect_passes(debugger);
    const struct breakpoint *lender = choose_lender(debugger);
    struct stop_wishes wishes = {session_goal_mark(debugger)};
    FOR_EACH (breakpoint, &debugger->breakpoints.all)
        if (breakpoint->is_enabled && breakpoint->kind->arm && breakpoint != lender)
            breakpoint->kind->arm(breakpoint, &wishes);
    FOR_EACH (breakpoint, &debugger->breakpoints.all)
        if (breakpoint->may_be_helper && !breakpoint->hits)
            buffer_append(&wishes.functions, MAKES_KERNELS, sizeof MAKES_KERNELS);
    if (debugger->goal == GOAL_DISPATCH || debugger->goal == GOAL_KERNEL)
        buffer_append(&wishes.kernels, "*", 2);
    if (debugger->goal == GOAL_CALL || debugger->pause_since_ns || session_is_stopped(debugger))
        wishes.flags |= STOPS_AT_EVERY_CALL;
    struct stop_page *page = debugger->holds.page;
    page->generation++;
    write_patterns(page->functions, sizeof page->functions, &wishes.functions);
    write_patterns(page->kernels, sizeof page->kernels, &wishes.kernels);
    lend_passes(debugger, lender);
    page->flags = wishes.flags;
    page->generation++;
    buffer_free(&wishes.functions);
    buffer_free(&wishes.kernels);
}

bool breakpoint_hit(struct breakpoint *breakpoint)
{
    breakpoint->hits++;
    if (!breakpoint->ignore_count) {
        breakpoint->is_spent = breakpoint->is_temporary;
        return true;
    }
    breakpoint->ignore_count--;
    return false;
}

struct breakpoint *breakpoints_try(struct debugger *debugger, struct hold *hold, enum phase phase,
                                   struct buffer *details)
{
    struct breakpoint *first = NULL;
    bool was_lent = collect_passes(debugger);
    bool has_news = phase == PHASE_CALL && !fnmatch(MAKES_KERNELS, hold->report.function, 0);
    FOR_EACH (breakpoint, &debugger->breakpoints.all) {
        if (has_news)
            breakpoint_resolve_name(debugger, breakpoint);
        const struct breakpoint_kind *kind = breakpoint->kind;
        size_t size = details->size;
        if (breakpoint->is_enabled && kind->phase == phase && kind->fires &&
            kind->fires(debugger, hold, breakpoint, details) && breakpoint_hit(breakpoint) &&
            !first)
            first = breakpoint;
        else
            buffer_truncate(details, size);
    }
    if (was_lent || has_news)
        breakpoints_arm(debugger);
    return first;
}

void breakpoint_set_note(struct breakpoint *breakpoint, const char *note)
{
    free(breakpoint->note);
    breakpoint->note = note ? memory_copy_text(note) : NULL;
}

void breakpoint_free(struct breakpoint *breakpoint)
{
    char *texts[] = {breakpoint->place,     breakpoint->pattern,     breakpoint->file,
                     breakpoint->condition, breakpoint->placed_file, breakpoint->note};
    for (size_t index = 0; index < LENGTH(texts); index++)
        free(texts[index]);
    *breakpoint = (struct breakpoint){0};
}

static void remove_breakpoint(struct breakpoints *breakpoints, struct breakpoint *breakpoint)
{
    breakpoint_free(breakpoint);
    struct breakpoint *end = breakpoints->all.items + --breakpoints->all.count;
    memmove(breakpoint, breakpoint + 1, (size_t)(end - breakpoint) * sizeof *breakpoint);
}

static struct stepper *present_stepper(const struct debugger *debugger)
{
    return debugger->held ? debugger->held->dispatch.stepper : NULL;
}

void breakpoints_drop_spent(struct debugger *debugger)
{
    struct breakpoints *breakpoints = &debugger->breakpoints;
    for (size_t index = breakpoints->all.count; index-- > 0;) {
        struct breakpoint *breakpoint = &breakpoints->all.items[index];
        if (!breakpoint->is_spent)
            continue;
        if (present_stepper(debugger))
            stepper_delete(present_stepper(debugger), breakpoint->id, &(struct error){0});
        remove_breakpoint(breakpoints, breakpoint);
    }
}

void breakpoints_drop_watches(struct breakpoints *breakpoints)
{
    for (size_t index = breakpoints->all.count; index-- > 0;)
        if (breakpoints->all.items[index].kind == &watch_breakpoint)
            remove_breakpoint(breakpoints, &breakpoints->all.items[index]);
}

void breakpoints_free(struct breakpoints *breakpoints)
{
    FOR_EACH (breakpoint, &breakpoints->all)
        breakpoint_free(breakpoint);
    array_free(&breakpoints->all);
    map_free(&breakpoints->lineless_kernels);
}

// Gives whether the pattern matches any.
static bool list_kernels(struct model *model, const char *pattern, struct buffer *out)
{
    AUTO(intern_free) struct intern_set names = {0};
    FOR_EACH (kernel, &model_objects(model)->of_kind[OBJECT_KERNEL])
        intern_text(&names, (*kernel)->name);
    bool matches = false;
    FOR_EACH (name, &names.entries) {
        matches |= fnmatch(pattern, name->data, 0) == 0;
        if (name - names.entries.items < LISTED_KERNEL_LIMIT)
            buffer_format(out, "%s%s", out->size ? ", " : "", name->data);
    }
    buffer_append_text(out, names.entries.count > LISTED_KERNEL_LIMIT ? "..." : "");
    return matches;
}

void breakpoints_explain_unused(struct debugger *debugger, struct buffer *out)
{
    collect_passes(debugger);
    FOR_EACH (breakpoint, &debugger->breakpoints.all) {
        const struct breakpoint_kind *kind = breakpoint->kind;
        AUTO(buffer_free) struct buffer names = {0};
        long long id = breakpoint->id;
        if (breakpoint->hits || !breakpoint->is_enabled || breakpoint->placed_file ||
            (kind != &kernel_breakpoint && kind != &line_breakpoint))
            continue;
        if (breakpoint->pattern && !list_kernels(debugger->model, breakpoint->pattern, &names))
            buffer_format(out, "\nBreakpoint %lld was never reached: no kernel is named %s. %s%s.",
                          id, breakpoint->pattern,
                          names.size ? "The program made: " : "The program made none",
                          buffer_text(&names));
        else if (breakpoint->note)
            buffer_format(out, "\nBreakpoint %lld was never reached: %s.", id, breakpoint->note);
    }
}

struct change {
    enum {
        ADD,
        ADD_TEMPORARY,
        WATCH,
        DISPLAY,
        DELETE,
        ENABLE,
        IGNORE,
        CONDITION
    } kind;
    int64_t id;
    int64_t number;
    const char *text;
};

static bool add(struct debugger *debugger, struct change *change, struct error *error)
{
    struct breakpoints *breakpoints = &debugger->breakpoints;
    if (breakpoints->all.count == BREAKPOINT_LIMIT)
        return fail(error, "there can be at most %d breakpoints", BREAKPOINT_LIMIT);
    AUTO(breakpoint_free)
    struct breakpoint added = {breakpoints->last_id + 1, .frame = change->number,
                               .is_enabled = true, .is_temporary = change->kind == ADD_TEMPORARY};
    if (change->kind >= WATCH) {
        added.kind = change->kind == WATCH ? &watch_breakpoint : &display_breakpoint;
        added.place = memory_copy_text(change->text);
    } else if (!breakpoint_parse(debugger, change->text, &added, error)) {
        return false;
    }
    if (!*added.place)
        return fail(error, "give an expression");
    if (!dispatch_try_breakpoint(debugger, &added, error))
        return false;
    change->id = ++breakpoints->last_id;
    array_push(&breakpoints->all, added);
    added = (struct breakpoint){0};
    return true;
}

// One that does not compile leaves the old one in force.
static bool change_condition(struct debugger *debugger, struct breakpoint *breakpoint,
                             const char *text, struct error *error)
{
    AUTO_FREE char *old = memory_copy_text(breakpoint->condition ?: "");
    if (!breakpoint_set_condition(breakpoint, text, error))
        return false;
    if (breakpoint->kind != &line_breakpoint ||
        dispatch_try_breakpoint(debugger, breakpoint, error))
        return true;
    struct error ignored;
    breakpoint_set_condition(breakpoint, old, &ignored);
    dispatch_try_breakpoint(debugger, breakpoint, &ignored);
    return false;
}

static bool alter(struct debugger *debugger, const struct change *change, struct error *error)
{
    struct breakpoint *breakpoint = breakpoints_find(&debugger->breakpoints, change->id);
    if (!breakpoint)
        return fail_with_remedy(error, "`info breakpoints` lists them",
                                "there is no breakpoint %lld", (long long)change->id);
    if (change->kind == CONDITION)
        return change_condition(debugger, breakpoint, change->text, error);
    if (change->kind == IGNORE) {
        collect_passes(debugger);
        breakpoint->ignore_count = GREATER(change->number, 0);
        return true;
    }
    breakpoint->is_enabled = change->kind == ENABLE && change->number;
    struct stepper *stepper = present_stepper(debugger);
    bool succeeded = breakpoint->is_enabled
                         ? dispatch_try_breakpoint(debugger, breakpoint, error)
                         : !stepper || stepper_delete(stepper, change->id, error);
    if (change->kind == DELETE)
        remove_breakpoint(&debugger->breakpoints, breakpoint);
    return succeeded || change->kind == DELETE;
}

static bool apply(struct debugger *debugger, void *context, struct error *error)
{
    struct change *change = context;
    if (!(change->kind < DELETE ? add(debugger, change, error) : alter(debugger, change, error)))
        return false;
    map_free(&debugger->breakpoints.lineless_kernels);
    debugger->breakpoints.lineless_kernels = (struct map){0};
    breakpoints_arm(debugger);
    session_publish(debugger, &debugger->status);
    return true;
}

static bool ask_to_add(struct debugger *debugger, struct change change, int64_t *id,
                       struct error *error)
{
    bool succeeded = session_call(debugger, apply, &change, error);
    *id = change.id;
    return succeeded;
}

bool debugger_break(struct debugger *debugger, const char *text, int64_t *id, struct error *error)
{
    return ask_to_add(debugger, (struct change){ADD, .text = text}, id, error);
}

bool debugger_break_once(struct debugger *debugger, const char *text, int64_t *id,
                         struct error *error)
{
    return ask_to_add(debugger, (struct change){ADD_TEMPORARY, .text = text}, id, error);
}

bool debugger_watch(struct debugger *debugger, int64_t frame, const char *expression, int64_t *id,
                    struct error *error)
{
    return ask_to_add(debugger, (struct change){WATCH, 0, frame, expression}, id, error);
}

bool debugger_display(struct debugger *debugger, const char *expression, int64_t *id,
                      struct error *error)
{
    return ask_to_add(debugger, (struct change){DISPLAY, .text = expression}, id, error);
}

bool debugger_delete(struct debugger *debugger, int64_t id, struct error *error)
{
    return session_call(debugger, apply, &(struct change){DELETE, id}, error);
}

bool debugger_enable(struct debugger *debugger, int64_t id, bool is_enabled, struct error *error)
{
    return session_call(debugger, apply, &(struct change){ENABLE, id, is_enabled}, error);
}

bool debugger_ignore(struct debugger *debugger, int64_t id, int64_t count, struct error *error)
{
    return session_call(debugger, apply, &(struct change){IGNORE, id, count}, error);
}

bool debugger_set_condition(struct debugger *debugger, int64_t id, const char *expression,
                            struct error *error)
{
    return session_call(debugger, apply, &(struct change){CONDITION, id, .text = expression},
                        error);
}
