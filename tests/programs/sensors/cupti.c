// A GPU that is always busy at 1 GHz and reads 32 bytes a nanosecond; its other counters stay at 0.
// It knows every name but those with `unknown`, and a pass holds CUPTI_PASS_SIZE of them if set.
#include "stand_in.h"

#include "base/clock.h"
#include "sensors/cupti_library.h"

#include <string.h>

#define FUNCTION(name) int cupti##name(UNUSED struct cupti_##name *call)
#define DOES_NOTHING(name)                                                                         \
    FUNCTION(name)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }

#define SAMPLE_LIMIT 1000000

static size_t added_count;
static int64_t interval_ns, next_ns, stopped_ns, decoded_start_ns;
static size_t decoded_count;
static bool has_overflowed;

DOES_NOTHING(ProfilerInitialize)
DOES_NOTHING(ProfilerHostInitialize)
DOES_NOTHING(ProfilerHostDeinitialize)
DOES_NOTHING(ProfilerHostGetConfigImage)
DOES_NOTHING(ProfilerHostGetConfigImageSize)
DOES_NOTHING(PmSamplingGetCounterAvailability)
DOES_NOTHING(PmSamplingGetCounterDataSize)
DOES_NOTHING(PmSamplingCounterDataImageInitialize)
DOES_NOTHING(PmSamplingDisable)

FUNCTION(DeviceGetChipName)
{
    call->chip = "chip";
    return 0;
}

FUNCTION(ProfilerHostGetBaseMetrics)
{
    static const char *names[] = {"unit__events"};
    call->names = names;
    call->count = call->type == CUPTI_METRIC_COUNTER;
    return 0;
}

FUNCTION(ProfilerHostGetMetricProperties)
{
    call->description = "What the unit did";
    return strstr(call->name, "unknown") != NULL;
}

FUNCTION(ProfilerHostConfigAddMetrics)
{
    added_count = call->count;
    return 0;
}

FUNCTION(ProfilerHostGetNumOfPasses)
{
    size_t size = (size_t)stand_in_setting("CUPTI_PASS_SIZE");
    call->count = size && added_count > size ? 2 : 1;
    return 0;
}

FUNCTION(PmSamplingEnable)
{
    call->sampler = "sampler";
    return stand_in_setting("CUPTI_ENABLE_STATUS");
}

FUNCTION(PmSamplingSetConfig)
{
    interval_ns = (int64_t)call->interval;
    return 0;
}

FUNCTION(PmSamplingStart)
{
    next_ns = clock_read_ns(CLOCK_MONOTONIC);
    stopped_ns = INT64_MAX;
    return 0;
}

FUNCTION(PmSamplingStop)
{
    stopped_ns = clock_read_ns(CLOCK_MONOTONIC);
    return 0;
}

FUNCTION(PmSamplingDecodeData)
{
    if (stand_in_setting("CUPTI_OVERFLOWS") && !has_overflowed) {
        has_overflowed = true;
        return CUPTI_OUT_OF_MEMORY;
    }
    int64_t count = (LESSER(clock_read_ns(CLOCK_MONOTONIC), stopped_ns) - next_ns) / interval_ns;
    call->stop_reason = count > SAMPLE_LIMIT ? CUPTI_STOPPED_WHEN_FULL : 2;
    decoded_count = (size_t)LESSER(count, SAMPLE_LIMIT);
    decoded_start_ns = next_ns;
    next_ns += (int64_t)decoded_count * interval_ns;
    return 0;
}

FUNCTION(PmSamplingGetCounterDataInfo)
{
    call->completed = decoded_count;
    return 0;
}

FUNCTION(PmSamplingCounterDataGetSampleInfo)
{
    call->start_ns = (uint64_t)(decoded_start_ns + (int64_t)call->index * interval_ns);
    call->end_ns = call->start_ns + (uint64_t)interval_ns;
    return 0;
}

FUNCTION(ProfilerHostEvaluateToGpuValues)
{
    for (size_t index = 0; index < call->count; index++) {
        const char *name = call->names[index];
        int per_ns = strstr(name, "dram__bytes_read") ? 32 : strstr(name, "sm__cycles") ? 1 : 0;
        call->values[index] = (double)(per_ns * interval_ns);
    }
    return 0;
}
