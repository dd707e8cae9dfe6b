#include "model/commands.h"
#include "views/view.h"

static const struct column wait_columns[] = {
    {"command_id", COLUMN_INTEGER, "The command that has the wait list"},
    {"event", COLUMN_INTEGER, "The number of an event in that list"},
    {"awaited_command_id", COLUMN_INTEGER, "That event's command; NULL for a user event"},
};

static uint64_t open_waits(void *cursor, struct model *model)
{
    const wait_list *waits = model_waits(model);
    *(const struct wait **)cursor = waits->items;
    return waits->count;
}

static struct cell wait_cell(void *cursor, uint64_t row, size_t column)
{
    const struct wait *wait = *(const struct wait **)cursor + row;
    int64_t values[] = {wait->command->id, wait->event > 0 ? wait->event : NULL_INTEGER,
                        wait->awaited ? wait->awaited->id : NULL_INTEGER};
    return cell_integer(values[column]);
}

static bool wait_matches(void *cursor, uint64_t row, const struct filter *filter)
{
    return command_matches((*(const struct wait **)cursor)[row].command, filter);
}

const struct view wait_lists_view = {
    .name = "wait-lists",
    .table_name = "wait_lists",
    .summary = "Which command waits for which",
    .columns = wait_columns,
    .column_count = LENGTH(wait_columns),
    .gap_subject = "opencl",
    .rows = &(const struct row_reader){sizeof(struct wait *), open_waits, NULL, wait_cell,
                                       wait_matches},
};
