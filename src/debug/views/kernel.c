// Inside a kernel. Every value is the replay's.
#include "debug/views/views.h"

#include <math.h>

static bool find_stepper(struct debugger *debugger, int64_t frame, struct stepper **stepper,
                         struct error *error)
{
    if (debugger->status.state != DEBUG_IN_KERNEL)
        return fail_with_remedy(error,
                                *debugger->status.kernel
                                    ? "`step` goes into it"
                                    : "stop inside one with `break KERNEL:LINE`",
                                "the program is not stopped inside a kernel");
    *stepper = debugger->held->dispatch.stepper;
    return (uint64_t)frame < debugger->kernel_frames.all.count ||
           fail_with_remedy(error, "gdb has the host's variables", "frame %lld is not a kernel's",
                            (long long)frame);
}

#define VALUE_COLUMNS                                                                              \
    {"name", COLUMN_TEXT, "The variable, member or expression"},                                   \
        {"type", COLUMN_TEXT, "Its type"}, {"value", COLUMN_TEXT, "In the replay"},                \
        {"expression", COLUMN_TEXT, "Gives this value again", true},                               \
    {                                                                                              \
        "children", COLUMN_COUNT, "Elements, components or members", true                          \
    }

static const struct column value_columns[] = {VALUE_COLUMNS};
static const struct column display_columns[] = {VALUE_COLUMNS,
                                                {"id", COLUMN_INTEGER, "For `delete`"}};

static void add_value(const struct stepper_value *value, int64_t id, struct table *table)
{
    TABLE_ADD(table, cell_text(value->name), cell_text(value->type), cell_text(value->text),
              cell_text(value->expression), cell_integer(value->child_count), cell_integer(id));
}

static bool add_values(const struct stepper_values *values, struct table *table)
{
    for (size_t index = 0; index < values->count; index++)
        add_value(&values->items[index], 0, table);
    return true;
}

static bool fill_locals(struct debugger *debugger, const struct debug_question *question,
                        struct table *table, struct error *error)
{
    struct stepper *stepper;
    struct stepper_values values;
    return find_stepper(debugger, question->frame, &stepper, error) &&
           stepper_locals(stepper, question->frame, &values, error) && add_values(&values, table);
}

DEFINE_DEBUG_VIEW(locals, "A frame's arguments and variables", value_columns, fill_locals);

static bool has_expression(const struct debug_question *question, struct error *error)
{
    return question->subject || fail(error, "give an expression");
}

// A helper function does not see its callers' variables, but the user may mean them.
static bool point_to_caller(struct debugger *debugger, const struct debug_question *question,
                            struct error *error)
{
    const struct frames *frames = &debugger->kernel_frames;
    for (int64_t frame = question->frame + 1; (size_t)frame < frames->all.count; frame++) {
        if (stepper_print(debugger->held->dispatch.stepper, frame, question->subject, 0,
                          &(struct stepper_value){0}, &(struct error){0})) {
            snprintf(error->remedy, sizeof error->remedy, "%s has it: choose `frame %lld`",
                     frames->all.items[frame].function, (long long)frame);
            break;
        }
    }
    return false;
}

static bool fill_value(struct debugger *debugger, const struct debug_question *question,
                       struct table *table, struct error *error)
{
    struct stepper *stepper;
    struct stepper_value value;
    if (!has_expression(question, error) ||
        !find_stepper(debugger, question->frame, &stepper, error))
        return false;
    if (!stepper_print(stepper, question->frame, question->subject, question->format, &value,
                       error))
        return point_to_caller(debugger, question, error);
    return add_values(&(struct stepper_values){&value, 1}, table);
}

DEFINE_DEBUG_VIEW(value, "The value of an expression", value_columns, fill_value);

