#include "analysis/recorded.h"
#include "model/command_groups.h"
#include "table/units.h"
#include "views/overview.h"

static const struct column kernel_columns[] = {
    {"name", COLUMN_TEXT, "Kernel function"},
    {"variant", COLUMN_INTEGER, "Tells apart one name's sources, build options and devices", true},
    {"global_size", COLUMN_TEXT, "Work-items"},
    {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose"},
    {"dispatches", COLUMN_COUNT, "Times it was enqueued"},
    {"total_ns", COLUMN_DURATION, "Time on the device, summed"},
    {"share_percent", COLUMN_PERCENT, "Of the time of all the kernels shown", true},
    {"mean_ns", COLUMN_DURATION, "Mean of the dispatches that have times"},
    {"median_ns", COLUMN_DURATION, "Their median"},
    {"p99_ns", COLUMN_DURATION, "99 in 100 took no longer"},
    {"min_ns", COLUMN_DURATION, "The shortest", true},
    {"max_ns", COLUMN_DURATION, "The longest", true},
    {"timed", COLUMN_COUNT, "Dispatches that have times", true},
    {"device", COLUMN_TEXT, "The device's name", true},
    {"options", COLUMN_TEXT, "Its program's build options", true},
    {"program", COLUMN_TEXT, "The program of its first dispatch", true},
    {"command_id", COLUMN_INTEGER, "The longest dispatch", true},
    {"occupancy_percent", COLUMN_PERCENT,
     "Waves that fit a compute unit at once, of the most that could"},
    {"limited_by", COLUMN_TEXT, "What keeps more from fitting", true},
    {"vgprs", COLUMN_COUNT, "Registers of each work-item, by the driver's account", true},
    {"occupancy_source", COLUMN_TEXT,
     "measured (from the driver's figures), estimated or unavailable", true},
    {"occupancy_reason", COLUMN_TEXT, "Why it is not measured", true},
    {"slowed", COLUMN_COUNT, "Timed dispatches that had a snapshot; only the total counts them",
     true},
};

// Numbers the variants of each name from 1, in the order that they are asked about.
struct variants {
    struct intern_set keys;
    ARRAY(int64_t) numbers; // by key
    struct map counts;      // by the name's address
};

static void free_variants(struct variants *variants)
{
    intern_free(&variants->keys);
    array_free(&variants->numbers);
    map_free(&variants->counts);
}

static int64_t variant_of(struct variants *variants, const struct operation *operation)
{
    AUTO(buffer_free) struct buffer key = {0};
    group_by_kernel(operation, &key);
    size_t number = intern_bytes(&variants->keys, key.data, key.size);
    if (number == variants->numbers.count)
        array_push(&variants->numbers,
                   ++*map_insert(&variants->counts, (uintptr_t)operation->name));
    return variants->numbers.items[number];
}

static bool fill_kernels(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    AUTO(array_free)
    command_groups groups = command_groups_find(model, filter, group_by_kernel_and_shape);
    AUTO(free_variants) struct variants variants = {0};
    int64_t whole_ns = 0;
    FOR_EACH (group, &groups)
        amount_add(&whole_ns, group->total_ns);
    FOR_EACH (group, &groups) {
        const struct operation *operation = group->first->operation;
        const struct device_command *longest = group->longest;
        int64_t variant = variant_of(&variants, operation);
        if (variant > 1)
            table_note(table,
                       "rows with one name differ in source, build options or device; see --wide");
        if (group->slowed_count)
            table_note(table, group->slowed_count < group->timed_count
                                  ? "dispatches that had a snapshot count in the total alone"
                                  : "where every dispatch had a snapshot, its times are shown, and "
                                    "may differ from those of a plain run");
        struct recorded_occupancy fit = recorded_occupancy_of(operation);
        if (fit.reason && fit.occupancy.limited_by)
            table_note(table, "%s: %s", fit.source, fit.reason);
        if (!TABLE_ADD(
                table, cell_text(operation->name), cell_integer(variant),
                cell_text(operation->shape.global_text), cell_text(operation->shape.local_text),
                cell_integer(group->count), cell_integer(group->total_ns),
                cell_ratio(group->total_ns, whole_ns, 100),
                cell_mean(group->typical_ns, group->typical_count), cell_integer(group->median_ns),
                cell_integer(group->p99_ns), cell_integer(group->shortest_ns),
                longest ? cell_integer(command_duration_ns(longest)) : cell_null(),
                cell_integer(group->timed_count), cell_text(object_name(operation->device)),
                cell_text(operation->build ? operation->build->options : NULL),
                cell_text(operation->kernel ? object_label(operation->kernel->parent) : NULL),
                cell_integer((longest ?: group->first)->id), cell_real(fit.occupancy.percent),
                cell_text(fit.occupancy.limited_by), cell_integer(fit.vgprs), cell_text(fit.source),
                cell_text(fit.reason), cell_integer(group->slowed_count)))
            break;
    }
    return true;
}

const struct view kernels_view = {
    .name = "kernels",
    .summary = "Device time by kernel and launch shape",
    .columns = kernel_columns,
    .column_count = LENGTH(kernel_columns),
    .gap_subject = "opencl",
    .fill = fill_kernels,
    .add_notes = commands_add_notes,
};

void overview_add_kernels(struct overview *overview)
{
    AUTO(array_free)
    command_groups groups =
        command_groups_find(overview->model, overview->filter, group_by_kernel_name);
    for (size_t index = 0; index < groups.count && index < OVERVIEW_ROWS_PER_SECTION; index++) {
        const struct command_group *group = &groups.items[index];
        AUTO_FREE char *detail =
            group->timed_count > 1
                ? memory_format("median %s", units_duration(group->median_ns).text)
                : NULL;
        overview_add_timed(overview, group->first->operation->name, group->total_ns, group->count,
                           detail, (group->longest ?: group->first)->call_id);
    }
}
