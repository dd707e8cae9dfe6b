#include "advice/kernel_rule.h"

// Extra passes for each access by a wave; a two-way conflict on every second access.
#define CONFLICT_MINIMUM 0.5
// A multiprocessor issues about this many instructions while local memory makes one pass.
#define INSTRUCTIONS_IN_A_PASS 4

static void check_kernel(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    const double *all = kernel->mean.values;
    double passes = all[COUNTER_LOCAL_REQUESTS] + all[COUNTER_BANK_CONFLICTS];
    double length =
        GREATER(passes, tally_instructions(kernel, &kernel->mean) / INSTRUCTIONS_IN_A_PASS);
    FOR_EACH (line, &kernel->lines) {
        double conflicts = line->tally.values[COUNTER_BANK_CONFLICTS];
        double each = conflicts / line->tally.values[COUNTER_LOCAL_REQUESTS];
        if (each >= CONFLICT_MINIMUM)
            kernel_advisor_tell(
                advisor, line, conflicts / length,
                "Let neighbouring work-items use neighbouring words, or pad each row "
                "of the local array by one element.",
                "has bank conflicts: an access to local memory takes %.3g more "
                "passes than it needs",
                each);
    }
}

void rule_bank_conflicts(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_GPUS, check_kernel);
}
