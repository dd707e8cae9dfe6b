#include "advice/kernel_rule.h"

// An atomic on global memory costs at least as much as this many plain instructions.
#define INSTRUCTIONS_IN_AN_ATOMIC 16
// For each work-item. Fewer are what is left after a group has combined its values.
#define ATOMIC_MINIMUM 0.5

static double global_atomics(const struct tally *tally)
{
    return tally->values[COUNTER_ATOMICS] - tally->values[COUNTER_LOCAL_ATOMICS];
}

// A kernel with atomics in local memory combines within its groups already.
static void check_kernel(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    const double *all = kernel->mean.values;
    if (all[COUNTER_LOCAL_ATOMICS] > 0 || all[METRIC_GROUPS] < 2)
        return;
    double cost =
        all[COUNTER_ACTIVE_LANES] + INSTRUCTIONS_IN_AN_ATOMIC * global_atomics(&kernel->mean);
    FOR_EACH (line, &kernel->lines) {
        double atomics = global_atomics(&line->tally);
        if (atomics >= ATOMIC_MINIMUM * all[METRIC_WORK_ITEMS])
            kernel_advisor_tell(
                advisor, line, INSTRUCTIONS_IN_AN_ATOMIC * atomics / cost,
                "Where they meet at few addresses, combine within each group in "
                "local memory first, and let one work-item update global memory.",
                "does %s atomic operations on global memory, %.3g for each work-item",
                units_of_cell(COLUMN_COUNT, cell_real(atomics)).text,
                atomics / all[METRIC_WORK_ITEMS]);
    }
}

void rule_atomics(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_ALL_DEVICES, check_kernel);
}
