#include "advice/rule.h"

#define MANY 100
// So launching is a fifth or more of the whole.
#define LAUNCHES_IN_A_TINY_COMMAND 4

static void check_groups(struct advisor *advisor, group_key *key, const char *remedy)
{
    AUTO(array_free)
    command_groups groups = command_groups_find(advisor->model, advisor->filter, key);
    FOR_EACH (group, &groups) {
        const struct operation *operation = group->first->operation;
        if (group->timed_count < MANY || operation->kind == KIND_MAP ||
            operation->kind == KIND_UNMAP)
            continue;
        int64_t launch_ns = advisor_launch_ns(advisor, operation->device);
        if (group->median_ns / LAUNCHES_IN_A_TINY_COMMAND > launch_ns)
            continue;
        double cost_ns = LESSER((double)launch_ns * (double)group->count,
                                (double)(advisor->active.end_ns - advisor->active.start_ns));
        struct evidence evidence = {group->count, (int64_t)cost_ns,
                                    .call_id = group->first->call_id};
        bool has_size = group->bytes != NULL_INTEGER;
        advisor_tell(advisor, advisor_weigh_fault(advisor, evidence.time_ns), &evidence, remedy,
                     "%s ran %s%s%s, typically for %s, and a launch costs %s here", operation->name,
                     advice_counted(group->count, "time").text, has_size ? " on " : "",
                     has_size ? units_bytes((double)group->bytes / (double)group->count).text : "",
                     units_duration(group->median_ns).text, units_duration(launch_ns).text);
    }
}

void rule_tiny_kernels(struct advisor *advisor)
{
    check_groups(advisor, group_by_kernel,
                 "Do more in each launch: merge kernels, or move the loop into the kernel.");
}

void rule_tiny_transfers(struct advisor *advisor)
{
    check_groups(advisor, group_by_transfer,
                 "Gather the pieces into one transfer, or pass small values as kernel arguments.");
}
