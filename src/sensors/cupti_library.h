// The part of CUDA's driver and of CUPTI that sampling needs, declared here so that building needs
// no toolkit. Each CUPTI call takes one struct that begins with its own size, which is its version.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    CUPTI_OUT_OF_MEMORY = 8, // from decoding: the hardware's buffer overflowed
    CUPTI_PROFILER_PM_SAMPLING = 1,
    CUPTI_TRIGGER_BY_CLOCK = 0,
    CUPTI_TRIGGER_BY_TIME = 1,
    CUPTI_STOPPED_WHEN_FULL = 1,
    CUPTI_METRIC_COUNTER = 0,
    CUPTI_METRIC_RATIO = 1,
    CUPTI_METRIC_THROUGHPUT = 2,
};

// X(function, last member, members)
// clang-format off
#define EACH_CUPTI_CALL(X) \
    X(ProfilerInitialize, reserved, ) \
    X(DeviceGetChipName, chip, size_t device; const char *chip;) \
    X(ProfilerHostInitialize, host, \
      int type; const char *chip; const void *availability; void *host;) \
    X(ProfilerHostDeinitialize, host, void *host;) \
    X(ProfilerHostGetBaseMetrics, count, void *host; int type; const char **names; size_t count;) \
    X(ProfilerHostGetMetricProperties, type, void *host; const char *name; \
      const char *description; const char *hardware_unit; const char *unit; int type;) \
    X(ProfilerHostConfigAddMetrics, count, void *host; const char *const *names; size_t count;) \
    X(ProfilerHostGetConfigImageSize, image_bytes, void *host; size_t image_bytes;) \
    X(ProfilerHostGetConfigImage, image, void *host; size_t image_bytes; void *image;) \
    X(ProfilerHostGetNumOfPasses, count, size_t image_bytes; void *image; size_t count;) \
    X(ProfilerHostEvaluateToGpuValues, values, void *host; const void *data; size_t data_bytes; \
      size_t index; const char *const *names; size_t count; double *values;) \
    X(PmSamplingGetCounterAvailability, image, size_t device; size_t image_bytes; void *image;) \
    X(PmSamplingEnable, sampler, size_t device; void *sampler;) \
    X(PmSamplingDisable, sampler, void *sampler;) \
    X(PmSamplingSetConfig, append_mode, void *sampler; size_t image_bytes; const void *image; \
      size_t buffer_bytes; uint64_t interval; int trigger; int append_mode;) \
    X(PmSamplingStart, sampler, void *sampler;) \
    X(PmSamplingStop, sampler, void *sampler;) \
    X(PmSamplingGetCounterDataSize, data_bytes, void *sampler; const char *const *names; \
      size_t count; uint32_t sample_limit; size_t data_bytes;) \
    X(PmSamplingCounterDataImageInitialize, data, void *sampler; size_t data_bytes; void *data;) \
    X(PmSamplingDecodeData, has_overflowed, void *sampler; void *data; size_t data_bytes; \
      int stop_reason; uint8_t has_overflowed;) \
    X(PmSamplingGetCounterDataInfo, completed, const void *data; size_t data_bytes; \
      size_t total; size_t populated; size_t completed;) \
    X(PmSamplingCounterDataGetSampleInfo, end_ns, void *sampler; const void *data; \
      size_t data_bytes; size_t index; uint64_t start_ns; uint64_t end_ns;)

// NOLINTBEGIN(bugprone-macro-parentheses): `members` are declarations
#define DECLARE_CUPTI_CALL(name, last, members) \
    struct cupti_##name { size_t size; void *reserved; members }; \
    enum { CUPTI_SIZE_##name = offsetof(struct cupti_##name, last) + \
                               sizeof(((struct cupti_##name *)0)->last) };
// NOLINTEND(bugprone-macro-parentheses)
EACH_CUPTI_CALL(DECLARE_CUPTI_CALL)

#define DECLARE_CUPTI_POINTER(name, last, members) int (*(name))(struct cupti_##name *);
extern struct cupti_functions { EACH_CUPTI_CALL(DECLARE_CUPTI_POINTER) } cupti;
// clang-format on

// Declares a call's struct, with the members after `reserved` in order.
#define CUPTI_ARGUMENTS(name, variable, ...)                                                       \
    struct cupti_##name variable = {CUPTI_SIZE_##name, NULL, __VA_ARGS__}

#define CUPTI_RUN(name, arguments, error) cupti_check(cupti.name(arguments), #name, error)

// For a call that gives nothing back.
#define CUPTI_DO(name, error, ...)                                                                 \
    CUPTI_RUN(name, (&(struct cupti_##name){CUPTI_SIZE_##name, NULL, __VA_ARGS__}), error)

bool cupti_check(int status, const char *function, struct error *error);

struct cuda_device {
    size_t index;
    char name[128];
    char address[32];
    int unit_count;
    int warps_per_unit;
    int64_t clock_hz;
    int64_t peak_bytes_per_second;
};

// Loads and starts both libraries, for good. There is at least one device.
bool cupti_open(size_t *device_count, struct error *error);
struct cuda_device cupti_describe_device(size_t index);

bool cupti_has_driver(void);
