#include "model/command_groups.h"
#include "table/units.h"
#include "views/overview.h"

static const struct column transfer_columns[] = {
    {"kind", COLUMN_TEXT, "read (to the host), write (to the device), copy, fill, map..."},
    {"name", COLUMN_TEXT, "API function"},
    {"transfers", COLUMN_COUNT, "Times it was enqueued"},
    {"bytes", COLUMN_BYTES, "Data moved, summed"},
    {"total_ns", COLUMN_DURATION, "Time on the device, summed"},
    {"bandwidth_bytes_per_second", COLUMN_BANDWIDTH,
     "Bytes over time; NULL for a map, which may copy nothing"},
    {"mean_bytes", COLUMN_BYTES, "Mean size"},
    {"median_ns", COLUMN_DURATION, "Median time"},
    {"max_ns", COLUMN_DURATION, "The longest", true},
    {"device", COLUMN_TEXT, "The device's name", true},
    {"command_id", COLUMN_INTEGER, "The longest transfer", true},
};

static bool fill_transfers(struct model *model, const struct filter *filter, struct table *table,
                           UNUSED struct error *error)
{
    AUTO(array_free) command_groups groups = command_groups_find(model, filter, group_by_transfer);
    FOR_EACH (group, &groups) {
        const struct operation *operation = group->first->operation;
        TABLE_ADD(table, cell_text(command_kind_name(operation->kind)), cell_text(operation->name),
                  cell_integer(group->count), cell_integer(group->bytes),
                  cell_integer(group->total_ns), group_bandwidth(group),
                  cell_mean(group->bytes, group->count), cell_integer(group->median_ns),
                  group->longest ? cell_integer(command_duration_ns(group->longest)) : cell_null(),
                  cell_text(object_name(operation->device)),
                  cell_integer((group->longest ?: group->first)->id));
    }
    return true;
}

const struct view transfers_view = {
    .name = "transfers",
    .summary = "Data moved, with its bandwidth",
    .columns = transfer_columns,
    .column_count = LENGTH(transfer_columns),
    .gap_subject = "opencl",
    .fill = fill_transfers,
    .add_notes = commands_add_notes,
};

static void group_by_transfer_kind(const struct operation *operation, struct buffer *key)
{
    if (kind_is_transfer(operation->kind))
        buffer_append_byte(key, (char)operation->kind);
}

void overview_add_transfers(struct overview *overview)
{
    AUTO(array_free)
    command_groups groups =
        command_groups_find(overview->model, overview->filter, group_by_transfer_kind);
    for (size_t index = 0; index < groups.count && index < 2; index++) {
        const struct command_group *group = &groups.items[index];
        struct cell bandwidth = group_bandwidth(group);
        AUTO(buffer_free) struct buffer item = {0};
        buffer_append_text(&item, command_kind_name(group->first->operation->kind));
        if (group->bytes != NULL_INTEGER)
            buffer_format(&item, " %s", units_bytes(group->bytes).text);
        overview_add_timed(overview, item.data, group->total_ns, group->count,
                           bandwidth.kind == CELL_NULL ? NULL
                                                       : units_bandwidth(bandwidth.real).text,
                           (group->longest ?: group->first)->call_id);
    }
}
