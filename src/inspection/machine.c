#include "inspection/machine.h"

#include "api/opencl.h"

#include <string.h>

// Intel's compiler picks 8, 16 or 32 lanes for each kernel, and most often 16.
static const struct replay_machine usual_machines[] = {
    [VENDOR_AMD] = {.wave_size = 64, .sector_bytes = 64, .bank_count = 32, .bank_bytes = 4},
    [VENDOR_NVIDIA] = {.wave_size = 32, .sector_bytes = 32, .bank_count = 32, .bank_bytes = 4},
    [VENDOR_INTEL] = {.wave_size = 16, .sector_bytes = 64, .bank_count = 16, .bank_bytes = 4},
    [VENDOR_HOST] = {.wave_size = 8, .sector_bytes = 64, .bank_count = 32, .bank_bytes = 4},
};

// Other vendors' GPUs are taken to have AMD's sizes, which are the commonest.
static enum vendor vendor_of(const struct snapshot_device *device)
{
    if (device->type & CL_DEVICE_TYPE_CPU)
        return VENDOR_HOST;
    if (strcasestr(device->vendor, "nvidia"))
        return VENDOR_NVIDIA;
    return strcasestr(device->vendor, "intel") ? VENDOR_INTEL : VENDOR_AMD;
}

struct modelled_machine modelled_machine_of(const struct snapshot_device *device,
                                            const struct target *target)
{
    enum vendor vendor = target ? target->vendor : vendor_of(device);
    struct modelled_machine machine = {usual_machines[vendor], target, vendor != VENDOR_HOST};
    int64_t wave_size = target ? target->unit.wave_size : device->wave_size;
    if (wave_size > 0)
        machine.sizes.wave_size = LESSER(wave_size, 64);
    return machine;
}

bool modelled_machine_find_target(const char *name, const struct target **target,
                                  struct error *error)
{
    *target = name ? target_find(name) : NULL;
    return !name || *target ||
           FAIL_AS(error, true, "name one of those in `hetscope analyze --list-targets`",
                   "there is no target '%s'", name);
}
