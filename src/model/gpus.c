#include "model/gpus.h"

#include <CL/cl.h>

bool gpu_is_device(const char *address, bool is_only, const struct object *device)
{
    if (!device || !(device->flags & CL_DEVICE_TYPE_GPU))
        return false;
    const char *device_address = object_property(device, "CL_DEVICE_PCI_BUS_INFO_KHR", NULL);
    return *address && device_address ? strcasecmp(address, device_address) == 0 : is_only;
}

bool device_is_processor(const struct object *device)
{
    return device && device->flags & CL_DEVICE_TYPE_CPU;
}
