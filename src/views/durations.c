#include "views/view.h"

#include "model/commands.h"

#include <math.h>

#define BIN_COUNT 48

static const struct column columns[] = {
    {"from_ns", COLUMN_DURATION, "The shortest time on the device that the bin holds"},
    {"to_ns", COLUMN_DURATION, "The longest; bins widen by a constant factor"},
    {"dispatches", COLUMN_COUNT, "Kernel dispatches that took this long"},
    {"command_id", COLUMN_INTEGER, "The first of them", true},
};

struct bin {
    int64_t from_ns;
    int64_t count;
    int64_t command_id;
};

typedef ARRAY(struct bin) bin_list;

static bool is_counted(const struct device_command *command, const struct filter *filter)
{
    return command_is_kernel(command) && command_is_timed_work(command) &&
           command_matches(command, filter);
}

// Whole nanoseconds, so a narrow spread gets fewer bins.
static bin_list make_bins(int64_t shortest_ns, int64_t longest_ns)
{
    bin_list bins = {0};
    double ratio = (double)(longest_ns + 2) / (double)(shortest_ns + 1);
    array_push(&bins, (struct bin){shortest_ns, 0, NULL_INTEGER});
    for (int index = 1; index < BIN_COUNT; index++) {
        int64_t from_ns =
            (int64_t)((double)(shortest_ns + 1) * pow(ratio, (double)index / BIN_COUNT)) - 1;
        if (from_ns > bins.items[bins.count - 1].from_ns && from_ns <= longest_ns)
            array_push(&bins, (struct bin){from_ns, 0, NULL_INTEGER});
    }
    return bins;
}

static bool fill_durations(struct model *model, const struct filter *filter, struct table *table,
                           UNUSED struct error *error)
{
    AUTO(array_free) ARRAY(const struct device_command *) counted = {0};
    int64_t shortest_ns = INT64_MAX;
    int64_t longest_ns = 0;
    bool has_unslowed = false;
    FOR_EACH (command, &model_commands(model)->all)
        has_unslowed = has_unslowed || (!command->is_slowed && is_counted(command, filter));
    FOR_EACH (command, &model_commands(model)->all) {
        if (!is_counted(command, filter) || (command->is_slowed && has_unslowed))
            continue;
        array_push(&counted, command);
        shortest_ns = LESSER(shortest_ns, command_duration_ns(command));
        longest_ns = GREATER(longest_ns, command_duration_ns(command));
    }
    if (!counted.count)
        return true;
    AUTO(array_free) bin_list bins = make_bins(shortest_ns, longest_ns);
    struct bin *last = &bins.items[bins.count - 1];
    FOR_EACH (command, &counted) {
        struct bin *bin = bins.items;
        while (bin < last && bin[1].from_ns <= command_duration_ns(*command))
            bin++;
        if (!bin->count++)
            bin->command_id = (*command)->id;
    }
    FOR_EACH (bin, &bins)
        TABLE_ADD(table, cell_integer(bin->from_ns),
                  cell_integer(bin < last ? bin[1].from_ns - 1 : longest_ns),
                  cell_integer(bin->count), cell_integer(bin->command_id));
    return true;
}

const struct view durations_view = {
    .name = "durations",
    .summary = "A histogram of kernels' times on the device; the name chooses the kernel",
    .columns = columns,
    .column_count = LENGTH(columns),
    .gap_subject = "opencl",
    .fill = fill_durations,
    .add_notes = commands_add_notes,
};
