#include "inspection/metrics.h"

#include <math.h>

const struct metric_kind metric_kinds[MODELLED_METRIC_COUNT] = {
    [COUNTER_FLOPS] = {"flops", "operations",
                       "Floating-point operations of every precision; a multiply-add is two"},
    [COUNTER_HALF_OPERATIONS] = {"half_operations", "operations", "Arithmetic in half precision"},
    [COUNTER_FLOAT_OPERATIONS] = {"float_operations", "operations",
                                  "Arithmetic in single precision"},
    [COUNTER_DOUBLE_OPERATIONS] = {"double_operations", "operations",
                                   "Arithmetic in double precision"},
    [COUNTER_SPECIAL_OPERATIONS] = {"special_operations", "operations",
                                    "Of those: divisions, roots and transcendental functions"},
    [COUNTER_INTEGER_OPERATIONS] = {"integer_operations", "operations",
                                    "Integer arithmetic and logic"},
    [COUNTER_COMPARISONS] = {"comparisons", "operations", "Comparisons and selections"},
    [COUNTER_CONVERSIONS] = {"conversions", "operations",
                             "To, from and between floating-point types"},
    [COUNTER_ATOMICS] = {"atomics", "operations", "Atomic accesses, by work-items"},
    [COUNTER_LOCAL_ATOMICS] = {"local_atomics", "operations", "Of those: in local memory"},
    [COUNTER_BARRIERS] = {"barriers", "operations", "Barriers, by work-items"},
    [COUNTER_GLOBAL_READS] = {"global_reads", "accesses", "Reads of global memory, by work-items"},
    [COUNTER_GLOBAL_READ_BYTES] = {"global_read_bytes", "bytes", "Read from global memory"},
    [COUNTER_GLOBAL_READ_REQUESTS] = {"global_read_requests", "requests",
                                      "Reads of global memory, by waves"},
    [COUNTER_GLOBAL_READ_SECTOR_BYTES] = {"global_read_sector_bytes", "bytes",
                                          "In the whole sectors that those touched"},
    [COUNTER_GLOBAL_READ_DISTINCT_BYTES] = {"global_read_distinct_bytes", "bytes",
                                            "That those asked for, each once in a request"},
    [COUNTER_GLOBAL_WRITES] = {"global_writes", "accesses",
                               "Writes to global memory, by work-items"},
    [COUNTER_GLOBAL_WRITE_BYTES] = {"global_write_bytes", "bytes", "Written to global memory"},
    [COUNTER_GLOBAL_WRITE_REQUESTS] = {"global_write_requests", "requests",
                                       "Writes to global memory, by waves"},
    [COUNTER_GLOBAL_WRITE_SECTOR_BYTES] = {"global_write_sector_bytes", "bytes",
                                           "In the whole sectors that those touched"},
    [COUNTER_GLOBAL_WRITE_DISTINCT_BYTES] = {"global_write_distinct_bytes", "bytes",
                                             "That those asked for, each once in a request"},
    [COUNTER_CONSTANT_READ_BYTES] = {"constant_read_bytes", "bytes", "Read from constant memory"},
    [COUNTER_LOCAL_READ_BYTES] = {"local_read_bytes", "bytes", "Read from local memory"},
    [COUNTER_LOCAL_WRITE_BYTES] = {"local_write_bytes", "bytes", "Written to local memory"},
    [COUNTER_LOCAL_REQUESTS] = {"local_requests", "requests", "Accesses to local memory, by waves"},
    [COUNTER_BANK_CONFLICTS] = {"bank_conflicts", "passes",
                                "Passes beyond those that the distinct words need"},
    [COUNTER_BRANCHES] = {"branches", "branches", "Conditional branches, by waves"},
    [COUNTER_DIVERGENT_BRANCHES] = {"divergent_branches", "branches",
                                    "Of those: where the lanes went different ways"},
    [COUNTER_ACTIVE_LANES] = {"active_lanes", "lanes",
                              "Operations, accesses and branches, by work-items"},
    [COUNTER_ISSUED_LANES] = {"issued_lanes", "lanes", "The same by waves, times the wave's size"},
    [METRIC_COALESCING] = {"coalescing_percent", "%",
                           "Distinct bytes, of those in the sectors touched",
                           "it uses no global memory"},
    [METRIC_BANK_CONFLICT_SHARE] = {"bank_conflict_percent", "%",
                                    "Conflicts, of all passes through local memory",
                                    "it uses no local memory"},
    [METRIC_LANE_UTILIZATION] = {"lane_utilization_percent", "%", "Active lanes, of those issued",
                                 "it does nothing"},
    [METRIC_DIVERGENT_SHARE] = {"divergent_branch_percent", "%", "Divergent branches, of all",
                                "it has no branches"},
    [METRIC_INTENSITY] = {"arithmetic_intensity", "flops/byte",
                          "Flops for each byte of global memory", "it uses no global memory"},
    [METRIC_WORK_ITEMS] = {"work_items", "work-items", "In the dispatch"},
    [METRIC_WAVES] = {"waves", "waves", "In the dispatch"},
    [METRIC_GROUPS] = {"work_groups", "work-groups", "In the dispatch"},
};

void tally_add(struct tally *sum, const struct tally *tally, double weight)
{
    for (size_t metric = 0; metric < MODELLED_METRIC_COUNT; metric++)
        sum->values[metric] += weight * tally->values[metric];
}

static double ratio(double dividend, double divisor)
{
    return divisor > 0 ? dividend / divisor : NAN;
}

void tally_derive(struct tally *tally, bool has_banks)
{
    double *values = tally->values;
    if (!has_banks)
        values[COUNTER_BANK_CONFLICTS] = NAN;
    values[METRIC_COALESCING] =
        ratio(100 * (values[COUNTER_GLOBAL_READ_DISTINCT_BYTES] +
                     values[COUNTER_GLOBAL_WRITE_DISTINCT_BYTES]),
              values[COUNTER_GLOBAL_READ_SECTOR_BYTES] + values[COUNTER_GLOBAL_WRITE_SECTOR_BYTES]);
    values[METRIC_BANK_CONFLICT_SHARE] =
        ratio(100 * values[COUNTER_BANK_CONFLICTS],
              values[COUNTER_BANK_CONFLICTS] + values[COUNTER_LOCAL_REQUESTS]);
    values[METRIC_LANE_UTILIZATION] =
        ratio(100 * values[COUNTER_ACTIVE_LANES], values[COUNTER_ISSUED_LANES]);
    values[METRIC_DIVERGENT_SHARE] =
        ratio(100 * values[COUNTER_DIVERGENT_BRANCHES], values[COUNTER_BRANCHES]);
    values[METRIC_INTENSITY] = ratio(values[COUNTER_FLOPS], values[COUNTER_GLOBAL_READ_BYTES] +
                                                                values[COUNTER_GLOBAL_WRITE_BYTES]);
}

struct tally tally_unknown(void)
{
    struct tally tally;
    for (size_t metric = 0; metric < MODELLED_METRIC_COUNT; metric++)
        tally.values[metric] = NAN;
    return tally;
}

const char *metric_absence(size_t metric, bool has_banks)
{
    if (!has_banks && (metric == COUNTER_BANK_CONFLICTS || metric == METRIC_BANK_CONFLICT_SHARE))
        return "a CPU's local memory has no banks; to model a GPU, record with --target, as in "
               "--target sm_90";
    return metric_kinds[metric].if_undefined ?: "the capture lacks it; record again";
}
