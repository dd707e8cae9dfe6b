// Each kernel's speed against the most that its device could do at its arithmetic intensity.
#include "inspection/ceilings.h"
#include "inspection/replayed_kernels.h"
#include "model/counted_kernels.h"
#include "views/counters.h"

#include <math.h>

// A ceiling is itself measured, so a kernel may come out a little above it.
#define ABOVE_THE_ROOF_PERCENT 110

static const struct column roofline_columns[] = {
    {"name", COLUMN_TEXT, "Kernel function"},
    {"global_size", COLUMN_TEXT, "Work-items"},
    {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose", true},
    {"dispatches", COLUMN_COUNT, "Times it was enqueued", true},
    {"total_ns", COLUMN_DURATION, "Time on the device, summed", true},
    {"time_ns", COLUMN_DURATION, "Of one dispatch, measured on the device"},
    {"flops", COLUMN_COUNT, "Of one dispatch; a multiply-add is two", true},
    {"traffic_bytes", COLUMN_BYTES, "Of global memory, read and written", true},
    {"traffic", COLUMN_TEXT, "measured at the GPU's memory, or modelled as the source asks", true},
    {"arithmetic_intensity", COLUMN_REAL, "Flops for each byte of that traffic"},
    {"gflops", COLUMN_REAL, "Billions of flops a second"},
    {"traffic_bytes_per_second", COLUMN_BANDWIDTH, "The traffic over the time"},
    {"roof", COLUMN_TEXT,
     "The ceiling above it: memory or compute; or cache, where it is faster "
     "than memory allows"},
    {"roof_percent", COLUMN_PERCENT, "How near it comes to that ceiling"},
    {"precision", COLUMN_TEXT, "In which most of its arithmetic is", true},
    {"peak_gflops", COLUMN_REAL, "The device's ceiling in that precision", true},
    {"peak_bytes_per_second", COLUMN_BANDWIDTH, "Its ceiling for global memory", true},
    {"device", COLUMN_TEXT, "The device's name", true},
    {"source", COLUMN_TEXT, "Of the counts: modelled, estimated or unavailable"},
    {"reason", COLUMN_TEXT, "Why they are in doubt or unavailable, and the remedy", true},
};

static const struct precision {
    const char *name;
    enum replay_counter counter;
    enum ceiling ceiling;
} precisions[] = {
    {"float", COUNTER_FLOAT_OPERATIONS, CEILING_FLOAT},
    {"double", COUNTER_DOUBLE_OPERATIONS, CEILING_DOUBLE},
    {"half", COUNTER_HALF_OPERATIONS, CEILING_HALF},
};

// The one that needs the most time at its ceiling; without ceilings, the commonest.
static const struct precision *main_precision(const double *counts, const struct ceilings *ceilings)
{
    const struct precision *main = precisions;
    double most = 0;
    for (const struct precision *each = precisions; each < precisions + LENGTH(precisions);
         each++) {
        double peak = ceilings->values[each->ceiling];
        double need = counts[each->counter] / fmax(isnan(peak) ? *ceilings->values : peak, 1);
        if (need > most) {
            most = need;
            main = each;
        }
    }
    return main;
}

// Over the dispatches of one operation whose traffic the hardware counted.
struct traffic {
    double bytes;
    double count;
};

// By the operation's index. The caller frees it.
static struct traffic *sum_traffic(struct model *model)
{
    struct traffic *sums = memory_allocate(model_commands(model)->operations.count, sizeof *sums);
    FOR_EACH (dispatch, &model_counted_dispatches(model)->all) {
        if (dispatch->doubt != COUNTS_MEASURED)
            continue;
        double bytes = dispatch->values[KNOWN_DRAM_READ] + dispatch->values[KNOWN_DRAM_WRITE];
        struct traffic *sum = &sums[dispatch->command->operation->index];
        sum->bytes += isnan(bytes) ? 0 : bytes;
        sum->count += !isnan(bytes);
    }
    return sums;
}

static bool add_row(struct model *model, const struct replayed_kernel *kernel,
                    struct traffic traffic, struct table *table)
{
    const struct operation *operation = kernel->group.first->operation;
    const double *counts = kernel->mean.values;
    struct ceilings ceilings = ceilings_of_device(model, operation->device);
    const struct precision *precision = main_precision(counts, &ceilings);
    double peak_flops = ceilings.values[precision->ceiling];
    double peak_bandwidth = ceilings.values[CEILING_GLOBAL];
    double measured =
        kernel->replayed_count && traffic.bytes > 0 ? traffic.bytes / traffic.count : NAN;
    double bytes = isnan(measured)
                       ? counts[COUNTER_GLOBAL_READ_BYTES] + counts[COUNTER_GLOBAL_WRITE_BYTES]
                       : measured;
    double seconds = kernel->time_ns / 1e9;
    double flops = counts[COUNTER_FLOPS];
    double compute_percent = 100 * counts[precision->counter] / seconds / peak_flops;
    double memory_percent = 100 * bytes / seconds / peak_bandwidth;
    bool is_cached = memory_percent > ABOVE_THE_ROOF_PERCENT;
    const char *roof = isnan(compute_percent + memory_percent) ? NULL
                       : is_cached                             ? "cache"
                       : compute_percent > memory_percent      ? "compute"
                                                               : "memory";
    if (isnan(peak_bandwidth))
        table_note(table,
                   "the ceilings of %s are unavailable: they were never measured; run "
                   "`hetscope info --benchmark` once, and record again",
                   object_name(operation->device) ?: "the device");
    if (is_cached)
        table_note(table, "cache: it asks for more than global memory can give, so caches serve "
                          "it, and memory's ceiling does not bind it");
    if (kernel->replayed_count && isnan(seconds))
        table_note(table, "a kernel without device times has no speed; the gaps view says why");
    if (!kernel->replayed_count && kernel->replay)
        table_note(table, "%s has no modelled counters: %s", operation->name, kernel->doubt);
    return TABLE_ADD(table, cell_text(operation->name), cell_text(operation->shape.global_text),
                     cell_text(operation->shape.local_text), cell_integer(kernel->group.count),
                     cell_integer(kernel->group.total_ns), cell_real(round(kernel->time_ns)),
                     cell_real(round(flops)), cell_real(round(bytes)),
                     cell_text(isnan(bytes)      ? NULL
                               : isnan(measured) ? kernel->source
                                                 : "measured"),
                     cell_real(flops / bytes), cell_real(flops / seconds / 1e9),
                     cell_real(bytes / seconds), cell_text(roof),
                     roof && !is_cached ? cell_real(fmax(compute_percent, memory_percent))
                                        : cell_null(),
                     cell_text(flops > 0 ? precision->name : NULL), cell_real(peak_flops / 1e9),
                     cell_real(peak_bandwidth), cell_text(object_name(operation->device)),
                     cell_text(kernel->source), cell_text(kernel->doubt));
}

static bool fill_roofline(struct model *model, const struct filter *filter, struct table *table,
                          UNUSED struct error *error)
{
    replays_add_notes(model, filter, table);
    AUTO(replayed_kernels_free)
    replayed_kernels kernels = replayed_kernels_find(model, filter, group_by_kernel_and_shape);
    AUTO_FREE struct traffic *traffic = kernels.count ? sum_traffic(model) : NULL;
    FOR_EACH (kernel, &kernels)
        if (!add_row(model, kernel, traffic[kernel->group.first->operation->index], table))
            break;
    return true;
}

const struct view roofline_view = {
    .name = "roofline",
    .summary = "Each kernel's speed against its device's ceilings",
    .columns = roofline_columns,
    .column_count = LENGTH(roofline_columns),
    .gap_subject = MODELLED_GAP_SUBJECTS,
    .fill = fill_roofline,
    .add_notes = modelled_counters_add_notes,
};
