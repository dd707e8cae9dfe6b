#include "model/critical_path.h"

#include "base/sort.h"
#include "model/commands.h"
#include "views/overview.h"

static const struct column path_columns[] = {
    {"part", COLUMN_TEXT, "What held the run up"},
    {"time_ns", COLUMN_DURATION, "For how long; the parts add up to the run"},
    {"share_percent", COLUMN_PERCENT, "Of the run"},
    {"source", COLUMN_TEXT, "measured, estimated or unavailable", true},
    {"meaning", COLUMN_TEXT, "Which moments go to this part"},
};

static void order_parts(const struct critical_path *path, struct keyed order[PATH_PART_COUNT])
{
    for (int part = 0; part < PATH_PART_COUNT; part++)
        order[part] = (struct keyed){-path->part_ns[part], part};
    sort_keyed(order, PATH_PART_COUNT);
}

static bool fill_path(struct model *model, const struct filter *filter, struct table *table,
                      UNUSED struct error *error)
{
    if (!capture_row_count(model->capture, &calls_table)) {
        table_note(table,
                   "the capture has no OpenCL call to split the run by; see the functions view");
        return true;
    }
    struct critical_path path = critical_path_find(model, filter);
    if (model->merge)
        table_note(table, "each part is the mean over the captures");
    const struct commands *commands = model_commands(model);
    bool lacks_times = commands->all.count && !commands->clocks.count;
    struct keyed order[PATH_PART_COUNT];
    order_parts(&path, order);
    for (size_t index = 0; index < PATH_PART_COUNT; index++) {
        int64_t part = order[index].value;
        int64_t time_ns = path.part_ns[part];
        if (!time_ns && (part == PATH_PAUSED || part == PATH_NOT_KEPT || part == PATH_LOST ||
                         part == PATH_UNTIMED || part == PATH_ABSENT))
            continue;
        const char *source =
            path.estimated_overhead_ns && (part == PATH_OVERHEAD || part == PATH_HOST) ? "estimated"
                                                                                       : "measured";
        if (lacks_times && !time_ns &&
            (part == PATH_KERNEL || part == PATH_TRANSFER || part == PATH_LAUNCH)) {
            time_ns = NULL_INTEGER;
            source = "unavailable";
        }
        TABLE_ADD(table, cell_text(path_part_names[part].name), cell_integer(time_ns),
                  cell_ratio(time_ns, path.wall_ns, 100), cell_text(source),
                  cell_text(path_part_names[part].meaning));
    }
    return true;
}

const struct view critical_path_view = {
    .name = "critical-path",
    .table_name = "critical_path",
    .summary = "Wall time split by what held the run up",
    .columns = path_columns,
    .column_count = LENGTH(path_columns),
    .gap_subject = "opencl",
    .fill = fill_path,
    .add_notes = commands_add_notes,
};

void overview_add_critical_path(struct overview *overview)
{
    if (!capture_row_count(overview->model->capture, &calls_table))
        return;
    struct critical_path path = critical_path_find(overview->model, overview->filter);
    struct keyed order[PATH_PART_COUNT];
    order_parts(&path, order);
    for (size_t index = 0; index < PATH_PART_COUNT; index++) {
        int64_t time_ns = -order[index].key;
        if (time_ns > path.wall_ns / 200)
            overview_add_timed(overview, path_part_names[order[index].value].name, time_ns,
                               NULL_INTEGER, NULL, NULL_INTEGER);
    }
}
