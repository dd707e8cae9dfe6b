#include "model/command_groups.h"
#include "views/view.h"

#define TOP_COUNT 10

static const struct column top_columns[] = {
    {"command_id", COLUMN_INTEGER, "The command"},
    {"kind", COLUMN_TEXT, "kernel, read, write..."},
    {"name", COLUMN_TEXT, "The kernel, or else the API function"},
    {"duration_ns", COLUMN_DURATION, "Time on the device"},
    {"start_ns", COLUMN_TIME, "When the device began"},
    {"global_size", COLUMN_TEXT, "Work-items"},
    {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose", true},
    {"bytes", COLUMN_BYTES, "Data moved"},
    {"bandwidth_bytes_per_second", COLUMN_BANDWIDTH, "Bytes over time"},
    {"queue_id", COLUMN_INTEGER, "Its queue", true},
    {"call_id", COLUMN_INTEGER, "The call that enqueued it", true},
};

static void add_longest(struct model *model, const struct filter *filter, struct table *table,
                        bool (*is_wanted)(const struct device_command *command))
{
    const struct device_command *longest[TOP_COUNT + 1];
    size_t count = 0;
    FOR_EACH (command, &model_commands(model)->all) {
        if (!command_is_timed_work(command) || !is_wanted(command) ||
            !command_matches(command, filter))
            continue;
        size_t place = count;
        for (; place && command_duration_ns(longest[place - 1]) < command_duration_ns(command);
             place--)
            longest[place] = longest[place - 1];
        longest[place] = command;
        count += count < TOP_COUNT;
    }
    for (size_t index = 0; index < count; index++) {
        const struct device_command *command = longest[index];
        const struct operation *operation = command->operation;
        int64_t duration_ns = command_duration_ns(command);
        TABLE_ADD(table, cell_integer(command->id), cell_text(command_kind_name(operation->kind)),
                  cell_text(operation->name), cell_integer(duration_ns),
                  cell_integer(command->start_ns), cell_text(operation->shape.global_text),
                  cell_text(operation->shape.local_text), cell_integer(command->bytes),
                  transfer_bandwidth(operation->kind, command->bytes, duration_ns),
                  cell_integer(operation->queue->id), cell_integer(command->call_id));
    }
}

static bool fill_top(struct model *model, const struct filter *filter, struct table *table,
                     UNUSED struct error *error)
{
    add_longest(model, filter, table, command_is_kernel);
    add_longest(model, filter, table, command_is_transfer);
    return true;
}

const struct view top_view = {
    .name = "top",
    .summary = "The ten longest kernels, then the ten longest transfers",
    .columns = top_columns,
    .column_count = LENGTH(top_columns),
    .gap_subject = "opencl",
    .fill = fill_top,
    .add_notes = commands_add_notes,
};
