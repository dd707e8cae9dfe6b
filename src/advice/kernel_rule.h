// For writing a rule about a kernel's source, from its modelled counters.
#pragma once

#include "advice/rule.h"
#include "inspection/replayed_kernels.h"

// A line that costs its kernel less than this share is not worth a finding.
#define LINE_SHARE_MINIMUM 0.15

enum kernel_rule_scope {
    FOR_GPUS, // the device, or the --target that was modelled
    FOR_ALL_DEVICES,
};

void advisor_each_kernel(struct advisor *advisor, enum kernel_rule_scope scope,
                         void (*check)(struct advisor *advisor,
                                       const struct replayed_kernel *kernel));

// `share` is the most that the line's fault could be costing the kernel, from 0 to 1. The message
// goes on from "line 12 of the kernel sum".
void advisor_tell_line(struct advisor *advisor, const struct replayed_kernel *kernel,
                       const struct tallied_line *line, double share, const char *remedy,
                       const char *format, ...) PRINTF_LIKE(6);

// The instructions that the waves issue.
static inline double tally_instructions(const struct replayed_kernel *kernel,
                                        const struct tally *tally)
{
    return tally->values[COUNTER_ISSUED_LANES] / (double)kernel->replay->wave_size;
}