static bool fill_children(struct debugger *debugger, const struct debug_question *question,
                          struct table *table, struct error *error)
{
    struct stepper *stepper;
    struct stepper_values values;
    return has_expression(question, error) &&
           find_stepper(debugger, question->frame, &stepper, error) &&
           stepper_children(stepper, question->frame, question->subject, question->first,
                            question->count ?: 100, &values, error) &&
           add_values(&values, table);
}

DEFINE_DEBUG_VIEW(children, "The elements or members of an expression", value_columns,
                  fill_children);

static bool fill_displays(struct debugger *debugger, const struct debug_question *question,
                          struct table *table, UNUSED struct error *error)
{
    FOR_EACH (display, &debugger->breakpoints.all) {
        struct stepper *stepper;
        struct stepper_value value;
        struct error failure;
        if (display->kind != &display_breakpoint || !display->is_enabled)
            continue;
        bool is_read = find_stepper(debugger, question->frame, &stepper, &failure) &&
                       stepper_print(stepper, question->frame, display->place, 0, &value, &failure);
        AUTO_FREE char *why = is_read ? NULL : memory_format("<%s>", failure.message);
        if (!is_read)
            value = (struct stepper_value){.text = why, .expression = display->place};
        value.name = display->place;
        add_value(&value, display->id, table);
    }
    return true;
}

DEFINE_DEBUG_VIEW(displays, "The expressions that are shown at every stop", display_columns,
                  fill_displays);

static const struct column grid_columns[] = {
    {"x", COLUMN_INTEGER, "The cell's column", true},
    {"y", COLUMN_INTEGER, "Its row", true},
    {"z", COLUMN_INTEGER, "Its slice", true},
    {"item_x", COLUMN_INTEGER, "The work-item that it shows"},
    {"item_y", COLUMN_INTEGER, "The same, in the second dimension"},
    {"item_z", COLUMN_INTEGER, "And in the third"},
    {"state", COLUMN_TEXT, "value, outlier, nan, infinite, unreached, unreadable or not-run"},
    {"value", COLUMN_REAL, "NULL unless it is finite"},
};

static const struct {
    const char *name;
    const char *phrase;
} states[STEPPER_STATE_COUNT] = {
    [STEPPER_NOT_RUN] = {"not-run", "not run before the interruption"},
    [STEPPER_VALUE] = {"value", NULL},
    [STEPPER_UNREACHED] = {"unreached", "never at this line in this pass"},
    [STEPPER_OUTLIER] = {"outlier", "far from the others"},
    [STEPPER_UNREADABLE] = {"unreadable", "unreadable"},
    [STEPPER_INFINITE] = {"infinite", "infinite"},
    [STEPPER_NAN] = {"nan", "NaN"},
};

static void sum_up(const struct stepper_grid *grid, struct table *table)
{
    AUTO(buffer_free) struct buffer text = {0};
    int64_t count = grid->items[0] * grid->items[1] * grid->items[2];
    buffer_format(&text, "%s, in %lld work-items", grid->type, (long long)count);
    if (!isnan(grid->minimum))
        buffer_format(&text, ": from %.9g to %.9g, mean %.6g", grid->minimum, grid->maximum,
                      grid->mean);
    for (size_t state = STEPPER_STATE_COUNT; state-- > 0;)
        if (states[state].phrase && grid->counts[state])
            buffer_format(&text, "; %lld %s", (long long)grid->counts[state], states[state].phrase);
    table_note(table, "%s", text.data);
    if ((size_t)count > grid->cell_count)
        table_note(table, "a cell stands for %lldx%lldx%lld items, and shows the most noteworthy",
                   (long long)grid->cell_items[0], (long long)grid->cell_items[1],
                   (long long)grid->cell_items[2]);
}

