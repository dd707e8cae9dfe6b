#include "model/counter_figures.h"

#include "table/units.h"

#include <math.h>
#include <stdarg.h>

// Of each multiprocessor, from Volta on.
#define ISSUE_SLOTS 4
#define FP64_PIPES 4

// A unit this busy sets the pace, even though it is not full.
#define LIMITING_PERCENT 60
// About what it takes to start a kernel and to drain it.
#define SMALLEST_KERNEL_NS 10000

const struct figure_kind figure_kinds[] = {
    [FIGURE_DRAM_BANDWIDTH] = {"dram_bytes_per_second", "bytes/s",
                               "Read from and written to the GPU's memory"},
    [FIGURE_DRAM_PERCENT] = {"dram_peak_percent", "%", "The same, of the memory's peak"},
    [FIGURE_L1_PERCENT] = {"l1_peak_percent", "%", "Cycles in which L1 or local memory moved data"},
    [FIGURE_IPC] = {"ipc", "instructions/cycle",
                    "Instructions in a cycle of a busy multiprocessor"},
    [FIGURE_ISSUE_PERCENT] = {"issue_peak_percent", "%",
                              "Instructions, of the most that could be issued"},
    [FIGURE_FP64_PERCENT] = {"fp64_peak_percent", "%",
                             "Cycles in which the double-precision pipes worked"},
    [FIGURE_ACTIVITY_PERCENT] = {"sm_activity_percent", "%",
                                 "Cycles in which a multiprocessor had work"},
    [FIGURE_OCCUPANCY_PERCENT] = {"occupancy_percent", "%", "Resident warps, of the most that fit"},
};

double counts_value(struct counts counts, size_t counter)
{
    return counts.values ? counts.values[counter] : NAN;
}

double counts_figure(struct counts counts, enum figure figure)
{
    if (!counts.values)
        return NAN;
    const double *values = counts.values;
    double bandwidth =
        (values[KNOWN_DRAM_READ] + values[KNOWN_DRAM_WRITE]) * 1e9 / counts.duration_ns;
    double unit_cycles = values[KNOWN_ELAPSED_CYCLES] * counts.device->unit_count;
    switch (figure) {
    case FIGURE_DRAM_BANDWIDTH:
        return bandwidth;
    case FIGURE_DRAM_PERCENT:
        return 100 * bandwidth / counts.device->peak_bytes_per_second;
    case FIGURE_L1_PERCENT:
        return 100 * values[KNOWN_L1_CYCLES] / unit_cycles;
    case FIGURE_IPC:
        return values[KNOWN_INSTRUCTIONS] / values[KNOWN_SM_CYCLES];
    case FIGURE_ISSUE_PERCENT:
        return 100 * values[KNOWN_INSTRUCTIONS] / (ISSUE_SLOTS * unit_cycles);
    case FIGURE_FP64_PERCENT:
        return 100 * values[KNOWN_FP64_CYCLES] / (FP64_PIPES * unit_cycles);
    case FIGURE_ACTIVITY_PERCENT:
        return 100 * values[KNOWN_SM_CYCLES] / unit_cycles;
    default:
        return 100 * values[KNOWN_WARP_CYCLES] /
               (values[KNOWN_SM_CYCLES] * counts.device->warps_per_unit);
    }
}

static const struct limit {
    enum figure figure;
    enum bound bound;
    const char *unit;
    const char *advice;
} limits[] = {
    {FIGURE_DRAM_PERCENT, BOUND_BY_MEMORY, "memory bandwidth",
     "Move fewer bytes: fuse it with its neighbours, use smaller types, or reuse data in local "
     "memory."},
    {FIGURE_L1_PERCENT, BOUND_BY_MEMORY, "L1 and local memory",
     "Keep reused values in registers, and let neighbouring work-items use neighbouring "
     "addresses."},
    {FIGURE_ISSUE_PERCENT, BOUND_BY_COMPUTE, "instruction issue",
     "Do less arithmetic: hoist it out of loops, or try native_ functions and "
     "-cl-fast-relaxed-math."},
    {FIGURE_FP64_PERCENT, BOUND_BY_COMPUTE, "double precision",
     "Use float where its precision serves, and write float constants with an f."},
};

PRINTF_LIKE(4)
static struct verdict make_verdict(enum bound bound, double spare_share, const char *advice,
                                   const char *format, ...)
{
    static const char *const names[] = {NULL, "memory-bound", "compute-bound", "latency-bound",
                                        "too small"};
    struct verdict verdict = {bound, names[bound], advice, fmin(fmax(spare_share, 0), 1)};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict.evidence, sizeof verdict.evidence, format, arguments);
    va_end(arguments);
    return verdict;
}

static struct verdict verdict_at_limit(struct counts counts, const struct limit *limit,
                                       double percent)
{
    double conflicts = counts.values[KNOWN_BANK_CONFLICTS] / counts.values[KNOWN_L1_CYCLES];
    if (limit->figure == FIGURE_L1_PERCENT && conflicts > 0.3)
        return make_verdict(limit->bound, conflicts * percent / 100,
                            "Pad local arrays, so that a warp's accesses fall in different banks.",
                            "local memory at %.0f%% of peak, %.0f%% of that in bank conflicts",
                            percent, 100 * conflicts);
    return make_verdict(limit->bound, 0, limit->advice, "%s at %.0f%% of peak", limit->unit,
                        percent);
}

struct verdict counts_verdict(struct counts counts)
{
    static const char enlarge[] = "Give each dispatch more work-groups, or batch several into one.";
    const struct limit *busiest = limits;
    for (const struct limit *limit = limits; limit < limits + LENGTH(limits); limit++)
        if (counts_figure(counts, limit->figure) > fmax(counts_figure(counts, busiest->figure), 0))
            busiest = limit;
    double percent = counts_figure(counts, busiest->figure);
    double activity = counts_figure(counts, FIGURE_ACTIVITY_PERCENT);
    double occupancy = counts_figure(counts, FIGURE_OCCUPANCY_PERCENT);
    if (counts.device && counts.duration_ns >= 0 && counts.duration_ns < SMALLEST_KERNEL_NS)
        return make_verdict(BOUND_BY_SIZE, 0, enlarge, "it runs for only %s",
                            units_duration(counts.duration_ns).text);
    if (percent >= LIMITING_PERCENT)
        return verdict_at_limit(counts, busiest, percent);
    if (activity < 50)
        return make_verdict(BOUND_BY_SIZE, 1 - activity / 100, enlarge,
                            "it keeps only %.0f%% of the GPU busy", activity);
    // Calling it latency means having ruled out the rest.
    if (isnan(counts_figure(counts, FIGURE_DRAM_PERCENT) +
              counts_figure(counts, FIGURE_ISSUE_PERCENT) + occupancy))
        return (struct verdict){BOUND_UNKNOWN};
    return make_verdict(
        BOUND_BY_LATENCY, 1 - percent / LIMITING_PERCENT,
        occupancy < 50
            ? "Raise its occupancy: more work-items, fewer registers or less local memory."
            : "Give each work-item independent loads, and use fewer barriers and atomics.",
        "%s, the busiest, at %.0f%% of peak; occupancy %.0f%%", busiest->unit, percent, occupancy);
}
