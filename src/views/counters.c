// Hardware and modelled counters side by side: a row for each kernel, or for each dispatch.
#include "views/counters.h"

#include "inspection/replayed_kernels.h"
#include "model/counted_kernels.h"
#include "table/units.h"
#include "views/overview.h"

#include <math.h>

// clang-format off
#define COUNT_COLUMNS \
    {"verdict", COLUMN_TEXT, "memory-bound, compute-bound, latency-bound or too small", false, true}, \
    {"dram_read_bytes", COLUMN_BYTES, "Read from the GPU's memory in one dispatch", false, true}, \
    {"dram_write_bytes", COLUMN_BYTES, "Written to it", false, true}, \
    {"dram_peak_percent", COLUMN_PERCENT, "Memory bandwidth, of the peak", false, true}, \
    {"ipc", COLUMN_REAL, "Warp instructions in a busy multiprocessor's cycle; 4 at most", false, true}, \
    {"occupancy_percent", COLUMN_PERCENT, "Resident warps, of what busy multiprocessors can hold", false, true}, \
    {"source", COLUMN_TEXT, "Of the hardware's counts, or else of the replay's: measured, modelled, estimated or unavailable"}, \
    {"flops", COLUMN_COUNT, "Modelled: floating-point operations; a multiply-add is two", false, true}, \
    {"global_read_bytes", COLUMN_BYTES, "Modelled: what work-items read from global memory", false, true}, \
    {"global_write_bytes", COLUMN_BYTES, "Modelled: what they write there", false, true}, \
    {"coalescing_percent", COLUMN_PERCENT, "Modelled: of the sectors that waves move, the bytes that they use", false, true}, \
    {"bank_conflict_percent", COLUMN_PERCENT, "Modelled: passes over local memory that conflicts add", false, true}, \
    {"lane_utilization_percent", COLUMN_PERCENT, "Modelled: lanes that take part in an instruction", false, true}, \
    {"dram_bytes_per_second", COLUMN_BANDWIDTH, "Read and written", true, true}, \
    {"sm_activity_percent", COLUMN_PERCENT, "Multiprocessors that had work", true, true}, \
    {"l1_peak_percent", COLUMN_PERCENT, "Use of L1 and local memory, of the peak", true, true}, \
    {"fp64_peak_percent", COLUMN_PERCENT, "Use of double precision, of the peak", true, true}, \
    {"instructions", COLUMN_COUNT, "Each executed by a warp of 32 work-items", true, true}, \
    {"l2_bytes", COLUMN_BYTES, "Read and written in the L2 cache", true, true}, \
    {"bank_conflicts", COLUMN_COUNT, "Extra cycles of local memory", true, true}, \
    {"pcie_read_bytes", COLUMN_BYTES, "Received by the GPU meanwhile", true, true}, \
    {"pcie_write_bytes", COLUMN_BYTES, "Sent by it, the samples included", true, true}, \
    {"evidence", COLUMN_TEXT, "What the verdict rests on", true, true}, \
    {"reason", COLUMN_TEXT, "Why the counts are not measured, and the remedy", true, true}, \
    {"work_items", COLUMN_COUNT, "Modelled: in one dispatch", true, true}, \
    {"waves", COLUMN_COUNT, "Modelled: sets of work-items that run in step", true, true}, \
    {"divergent_branch_percent", COLUMN_PERCENT, "Modelled: branches at which a wave's lanes part", true, true}, \
    {"arithmetic_intensity", COLUMN_REAL, "Modelled: flops for each byte of global memory", true, true}, \
    {"atomics", COLUMN_COUNT, "Modelled: atomic operations", true, true}, \
    {"replayed", COLUMN_COUNT, "The dispatches that the modelled counts rest on", true, true}, \
    {"output", COLUMN_TEXT, "The replay's against the device's: exact, rounded or different", true, true}, \
    {"replay_source", COLUMN_TEXT, "Of the modelled counts: modelled, estimated or unavailable", true, true}, \
    {"replay_reason", COLUMN_TEXT, "Why they are in doubt or unavailable, and the remedy", true, true}
// clang-format on

#define LEADING_COLUMN_COUNT 4

static const struct column kernel_columns[] = {
    {"name", COLUMN_TEXT, "Kernel function"},
    {"dispatches", COLUMN_COUNT, "Times it was enqueued"},
    {"counted", COLUMN_COUNT, "The dispatches whose mean the hardware's counts are", true, true},
    {"mean_ns", COLUMN_DURATION, "Time on the device"},
    COUNT_COLUMNS,
};

static const struct column dispatch_columns[] = {
    {"command_id", COLUMN_INTEGER, "Its row in `commands`"},
    {"name", COLUMN_TEXT, "Kernel function"},
    {"start_ns", COLUMN_TIME, "When it began on the device", true},
    {"duration_ns", COLUMN_DURATION, "Time on the device"},
    COUNT_COLUMNS,
};

// Either may be absent: then it has no source.
struct hardware_side {
    struct counts counts;
    const char *source;
    const char *reason;
};

struct modelled_side {
    const struct tally *tally;
    const char *source;
    const char *reason;
    const char *output;
    int64_t replayed_count;
};