static bool fill_grid(struct debugger *debugger, const struct debug_question *question,
                      struct table *table, struct error *error)
{
    struct stepper *stepper;
    struct stepper_grid grid;
    if (!has_expression(question, error) ||
        !find_stepper(debugger, question->frame, &stepper, error) ||
        !stepper_grid(stepper, question->frame, question->subject, question->is_whole_range,
                      question->count, &grid, error))
        return false;
    sum_up(&grid, table);
    for (int64_t index = 0; (size_t)index < grid.cell_count; index++) {
        const struct stepper_cell *cell = &grid.cells[index];
        bool has_value = cell->state == STEPPER_VALUE || cell->state == STEPPER_OUTLIER;
        if (!TABLE_ADD(table, cell_integer(index % grid.size[0]),
                       cell_integer(index / grid.size[0] % grid.size[1]),
                       cell_integer(index / grid.size[0] / grid.size[1]),
                       cell_integer(cell->item[0]), cell_integer(cell->item[1]),
                       cell_integer(cell->item[2]), cell_text(states[cell->state].name),
                       cell_real(has_value ? cell->value : NAN)))
            break;
    }
    return true;
}

DEFINE_DEBUG_VIEW(grid, "An expression in every work-item of the group, or of the range",
                  grid_columns, fill_grid);

static const struct column text_columns[] = {{"text", COLUMN_TEXT, "Lines of text"}};

static bool fill_printed(struct debugger *debugger, UNUSED const struct debug_question *question,
                         struct table *table, struct error *error)
{
    struct stepper *stepper;
    const char *text;
    if (!find_stepper(debugger, 0, &stepper, error) || !stepper_printed(stepper, &text, error))
        return false;
    TABLE_ADD(table, cell_text(text));
    return true;
}

DEFINE_DEBUG_VIEW(printed, "What the work-item's group has printed so far", text_columns,
                  fill_printed);

static bool fill_comparison(struct debugger *debugger, UNUSED const struct debug_question *question,
                            struct table *table, struct error *error)
{
    if (!kernel_require(debugger, error))
        return false;
    struct dispatch *dispatch = &debugger->held->dispatch;
    struct debug_status status = debugger->status;
    dispatch_compare(dispatch, true);
    status.agreement = dispatch->agreement;
    memcpy(status.comparison, dispatch->comparison, sizeof status.comparison);
    session_publish(debugger, &status);
    TABLE_ADD(table, cell_text(dispatch->comparison));
    return true;
}

DEFINE_DEBUG_VIEW(comparison,
                  "Whether the replay's output is the device's, however long that takes",
                  text_columns, fill_comparison);

static const struct column finding_columns[] = {
    {"rule", COLUMN_TEXT, "The kind of fault"},
    {"file", COLUMN_TEXT, "Where it is"},
    {"line", COLUMN_INTEGER, "The line there"},
    {"item", COLUMN_TEXT, "The first work-item that has it"},
    {"count", COLUMN_COUNT, "Times that it came"},
    {"message", COLUMN_TEXT, "What happened"},
};

static bool fill_findings(struct debugger *debugger, UNUSED const struct debug_question *question,
                          struct table *table, struct error *error)
{
    struct hold *hold = session_is_stopped(debugger) ? debugger->held : NULL;
    if (!hold || !hold_is_dispatch(hold))
        return fail_with_remedy(error, "`break check` stops at one that has findings",
                                "the program is not stopped at a dispatch");
    if (!dispatch_run_checker(debugger, hold, error))
        return false;
    FOR_EACH (finding, &hold->dispatch.check.findings) {
        const int64_t *id = finding->actor.item;
        struct replay_place place =
            files_shown(&debugger->files, &hold->dispatch.snapshot, finding->actor.place);
        AUTO_FREE char *item =
            memory_format("%lld,%lld,%lld", (long long)id[0], (long long)id[1], (long long)id[2]);
        TABLE_ADD(table, cell_text(finding->rule), cell_text(place.file), cell_positive(place.line),
                  cell_text(item), cell_integer((int64_t)finding->count),
                  cell_text(finding->message));
    }
    return true;
}

DEFINE_DEBUG_VIEW(findings, "What the checker finds in the present dispatch", finding_columns,
                  fill_findings);
