// For writing a rule about a kernel's source, from its modelled counters.
#pragma once

#include "advice/rule.h"
#include "inspection/replayed_kernels.h"

struct line_complaint {
    const struct tallied_line *line;
    double share;
    const char *text;
    const char *remedy;
};

// What one rule says of one kernel. Only the worst of it becomes findings.
struct kernel_advisor {
    ARRAY(struct line_complaint) complaints;
    struct arena texts;
};

enum kernel_rule_scope {
    FOR_GPUS, // the device, or the --target that was modelled
    FOR_ALL_DEVICES,
};

void advisor_each_kernel(struct advisor *advisor, enum kernel_rule_scope scope,
                         void (*check)(struct kernel_advisor *advisor,
                                       const struct replayed_kernel *kernel));

// `share` is the most that the line's fault could be costing the kernel, from 0 to 1. The message
// goes on from "line 12 of the kernel sum".
void kernel_advisor_tell(struct kernel_advisor *advisor, const struct tallied_line *line,
                         double share, const char *remedy, const char *format, ...) PRINTF_LIKE(5);

// A replay lays an image out in rows. A GPU tiles it, and has a cache for it.
bool line_uses_image(const struct tallied_line *line);

// The instructions that the waves issue.
static inline double tally_instructions(const struct replayed_kernel *kernel,
                                        const struct tally *tally)
{
    return tally->values[COUNTER_ISSUED_LANES] / (double)kernel->replay->wave_size;
}
