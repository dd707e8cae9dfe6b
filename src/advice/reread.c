#include "advice/kernel_rule.h"

// Caches do well enough for less, such as a small stencil.
#define REPEAT_MINIMUM 8
// With more flops for each byte than this, reading is not what holds a kernel back.
#define INTENSITY_LIMIT 2

// A kernel that reads local memory is taken to be tiled already.
static void check_kernel(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    const double *all = kernel->mean.values;
    double repeats = all[COUNTER_GLOBAL_READ_BYTES] / kernel->memory_bytes;
    if (!(repeats >= REPEAT_MINIMUM) || all[COUNTER_LOCAL_READ_BYTES] > 0 ||
        all[METRIC_INTENSITY] > INTENSITY_LIMIT || !kernel->memory_bytes)
        return;
    double traffic = all[COUNTER_GLOBAL_READ_BYTES] + all[COUNTER_GLOBAL_WRITE_BYTES];
    FOR_EACH (line, &kernel->lines) {
        double bytes = line->tally.values[COUNTER_GLOBAL_READ_BYTES];
        if (bytes > 2 * kernel->memory_bytes && !line_uses_image(line))
            kernel_advisor_tell(advisor, line, (bytes - kernel->memory_bytes) / traffic,
                                "Let each group copy a tile into local memory once and read it "
                                "there, or keep values that one work-item reuses in variables.",
                                "reads %s from global memory, %.0f times all its buffers' %s",
                                units_bytes(bytes).text, bytes / kernel->memory_bytes,
                                units_bytes(kernel->memory_bytes).text);
    }
}

void rule_reread(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_GPUS, check_kernel);
}
