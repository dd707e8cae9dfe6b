#include "sensors/cupti_library.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <libgen.h>
#include <string.h>

#define DRIVER_NAME "libcuda.so.1"
#define OTHER_VENDORS "hardware counters need an NVIDIA GPU; --counters=modelled serves any device"
#define INSTALL_REMEDY                                                                             \
    "install CUPTI from a CUDA 13 toolkit that suits the driver, or set HETSCOPE_CUPTI to its "    \
    "path"

struct cupti_functions cupti;

static struct {
    int (*start)(unsigned flags);
    int (*count_devices)(int *count);
    int (*get_name)(char *name, int size, int device);
    int (*get_attribute)(int *value, int attribute, int device);
} cuda;

static const struct {
    int status;
    const char *reason;
    const char *remedy;
} failures[] = {
    {8, "CUPTI found no memory for its buffer", "free some memory"},
    {14, "this CUPTI does not suit NVIDIA's driver", INSTALL_REMEDY},
    {15, "CUPTI cannot start with this driver", INSTALL_REMEDY},
    {26, "another tool holds the GPU's counters",
     "stop Nsight, DCGM (dcgmi profile --pause) or the other hetscope"},
    {27, "this GPU cannot sample its counters", "use a GPU from Turing on"},
    {33, "a virtual GPU cannot sample its counters", "use a whole GPU"},
    {35, "no permission to read the GPU's counters",
     "run as root, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0"},
    {40, "the hypervisor does not let this virtual GPU read counters", "enable profiling there"},
    {41, "counters are off in confidential computing", "use a GPU in the ordinary mode"},
    {43, "a GPU that is split by MIG cannot sample its counters", "use a whole GPU"},
    {45, "counters cannot be sampled under WSL", "use Linux itself"},
    {46, "this CUPTI does not know the GPU", INSTALL_REMEDY},
};

bool cupti_check(int status, const char *function, struct error *error)
{
    for (size_t index = 0; status && index < LENGTH(failures); index++)
        if (failures[index].status == status)
            return fail_with_remedy(error, failures[index].remedy, "%s", failures[index].reason);
    return !status || fail_with_remedy(error, "see whether Nsight Compute can read this GPU",
                                       "cupti%s failed with error %d", function, status);
}

bool cupti_has_driver(void)
{
    return dlopen(DRIVER_NAME, RTLD_LAZY | RTLD_LOCAL);
}

static bool open_driver(size_t *device_count, struct error *error)
{
    void *driver = dlopen(DRIVER_NAME, RTLD_LAZY | RTLD_LOCAL);
    if (!driver)
        return fail_with_remedy(error, OTHER_VENDORS, "NVIDIA's driver, libcuda.so.1, is not here");
    cuda.start = dlsym(driver, "cuInit");
    cuda.count_devices = dlsym(driver, "cuDeviceGetCount");
    cuda.get_name = dlsym(driver, "cuDeviceGetName");
    cuda.get_attribute = dlsym(driver, "cuDeviceGetAttribute");
    if (!cuda.start || !cuda.count_devices || !cuda.get_name || !cuda.get_attribute)
        return fail_with_remedy(error, "install NVIDIA's driver again", "libcuda.so.1 is damaged");
    int count = 0;
    int status = cuda.start(0);
    if (status || (status = cuda.count_devices(&count)) || count <= 0)
        return fail_with_remedy(error, "see whether nvidia-smi lists one, and CUDA_VISIBLE_DEVICES",
                                "NVIDIA's driver shows no GPU (CUDA error %d)", status);
    *device_count = (size_t)count;
    return true;
}

static void *find_cupti(void)
{
    const char *chosen = getenv("HETSCOPE_CUPTI");
    if (chosen && *chosen)
        return dlopen(chosen, RTLD_LAZY | RTLD_LOCAL);
    const char *home = getenv("CUDA_HOME");
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64"};
    void *library = dlopen("libcupti.so.13", RTLD_LAZY | RTLD_LOCAL);
    for (size_t index = 0; !library && index < LENGTH(folders); index++) {
        AUTO_FREE char *path = memory_format(
            "%s/%s/libcupti.so", home && *home ? home : "/usr/local/cuda", folders[index]);
        library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
    return library ? library : dlopen("libcupti.so.12", RTLD_LAZY | RTLD_LOCAL);
}

// CUPTI opens these by name alone, which fails where its folder is not on the library path.
static void load_neighbours(void *function)
{
    static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
    Dl_info place;
    if (!dladdr(function, &place))
        return;
    AUTO_FREE char *library = memory_copy_text(place.dli_fname);
    const char *folder = dirname(library);
    for (size_t index = 0; index < LENGTH(names); index++) {
        AUTO_FREE char *path = memory_format("%s/%s", folder, names[index]);
        dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
}

static bool open_cupti(struct error *error)
{
    void *library = find_cupti();
    if (!library)
        return fail_with_remedy(error, INSTALL_REMEDY, "CUPTI, libcupti.so, is not here");
    bool has_all = true;
#define FIND(name, last, members) has_all &= (cupti.name = dlsym(library, "cupti" #name)) != NULL;
    EACH_CUPTI_CALL(FIND)
    if (!has_all)
        return fail_with_remedy(error, INSTALL_REMEDY, "this CUPTI is too old to sample counters");
    load_neighbours(cupti.ProfilerInitialize);
    return CUPTI_DO(ProfilerInitialize, error);
}

bool cupti_open(size_t *device_count, struct error *error)
{
    return open_driver(device_count, error) && open_cupti(error);
}

static int attribute_of(size_t device, int attribute)
{
    int value = 0;
    cuda.get_attribute(&value, attribute, (int)device);
    return value;
}

struct cuda_device cupti_describe_device(size_t index)
{
    enum {
        CLOCK_KHZ = 13,
        UNITS = 16,
        PCI_BUS = 33,
        PCI_DEVICE = 34,
        MEMORY_KHZ = 36,
        MEMORY_BUS_BITS = 37,
        THREADS_PER_UNIT = 39,
        PCI_DOMAIN = 50,
    };
    struct cuda_device device = {
        .index = index,
        .unit_count = attribute_of(index, UNITS),
        .warps_per_unit = attribute_of(index, THREADS_PER_UNIT) / 32,
        .clock_hz = attribute_of(index, CLOCK_KHZ) * INT64_C(1000),
        // Two transfers a cycle.
        .peak_bytes_per_second = attribute_of(index, MEMORY_KHZ) * INT64_C(2000) *
                                 attribute_of(index, MEMORY_BUS_BITS) / 8,
    };
    cuda.get_name(device.name, sizeof device.name - 1, (int)index);
    snprintf(device.address, sizeof device.address, "%04x:%02x:%02x.0",
             attribute_of(index, PCI_DOMAIN), attribute_of(index, PCI_BUS),
             attribute_of(index, PCI_DEVICE));
    return device;
}
