// Hardware counters in columns: a row for each kernel, or for each dispatch.
#include "views/counters.h"

#include "model/counted_kernels.h"

#include <math.h>

// clang-format off
#define COUNT_COLUMNS \
    {"verdict", COLUMN_TEXT, "memory-bound, compute-bound, latency-bound or too small"}, \
    {"dram_read_bytes", COLUMN_BYTES, "Read from the GPU's memory in one dispatch"}, \
    {"dram_write_bytes", COLUMN_BYTES, "Written to it"}, \
    {"dram_peak_percent", COLUMN_PERCENT, "Memory bandwidth, of the peak"}, \
    {"ipc", COLUMN_REAL, "Warp instructions in a busy multiprocessor's cycle; 4 at most"}, \
    {"occupancy_percent", COLUMN_PERCENT, "Resident warps, of what busy multiprocessors can hold"}, \
    {"source", COLUMN_TEXT, "measured, estimated or unavailable"}, \
    {"dram_bytes_per_second", COLUMN_BANDWIDTH, "Read and written", true}, \
    {"sm_activity_percent", COLUMN_PERCENT, "Multiprocessors that had work", true}, \
    {"l1_peak_percent", COLUMN_PERCENT, "Use of L1 and local memory, of the peak", true}, \
    {"fp64_peak_percent", COLUMN_PERCENT, "Use of double precision, of the peak", true}, \
    {"instructions", COLUMN_COUNT, "Each executed by a warp of 32 work-items", true}, \
    {"l2_bytes", COLUMN_BYTES, "Read and written in the L2 cache", true}, \
    {"bank_conflicts", COLUMN_COUNT, "Extra cycles of local memory", true}, \
    {"pcie_read_bytes", COLUMN_BYTES, "Received by the GPU meanwhile", true}, \
    {"pcie_write_bytes", COLUMN_BYTES, "Sent by it, the samples included", true}, \
    {"evidence", COLUMN_TEXT, "What the verdict rests on", true}, \
    {"reason", COLUMN_TEXT, "Why the counts are not measured, and the remedy", true}
// clang-format on

#define LEADING_COLUMN_COUNT 4

static const struct column kernel_columns[] = {
    {"name", COLUMN_TEXT, "Kernel function"},
    {"dispatches", COLUMN_COUNT, "Times it was enqueued"},
    {"counted", COLUMN_COUNT, "The dispatches whose mean the other columns are", true},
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

static struct cell whole(double value)
{
    return cell_real(round(value));
}

static bool add_row(struct model *model, struct table *table,
                    const struct cell lead[static LEADING_COLUMN_COUNT], struct counts counts,
                    enum count_doubt doubt)
{
    struct verdict verdict = counts_verdict(counts);
    const struct counted_dispatches *dispatches = model_counted_dispatches(model);
    const char *reason = counted_reason(dispatches, doubt);
    if (reason && !dispatches->refusal) // that one is a gap, and noted as such
        table_note(table, "%s: %s", count_doubt_source(doubt), reason);
    return TABLE_ADD(
        table, lead[0], lead[1], lead[2], lead[3], cell_text(verdict.name),
        whole(counts_value(counts, KNOWN_DRAM_READ)), whole(counts_value(counts, KNOWN_DRAM_WRITE)),
        cell_real(counts_figure(counts, FIGURE_DRAM_PERCENT)),
        cell_real(counts_figure(counts, FIGURE_IPC)),
        cell_real(counts_figure(counts, FIGURE_OCCUPANCY_PERCENT)),
        cell_text(count_doubt_source(doubt)), whole(counts_figure(counts, FIGURE_DRAM_BANDWIDTH)),
        cell_real(counts_figure(counts, FIGURE_ACTIVITY_PERCENT)),
        cell_real(counts_figure(counts, FIGURE_L1_PERCENT)),
        cell_real(counts_figure(counts, FIGURE_FP64_PERCENT)),
        whole(counts_value(counts, KNOWN_INSTRUCTIONS)),
        whole(counts_value(counts, KNOWN_L2_BYTES)),
        whole(counts_value(counts, KNOWN_BANK_CONFLICTS)),
        whole(counts_value(counts, KNOWN_PCIE_READ)), whole(counts_value(counts, KNOWN_PCIE_WRITE)),
        cell_text(verdict.name ? verdict.evidence : NULL), cell_text(reason));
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
    if (!dispatches->were_asked_for)
        table_note(table, "no counters were recorded; record with --counters");
}

static bool fill_kernels(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    AUTO(counted_kernels_free) struct counted_kernels kernels = counted_kernels_make(model, filter);
    FOR_EACH (kernel, &kernels.all) {
        const struct cell lead[] = {
            cell_text(kernel->first->command->operation->name),
            cell_integer(kernel->dispatch_count),
            cell_integer(kernel->counted_count),
            whole(kernel->mean.duration_ns),
        };
        if (!add_row(model, table, lead, kernel->mean, kernel->doubt))
            break;
    }
    return true;
}

static bool fill_dispatches(struct model *model, const struct filter *filter, struct table *table,
                            UNUSED struct error *error)
{
    FOR_EACH (dispatch, &model_counted_dispatches(model)->all) {
        const struct device_command *command = dispatch->command;
        const struct cell lead[] = {cell_integer(command->id), cell_text(command->operation->name),
                                    cell_integer(command->start_ns),
                                    cell_integer(command_duration_ns(command))};
        if (command_matches(command, filter) &&
            !add_row(model, table, lead, dispatch_counts(dispatch), dispatch->doubt))
            break;
    }
    return true;
}

const struct view counters_view = {
    .name = "counters",
    .summary = "What limits each kernel, from the GPU's hardware counters",
    .columns = kernel_columns,
    .column_count = LENGTH(kernel_columns),
    .gap_subject = "counters",
    .fill = fill_kernels,
    .add_notes = counters_add_notes,
};

const struct view dispatch_counters_view = {
    .name = "dispatch-counters",
    .table_name = "dispatch_counters",
    .summary = "The same for each dispatch",
    .columns = dispatch_columns,
    .column_count = LENGTH(dispatch_columns),
    .gap_subject = "counters",
    .fill = fill_dispatches,
    .add_notes = counters_add_notes,
};
