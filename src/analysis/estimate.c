#include "analysis/estimate.h"

#include <math.h>

// These were fitted on the H100, to the calibration half of bench/estimate_kernels.cl.
#define LAUNCH_NS 5000.0         // of an empty kernel, between its event's start and end
#define GROUP_START_CYCLES 150.0 // a compute unit starts one group in this time
#define MEMORY_EFFICIENCY 0.88   // of the peak bandwidth
#define USABLE_CACHE_SHARE 0.5   // data that fits this much of the cache stays there
#define ATOMIC_CYCLES 5.0        // between two atomic operations on one line of the cache
#define ATOMIC_LINES_AT_ONCE 96
#define MAIN_MEMORY_CYCLES 500.0 // that an access waits longer than for the last cache
#define OVERLAP_EXPONENT 3.0     // two equal bounds take 2^(1/this) as long as one

#define SECTOR_BYTES 32

static double counted(const struct kernel *kernel, const char *key)
{
    int64_t number = analysis_remark(kernel, key);
    return number == NULL_INTEGER ? NAN : (double)number;
}

// Cycles of one SIMD for all of a group's waves.
static double arithmetic_cycles(const struct kernel *kernel)
{
    const struct target *target = kernel->build->target;
    double floats = counted(kernel, "group_floats");
    double integers = counted(kernel, "group_integers");
    double doubles = counted(kernel, "group_doubles");
    double specials = counted(kernel, "group_specials");
    double others = counted(kernel, "group_others");
    // AMD issues a vector instruction and one of another kind at once.
    if (target->vendor == VENDOR_AMD)
        return target->issue_cycles *
               fmax(floats + integers + doubles * target->double_slowdown + 4 * specials, others);
    double issued = floats + integers + doubles + specials + others;
    // NVIDIA's pipelines work side by side. That for integers is 16 lanes wide.
    return fmax(fmax(issued, floats * target->issue_cycles),
                fmax(fmax(2 * integers, 8 * specials),
                     doubles * target->double_slowdown * target->issue_cycles));
}

static bool stays_cached(const struct kernel *kernel, const struct card *card)
{
    return counted(kernel, "footprint_bytes") <= USABLE_CACHE_SHARE * card->cache_mib * (1 << 20);
}

static double memory_ns(const struct kernel *kernel, const struct card *card, double groups,
                        double groups_per_unit)
{
    double footprint_bytes = counted(kernel, "footprint_bytes");
    double main_ns = stays_cached(kernel, card)
                         ? 0
                         : footprint_bytes / (card->memory_gb_per_second * MEMORY_EFFICIENCY);
    double near_cycles = groups_per_unit * counted(kernel, "group_near_cycles");
    double cache_cycles = groups / card->unit_count * counted(kernel, "group_sectors") *
                          SECTOR_BYTES / card->cache_bytes_per_cycle;
    double atomic_cycles = groups * counted(kernel, "group_atomics") * ATOMIC_CYCLES /
                           fmin(fmax(counted(kernel, "atomic_lines"), 1), ATOMIC_LINES_AT_ONCE);
    return fmax(main_ns, fmax(fmax(near_cycles, cache_cycles), atomic_cycles) / card->clock_ghz);
}

struct estimate estimate_launch(const struct kernel *kernel, const struct card *card)
{
    const struct compute_unit *unit = &kernel->build->target->unit;
    double groups = counted(kernel, "groups");
    if (!card || isnan(groups) || !(kernel->occupancy.percent > 0))
        return (struct estimate){NAN, NAN, NAN, NAN};
    double group_waves = ceil(counted(kernel, "group_items") / unit->wave_size);
    double resident = fmax(floor(kernel->occupancy.waves_per_simd * unit->simds / group_waves), 1);
    double groups_per_unit = ceil(groups / card->unit_count);
    double busy_simds = fmin(unit->simds, groups_per_unit * group_waves);
    double chain_cycles = counted(kernel, "group_chain_cycles");
    if (!stays_cached(kernel, card))
        chain_cycles += counted(kernel, "group_chain_misses") * MAIN_MEMORY_CYCLES;
    double waiting_cycles = fmax(groups_per_unit / resident, 1) * chain_cycles;

    struct estimate estimate = {
        .arithmetic_ns = groups_per_unit * arithmetic_cycles(kernel) / busy_simds / card->clock_ghz,
        .memory_ns = memory_ns(kernel, card, groups, groups_per_unit),
        .latency_ns = fmax(waiting_cycles, groups_per_unit * GROUP_START_CYCLES) / card->clock_ghz,
    };
    estimate.time_ns = LAUNCH_NS + pow(pow(estimate.arithmetic_ns, OVERLAP_EXPONENT) +
                                           pow(estimate.memory_ns, OVERLAP_EXPONENT) +
                                           pow(estimate.latency_ns, OVERLAP_EXPONENT),
                                       1 / OVERLAP_EXPONENT);
    double busiest_ns = fmax(estimate.arithmetic_ns, estimate.memory_ns);
    estimate.bound_by = fmax(estimate.latency_ns, LAUNCH_NS) > busiest_ns ? "latency"
                        : estimate.memory_ns > estimate.arithmetic_ns     ? "memory"
                                                                          : "arithmetic";
    return estimate;
}