static struct cell whole(double value)
{
    return cell_real(round(value));
}

static struct hardware_side hardware_side_of(struct model *model, struct counts counts,
                                             enum count_doubt doubt)
{
    return (struct hardware_side){counts, count_doubt_source(doubt),
                                  counted_reason(model_counted_dispatches(model), doubt)};
}

static bool add_row(struct model *model, struct table *table,
                    const struct cell lead[static LEADING_COLUMN_COUNT],
                    struct hardware_side hardware, struct modelled_side modelled)
{
    struct counts counts = hardware.counts;
    struct verdict verdict = counts_verdict(counts);
    bool has_hardware = hardware.source && strcmp(hardware.source, "unavailable") != 0;
    bool shows_hardware = has_hardware || !modelled.source;
    // A refusal is a gap, and noted as such.
    if (hardware.reason && !model_counted_dispatches(model)->refusal &&
        (counts.device || !modelled.replayed_count))
        table_note(table, "%s: %s", hardware.source, hardware.reason);
    if (modelled.reason && !modelled.replayed_count && !has_hardware)
        table_note(table, "unavailable: %s", modelled.reason);
    struct tally unknown = tally_unknown();
    const double *values = (modelled.tally ?: &unknown)->values;
    return TABLE_ADD(
        table, lead[0], lead[1], lead[2], lead[3], cell_text(verdict.name),
        whole(counts_value(counts, KNOWN_DRAM_READ)), whole(counts_value(counts, KNOWN_DRAM_WRITE)),
        cell_real(counts_figure(counts, FIGURE_DRAM_PERCENT)),
        cell_real(counts_figure(counts, FIGURE_IPC)),
        cell_real(counts_figure(counts, FIGURE_OCCUPANCY_PERCENT)),
        cell_text(shows_hardware ? hardware.source : modelled.source), whole(values[COUNTER_FLOPS]),
        whole(values[COUNTER_GLOBAL_READ_BYTES]), whole(values[COUNTER_GLOBAL_WRITE_BYTES]),
        cell_real(values[METRIC_COALESCING]), cell_real(values[METRIC_BANK_CONFLICT_SHARE]),
        cell_real(values[METRIC_LANE_UTILIZATION]),
        whole(counts_figure(counts, FIGURE_DRAM_BANDWIDTH)),
        cell_real(counts_figure(counts, FIGURE_ACTIVITY_PERCENT)),
        cell_real(counts_figure(counts, FIGURE_L1_PERCENT)),
        cell_real(counts_figure(counts, FIGURE_FP64_PERCENT)),
        whole(counts_value(counts, KNOWN_INSTRUCTIONS)),
        whole(counts_value(counts, KNOWN_L2_BYTES)),
        whole(counts_value(counts, KNOWN_BANK_CONFLICTS)),
        whole(counts_value(counts, KNOWN_PCIE_READ)), whole(counts_value(counts, KNOWN_PCIE_WRITE)),
        cell_text(verdict.name ? verdict.evidence : NULL),
        cell_text(hardware.source ? hardware.reason : modelled.reason),
        whole(values[METRIC_WORK_ITEMS]), whole(values[METRIC_WAVES]),
        cell_real(values[METRIC_DIVERGENT_SHARE]), cell_real(values[METRIC_INTENSITY]),
        whole(values[COUNTER_ATOMICS]),
        modelled.source ? cell_integer(modelled.replayed_count) : cell_null(),
        cell_text(modelled.output), cell_text(modelled.source), cell_text(modelled.reason));
}

// Gives false where no modelled counters were asked for.
static bool note_none_chosen(struct model *model, struct table *table)
{
    bool were_asked_for = run_fact(model_run(model), "counters");
    if (were_asked_for)
        table_note(table, "no dispatch was replayed; see the kernels and gaps views");
    return were_asked_for;
}

void modelled_counters_add_notes(struct model *model, struct table *table)
{
    if (!model_replays(model)->counts.count && !note_none_chosen(model, table))
        table_note(table, "no modelled counters were recorded; record with --counters=modelled");
}

void counters_add_notes(struct model *model, struct table *table)
{
    const struct counted_dispatches *dispatches = model_counted_dispatches(model);
    FOR_EACH (device, &dispatches->samples->devices)
        if (device->pass_count > 1)
            table_note(table,
                       "these counters take %zu passes, which took turns: each is known for only "
                       "some dispatches",
                       device->pass_count);
    if (!dispatches->were_asked_for && !model_replays(model)->counts.count &&
        !note_none_chosen(model, table))
        table_note(table, "no counters were recorded; record with --counters");
}

static void group_by_name_and_device(const struct operation *operation, struct buffer *key)
{
    const void *words[] = {operation->name, object_name(operation->device)};
    if (kind_is_kernel(operation->kind))
        buffer_append(key, words, sizeof words);
}

static struct modelled_side side_of_kernel(const struct replayed_kernel *kernel)
{
    return (struct modelled_side){&kernel->mean, kernel->source, kernel->doubt, kernel->output,
                                  kernel->replayed_count};
}

