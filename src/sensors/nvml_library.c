#include "sensors/nvml_library.h"

#include "sensors/sysfs.h"

#include <dlfcn.h>
#include <pthread.h>

struct pci_info {
    char legacy_text[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char text[32];
};

static void *library;
static int start_status;

void *nvml_find(const char *name)
{
    return dlsym(library, name);
}

static void start(void)
{
    library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (library)
        start_status = NVML_CALL("nvmlInit_v2", int(void));
}

bool nvml_check(int status, struct error *error)
{
    switch (status) {
    case NVML_SUCCESS:
        return true;
    case NVML_NOT_SUPPORTED:
        return fail_with_remedy(error, "use a GPU that reports it, outside a virtual GPU or MIG",
                                "NVML does not offer this on this GPU");
    case NVML_NO_PERMISSION:
        return fail_with_remedy(error, "get access to /dev/nvidia*", "NVML refuses this user");
    case NVML_DRIVER_NOT_LOADED:
        return fail_with_remedy(error, "load the nvidia kernel module",
                                "NVML is installed, but NVIDIA's driver is not running");
    case NVML_FUNCTION_NOT_FOUND:
        return fail_with_remedy(error, "update NVIDIA's driver", "this NVML is too old");
    case NVML_GPU_IS_LOST:
        return fail_with_remedy(error, "see the kernel's log", "the GPU has left the bus");
    case NVML_VERSION_MISMATCH:
        return fail_with_remedy(error, "reboot, to load the module that goes with the library",
                                "NVML and NVIDIA's kernel module are of different versions");
    default:
        return fail_with_remedy(error, "see whether nvidia-smi works", "NVML failed with error %d",
                                status);
    }
}

static bool open_devices(struct sensor_set *set, void (*add)(struct sensor_set *, struct sensor),
                         struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (!library)
        return !*sysfs_find(set, "module/nvidia") ||
               fail_with_remedy(error,
                                "install the driver's utilities; in a container, add `utility` to "
                                "NVIDIA_DRIVER_CAPABILITIES",
                                "NVIDIA's driver is running, but libnvidia-ml.so.1 is missing");
    unsigned count = 0;
    if (!nvml_check(start_status, error) ||
        !nvml_check(NVML_CALL("nvmlDeviceGetCount_v2", int(unsigned *), &count), error))
        return false;
    bool has_all = true;
    for (unsigned index = 0; index < count; index++) {
        struct sensor device = {sensor_text(set, "gpu%u", index), .kind = "gpu"};
        if (!nvml_check(NVML_CALL("nvmlDeviceGetHandleByIndex_v2", int(unsigned, void **), index,
                                  &device.handle),
                        error)) {
            has_all = false;
            continue;
        }
        struct pci_info pci;
        if (!NVML_CALL("nvmlDeviceGetPciInfo_v3", int(void *, struct pci_info *), device.handle,
                       &pci))
            device.address = sensor_text(set, "%04x:%02x:%02x.0", pci.domain, pci.bus, pci.device);
        add(set, device);
    }
    return has_all;
}

void nvml_open_devices(struct sensor_set *set, void (*add)(struct sensor_set *, struct sensor))
{
    struct error error;
    if (!open_devices(set, add, &error))
        array_push(&set->refusals, error);
}
