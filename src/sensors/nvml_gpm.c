// How busy a whole GPU's units are, from Hopper on. It stands in for CUPTI, with no word on
// kernels.
#include "sensors/nvml_library.h"

#include "base/clock.h"

#include <math.h>

#define SHORTEST_SPAN_NS (100 * NS_PER_MS) // what NVML asks for between two samples

static const struct {
    const char *label;
    unsigned id;
} metrics[] = {
    {"sm_activity", 2},    {"occupancy", 3},      {"dram_bandwidth", 10},
    {"fp32_activity", 12}, {"fp64_activity", 11},
};

struct metrics_request {
    unsigned version, count;
    void *older, *newer;
    struct {
        unsigned id;
        int status;
        double value;
        char *names[3];
    } metrics[512]; // more than any version of the library has
};

struct monitor {
    void *device;
    struct metrics_request request;
    int64_t sampled_ns; // 0 before the first sample
    int status;
    bool is_fresh[LENGTH(metrics)];
};

static int take_sample(struct monitor *monitor)
{
    struct metrics_request *request = &monitor->request;
    void *sample = request->older;
    int status = NVML_CALL("nvmlGpmSampleGet", int(void *, void *), monitor->device, sample);
    if (status)
        return status;
    request->older = request->newer;
    request->newer = sample;
    bool is_first = !monitor->sampled_ns;
    monitor->sampled_ns = clock_now_ns();
    for (size_t index = 0; index < LENGTH(metrics); index++)
        monitor->is_fresh[index] = !is_first;
    return is_first ? 0 : NVML_CALL("nvmlGpmMetricsGet", int(struct metrics_request *), request);
}

static bool read_metric(const struct sensor *sensor, double *value, struct error *error)
{
    struct monitor *monitor = sensor->handle;
    if (clock_now_ns() - monitor->sampled_ns > SHORTEST_SPAN_NS)
        monitor->status = take_sample(monitor);
    bool is_fresh = monitor->is_fresh[sensor->argument];
    monitor->is_fresh[sensor->argument] = false;
    *value = is_fresh ? monitor->request.metrics[sensor->argument].value : NAN;
    return nvml_check(monitor->status, error) &&
           (!is_fresh || nvml_check(monitor->request.metrics[sensor->argument].status, error));
}

static void add_device(struct sensor_set *set, struct sensor device)
{
    unsigned support[2] = {1, 0}; // the version, and the answer
    if (NVML_CALL("nvmlGpmQueryDeviceSupport", int(void *, unsigned *), device.handle, support) ||
        !support[1])
        return;
    struct monitor *monitor = arena_allocate(&set->arena, sizeof *monitor);
    monitor->device = device.handle;
    monitor->request.version = 1;
    monitor->request.count = LENGTH(metrics);
    if (NVML_CALL("nvmlGpmSampleAlloc", int(void **), &monitor->request.older) ||
        NVML_CALL("nvmlGpmSampleAlloc", int(void **), &monitor->request.newer))
        return;
    for (size_t index = 0; index < LENGTH(metrics); index++) {
        monitor->request.metrics[index].id = metrics[index].id;
        array_push(&set->sensors, (struct sensor){device.component, metrics[index].label,
                                                  UNIT_PERCENT, device.kind, device.address, NULL,
                                                  read_metric, monitor, (int)index});
    }
}

static void open_gpm(struct sensor_set *set)
{
    nvml_open_devices(set, add_device);
    set->refusals.count = 0; // the power sensors tell of the same faults
}

static void close_gpm(struct sensor_set *set)
{
    FOR_EACH (sensor, &set->sensors) {
        struct monitor *monitor = sensor->handle;
        if (sensor->argument == 0) {
            NVML_CALL("nvmlGpmSampleFree", int(void *), monitor->request.older);
            NVML_CALL("nvmlGpmSampleFree", int(void *), monitor->request.newer);
        }
    }
}

const struct sensor_source nvml_gpm_source = {"nvml-gpm", open_gpm, close_gpm};