static struct modelled_side find_kernel_side(const replayed_kernels *kernels,
                                             const struct operation *operation)
{
    FOR_EACH (kernel, kernels) {
        const struct operation *other = kernel->group.first->operation;
        if (other->name == operation->name &&
            object_name(other->device) == object_name(operation->device))
            return side_of_kernel(kernel);
    }
    return (struct modelled_side){0};
}

static bool fill_kernels(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    replays_add_notes(model, filter, table);
    AUTO(counted_kernels_free) struct counted_kernels kernels = counted_kernels_make(model, filter);
    AUTO(replayed_kernels_free)
    replayed_kernels replayed = replayed_kernels_find(model, filter, group_by_name_and_device);
    FOR_EACH (kernel, &kernels.all) {
        const struct operation *operation = kernel->first->command->operation;
        const struct cell lead[] = {
            cell_text(operation->name),
            cell_integer(kernel->dispatch_count),
            cell_integer(kernel->counted_count),
            whole(kernel->mean.duration_ns),
        };
        if (!add_row(model, table, lead, hardware_side_of(model, kernel->mean, kernel->doubt),
                     find_kernel_side(&replayed, operation)))
            break;
    }
    if (kernels.all.count)
        return true;
    FOR_EACH (kernel, &replayed) {
        const struct command_group *group = &kernel->group;
        const struct cell lead[] = {cell_text(group->first->operation->name),
                                    cell_integer(group->count), cell_null(),
                                    cell_mean(group->total_ns, group->timed_count)};
        if (!add_row(model, table, lead, (struct hardware_side){0}, side_of_kernel(kernel)))
            break;
    }
    return true;
}

static bool add_dispatch(struct model *model, const struct filter *filter, struct table *table,
                         const struct device_command *command, struct hardware_side hardware,
                         const struct stored_replay *replay)
{
    const struct cell lead[] = {cell_integer(command->id), cell_text(command->operation->name),
                                cell_integer(command->start_ns),
                                cell_integer(command_duration_ns(command))};
    struct modelled_side modelled = {0};
    if (replay)
        modelled = (struct modelled_side){&replay->tally, stored_replay_source(replay),
                                          replay->doubt, replay->output, !replay->refusal};
    return !command_matches(command, filter) || add_row(model, table, lead, hardware, modelled);
}

// Both lists are in the order of the commands. The hardware's has all dispatches, or none.
static bool fill_dispatches(struct model *model, const struct filter *filter, struct table *table,
                            UNUSED struct error *error)
{
    const struct stored_replays *replays = model_replays(model);
    replays_add_notes(model, filter, table);
    size_t next = 0;
    FOR_EACH (dispatch, &model_counted_dispatches(model)->all) {
        const struct stored_replay *replay = NULL;
        while (next < replays->counts.count &&
               replays->counts.items[next]->command == dispatch->command)
            replay = replays->counts.items[next++];
        if (!add_dispatch(model, filter, table, dispatch->command,
                          hardware_side_of(model, dispatch_counts(dispatch), dispatch->doubt),
                          replay))
            return true;
    }
    for (; next < replays->counts.count; next++) {
        const struct stored_replay *replay = replays->counts.items[next];
        if (!add_dispatch(model, filter, table, replay->command, (struct hardware_side){0}, replay))
            break;
    }
    return true;
}

void overview_add_counters(struct overview *overview)
{
    AUTO(replayed_kernels_free)
    replayed_kernels kernels =
        replayed_kernels_find(overview->model, overview->filter, group_by_name_and_device);
    size_t shown_count = 0;
    FOR_EACH (kernel, &kernels) {
        if (!kernel->replayed_count || shown_count++ >= OVERVIEW_ROWS_PER_SECTION)
            continue;
        const double *values = kernel->mean.values;
        AUTO_FREE char *detail =
            memory_format("%s flops, %s read, %s written; %s",
                          units_of_cell(COLUMN_COUNT, whole(values[COUNTER_FLOPS])).text,
                          units_bytes(values[COUNTER_GLOBAL_READ_BYTES]).text,
                          units_bytes(values[COUNTER_GLOBAL_WRITE_BYTES]).text, kernel->source);
        overview_add(overview, (struct overview_row){kernel->replay->kernel, .detail = detail});
    }
    if (shown_count)
        overview_add(overview,
                     (struct overview_row){
                         "by line",
                         .detail = "`hetscope report kernel-lines`, or Kernel source in the page"});
}

const struct view counters_view = {
    .name = "counters",
    .summary = "What each kernel does and what limits it, from hardware and modelled counters",
    .columns = kernel_columns,
    .column_count = LENGTH(kernel_columns),
    .gap_subject = "counters",
    .fill = fill_kernels,
    .add_notes = counters_add_notes,
};

const struct view dispatch_counters_view = {
    .name = "dispatch-counters",
    .table_name = "dispatch_counters",
    .summary = "The same for each dispatch that was counted",
    .columns = dispatch_columns,
    .column_count = LENGTH(dispatch_columns),
    .gap_subject = "counters",
    .fill = fill_dispatches,
    .add_notes = counters_add_notes,
};
