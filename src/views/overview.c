#include "views/overview.h"

#include "model/commands.h"
#include "table/units.h"

// From top to bottom. SECTION(title, x) is the `overview_add_x` of some file in this folder.
// clang-format off
#define EACH_SECTION(SECTION) \
    SECTION("Run", run) \
    SECTION("Ranks", ranks) \
    SECTION("Time", critical_path) \
    SECTION("Frames", frames) \
    SECTION("Kernels", kernels) \
    SECTION("Counters", counters) \
    SECTION("Transfers", transfers) \
    SECTION("Calls", calls) \
    SECTION("Functions", functions) \
    SECTION("Energy", energy) \
    SECTION("Advice", advice)
// clang-format on

#define DECLARE(title, name) void overview_add_##name(struct overview *overview);
#define ENTRY(title, name) {title, overview_add_##name},

EACH_SECTION(DECLARE)

static const struct {
    const char *title;
    void (*add)(struct overview *overview);
} sections[] = {EACH_SECTION(ENTRY)};

static const struct column overview_columns[] = {
    [OVERVIEW_SECTION] = {"section", COLUMN_TEXT, "What the row is about"},
    [OVERVIEW_ITEM] = {"item", COLUMN_TEXT, "One of the largest there"},
    [OVERVIEW_TIME] = {"time_ns", COLUMN_DURATION, "Its time"},
    [OVERVIEW_SHARE] = {"share_percent", COLUMN_PERCENT,
                        "Of the run; for CPU functions, of the samples"},
    [OVERVIEW_COUNT] = {"count", COLUMN_COUNT, "How often"},
    [OVERVIEW_DETAIL] = {"detail", COLUMN_TEXT, "More about it"},
    [OVERVIEW_CALL_ID] = {"call_id", COLUMN_INTEGER, "A call that shows it", true},
};

void overview_add(struct overview *overview, struct overview_row row)
{
    TABLE_ADD(overview->table, cell_text(overview->section), cell_text(row.item), row.time_ns,
              row.share_percent, row.count, cell_text(row.detail), row.call_id);
}

void overview_add_timed(struct overview *overview, const char *item, int64_t time_ns, int64_t count,
                        const char *detail, int64_t call_id)
{
    overview_add(overview,
                 (struct overview_row){item, cell_integer(time_ns),
                                       time_ns > overview->wall_ns
                                           ? cell_null()
                                           : cell_ratio(time_ns, overview->wall_ns, 100),
                                       cell_integer(count), detail, cell_integer(call_id)});
}

static void append_counted(struct buffer *text, const char *before, uint64_t count,
                           const char *noun)
{
    if (count)
        buffer_format(text, "%s%s %s%s", before, units_count((int64_t)count).text, noun,
                      count > 1 ? "s" : "");
}

void overview_add_run(struct overview *overview)
{
    struct model *model = overview->model;
    const struct run *run = model_run(model);
    if (run_fact(run, "command"))
        overview_add(overview, (struct overview_row){run_fact(run, "command")});
    AUTO(buffer_free) struct buffer text = {0};
    if (overview->wall_ns < run->duration_ns)
        buffer_format(&text, "%s of ", units_duration(overview->wall_ns).text);
    buffer_append_text(&text, units_duration(run->duration_ns).text);
    if (run_fact(run, "exit_signal"))
        buffer_format(&text, ", ended by a signal (%s)", run_fact(run, "exit_signal"));
    else if (run_fact(run, "exit_status"))
        buffer_format(&text, ", exit status %s", run_fact(run, "exit_status"));
    const struct commands *commands = model_commands(model);
    append_counted(&text, ", ", capture_row_count(model->capture, &calls_table), "call");
    append_counted(&text, ", ", commands->all.count, "command");
    const char *device = NULL;
    bool has_others = false;
    FOR_EACH (operation, &commands->operations) {
        device = device ?: object_name((*operation)->device);
        has_others |= device != (object_name((*operation)->device) ?: device);
    }
    if (device)
        buffer_format(&text, " on %s%s", device, has_others ? " and more" : "");
    overview_add(overview, (struct overview_row){text.data});
}

static bool fill_overview(struct model *model, const struct filter *filter, struct table *table,
                          UNUSED struct error *error)
{
    struct span range = run_range(model_run(model), filter);
    for (size_t index = 0; index < LENGTH(sections); index++)
        sections[index].add(&(struct overview){model, filter, range.end_ns - range.start_ns,
                                               sections[index].title, table});
    return true;
}

const struct view overview_view = {
    .name = "overview",
    .summary = "Where the time went, on one screen",
    .columns = overview_columns,
    .column_count = LENGTH(overview_columns),
    .gap_subject = "*",
    .fill = fill_overview,
    .add_notes = commands_add_notes,
    .layout = LAYOUT_OVERVIEW,
};
