#include "advice/rule.h"
#include "model/counted_kernels.h"

void rule_kernel_limit(struct advisor *advisor)
{
    AUTO(counted_kernels_free)
    struct counted_kernels kernels = counted_kernels_make(advisor->model, advisor->filter);
    FOR_EACH (kernel, &kernels.all) {
        struct verdict verdict = counts_verdict(kernel->mean);
        if (!verdict.name || !kernel->counted_count)
            continue;
        const struct device_command *command = kernel->first->command;
        int64_t spare_ns = (int64_t)(verdict.spare_share * (double)kernel->total_ns);
        // One that runs at a peak is no fault, but it helps to know which peak.
        enum severity severity =
            advisor_weigh(advisor, spare_ns)
                ?: severity_at_most_info(advisor_weigh(advisor, kernel->total_ns));
        struct evidence evidence = {kernel->dispatch_count, spare_ns ?: NULL_INTEGER,
                                    .call_id = command->call_id};
        advisor_tell(advisor, severity, &evidence, verdict.advice, "the kernel %s is %s: %s",
                     command->operation->name, verdict.name, verdict.evidence);
    }
}
