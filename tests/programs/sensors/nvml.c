// One GPU at 1,410 MHz and 60 C, held at its power limit. It draws 250 W, and like a real one it
// updates its energy total ten times a second.
#include "stand_in.h"

#include "base/clock.h"
#include "base/macros.h"

enum {
    NOT_SUPPORTED = 3
};

int nvmlInit_v2(void)
{
    return stand_in_setting("NVML_START_STATUS");
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(UNUSED unsigned index, void **device)
{
    *device = "gpu";
    return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(UNUSED void *device, uint64_t *millijoules)
{
    *millijoules = (uint64_t)(clock_now_ns() / (100 * NS_PER_MS)) * 25000;
    return stand_in_setting("NVML_ENERGY_STATUS");
}

int nvmlDeviceGetPowerUsage(UNUSED void *device, unsigned *milliwatts)
{
    *milliwatts = 250000;
    return 0;
}

int nvmlDeviceGetClockInfo(UNUSED void *device, int clock, unsigned *megahertz)
{
    *megahertz = 1410;
    return clock == 1 ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(UNUSED void *device, UNUSED int sensor, unsigned *celsius)
{
    *celsius = 60;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(UNUSED void *device, uint64_t *reasons)
{
    *reasons = 0x4;
    return 0;
}

int nvmlGpmQueryDeviceSupport(UNUSED void *device, unsigned *support)
{
    support[1] = 1;
    return 0;
}

int nvmlGpmSampleAlloc(void **sample)
{
    *sample = malloc(1);
    return 0;
}

int nvmlGpmSampleFree(void *sample)
{
    free(sample);
    return 0;
}

int nvmlGpmSampleGet(UNUSED void *device, UNUSED void *sample)
{
    return 0;
}

struct request {
    unsigned version, count;
    void *samples[2];
    struct {
        unsigned id;
        int status;
        double value;
        char *names[3];
    } metrics[];
};

// Each metric's value is its number.
int nvmlGpmMetricsGet(struct request *request)
{
    for (unsigned index = 0; index < request->count; index++)
        request->metrics[index].value = request->metrics[index].id;
    return 0;
}
