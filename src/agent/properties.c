#include "agent/properties.h"

#include "base/cleanup.h"

#include <inttypes.h>

typedef cl_int (*info_function)(void *, cl_uint, size_t, void *, size_t *);
typedef cl_int (*device_info_function)(void *, cl_device_id, cl_uint, size_t, void *, size_t *);

struct query {
    cl_uint code;
    const char *name;
    size_t size_bytes;     // 0 for text
    const char *extension; // that the device must have: a driver may log a query that it lacks
};

// clang-format off
#define TEXT(name) {name, #name, 0}
#define NUMBER(name, type, ...) {name, #name, sizeof(type), __VA_ARGS__}

static const struct query platform_queries[] = {
    TEXT(CL_PLATFORM_VENDOR), TEXT(CL_PLATFORM_VERSION),
};

static const struct query device_queries[] = {
    TEXT(CL_DEVICE_VENDOR), TEXT(CL_DEVICE_VERSION), TEXT(CL_DRIVER_VERSION),
    TEXT(CL_DEVICE_OPENCL_C_VERSION), TEXT(CL_DEVICE_EXTENSIONS),
    NUMBER(CL_DEVICE_VENDOR_ID, cl_uint), NUMBER(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint),
    NUMBER(CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint), NUMBER(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t),
    NUMBER(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong), NUMBER(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cl_ulong),
    NUMBER(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint), NUMBER(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong),
    NUMBER(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong), NUMBER(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint),
    NUMBER(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool),
    NUMBER(CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t),
    NUMBER(CL_DEVICE_QUEUE_PROPERTIES, cl_bitfield),
    NUMBER(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, cl_uint, "cl_nv_device_attribute_query"),
    NUMBER(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, cl_uint, "cl_nv_device_attribute_query"),
    NUMBER(CL_DEVICE_WARP_SIZE_NV, cl_uint, "cl_nv_device_attribute_query"),
    NUMBER(CL_DEVICE_GPU_OVERLAP_NV, cl_bool, "cl_nv_device_attribute_query"),
    NUMBER(CL_DEVICE_WAVEFRONT_WIDTH_AMD, cl_uint, "cl_amd_device_attribute_query"),
};

static const struct query kernel_queries[] = {
    NUMBER(CL_KERNEL_WORK_GROUP_SIZE, size_t),
    NUMBER(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t),
    NUMBER(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong), NUMBER(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong),
};
// clang-format on

static bool ask(void *get_info, void *handle, cl_device_id device, cl_uint query, size_t size_bytes,
                void *answer, size_t *needed_bytes)
{
    if (!get_info)
        return false;
    if (device)
        return !((device_info_function)get_info)(handle, device, query, size_bytes, answer,
                                                 needed_bytes);
    return !((info_function)get_info)(handle, query, size_bytes, answer, needed_bytes);
}

uint64_t properties_ask_number(void *get_info, void *handle, cl_uint query, size_t size_bytes)
{
    uint64_t answer = 0;
    return ask(get_info, handle, NULL, query, size_bytes, &answer, NULL) ? answer : 0;
}

char *properties_ask_device_text(void *get_info, void *handle, cl_device_id device, cl_uint query)
{
    size_t size_bytes = 0;
    if (!ask(get_info, handle, device, query, 0, NULL, &size_bytes))
        return NULL;
    AUTO_FREE char *text = calloc(1, size_bytes + 1);
    bool is_answered =
        text && (!size_bytes || ask(get_info, handle, device, query, size_bytes, text, NULL));
    return is_answered ? TAKE(text) : NULL;
}

char *properties_ask_text(void *get_info, void *handle, cl_uint query)
{
    return properties_ask_device_text(get_info, handle, NULL, query);
}

bool properties_is_valid(const cl_icd_dispatch *driver, void *handle, enum object_kind kind)
{
    const struct {
        void *get_info;
        cl_uint query;
    } checks[OBJECT_KIND_COUNT] = {
        [OBJECT_PLATFORM] = {driver->clGetPlatformInfo, CL_PLATFORM_PROFILE},
        [OBJECT_DEVICE] = {driver->clGetDeviceInfo, CL_DEVICE_TYPE},
        [OBJECT_CONTEXT] = {driver->clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT},
        [OBJECT_QUEUE] = {driver->clGetCommandQueueInfo, CL_QUEUE_CONTEXT},
        [OBJECT_MEMORY] = {driver->clGetMemObjectInfo, CL_MEM_CONTEXT},
        [OBJECT_SAMPLER] = {driver->clGetSamplerInfo, CL_SAMPLER_CONTEXT},
        [OBJECT_PROGRAM] = {driver->clGetProgramInfo, CL_PROGRAM_CONTEXT},
        [OBJECT_KERNEL] = {driver->clGetKernelInfo, CL_KERNEL_PROGRAM},
        [OBJECT_EVENT] = {driver->clGetEventInfo, CL_EVENT_COMMAND_TYPE},
    };
    char answer[64];
    return ask(checks[kind].get_info, handle, NULL, checks[kind].query, sizeof answer, answer,
               NULL);
}

size_t properties_program_devices(const cl_icd_dispatch *driver, cl_program program,
                                  cl_device_id *devices, size_t limit)
{
    size_t size_bytes = 0;
    bool is_answered = ask(driver->clGetProgramInfo, program, NULL, CL_PROGRAM_DEVICES,
                           limit * sizeof *devices, devices, &size_bytes);
    return is_answered ? LESSER(size_bytes / sizeof *devices, limit) : 0;
}

void properties_write(struct thread *thread, const struct object *object, uint64_t device_number,
                      const char *name, struct text value)
{
    struct property_record property = {object_number(object), device_number};
    thread_write(thread, &(struct record){RECORD_PROPERTY,
                                          .value = object->kind,
                                          RECORD_WORDS(property),
                                          {text_of(name), value}});
}

static void write_answer(struct thread *thread, void *get_info, const struct object *object,
                         cl_device_id device, const struct query *query)
{
    void *handle = (void *)object->handle;
    uint64_t number = 0;
    char digits[24];
    AUTO_FREE char *text = NULL;
    if (!query->size_bytes)
        text = properties_ask_device_text(get_info, handle, device, query->code);
    else if (ask(get_info, handle, device, query->code, query->size_bytes, &number, NULL))
        text = snprintf(digits, sizeof digits, "%" PRIu64, number) > 0 ? strdup(digits) : NULL;
    if (text)
        properties_write(thread, object,
                         object_number(object_find((uint64_t)device, OBJECT_DEVICE)), query->name,
                         text_of(text));
}

static void write_device(struct thread *thread, void *get_info, const struct object *object)
{
    void *handle = (void *)object->handle;
    AUTO_FREE char *extensions = properties_ask_text(get_info, handle, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return;
    for (size_t index = 0; index < LENGTH(device_queries); index++)
        if (!device_queries[index].extension || strstr(extensions, device_queries[index].extension))
            write_answer(thread, get_info, object, NULL, &device_queries[index]);
    cl_device_pci_bus_info_khr bus;
    char address[40];
    if (strstr(extensions, "cl_khr_pci_bus_info") &&
        ask(get_info, handle, NULL, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof bus, &bus, NULL)) {
        snprintf(address, sizeof address, "%04x:%02x:%02x.%x", bus.pci_domain, bus.pci_bus,
                 bus.pci_device, bus.pci_function);
        properties_write(thread, object, 0, "CL_DEVICE_PCI_BUS_INFO_KHR", text_of(address));
    }
}

static void write_kernel_on_device(struct thread *thread, void *get_info,
                                   const struct object *object, cl_device_id device)
{
    for (size_t index = 0; index < LENGTH(kernel_queries); index++)
        write_answer(thread, get_info, object, device, &kernel_queries[index]);
    size_t sizes[3] = {0};
    char text[80];
    ask(get_info, (void *)object->handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes,
        sizes, NULL);
    snprintf(text, sizeof text, "%zux%zux%zu", sizes[0], sizes[1], sizes[2]);
    if (sizes[0])
        properties_write(thread, object,
                         object_number(object_find((uint64_t)device, OBJECT_DEVICE)),
                         "CL_KERNEL_COMPILE_WORK_GROUP_SIZE", text_of(text));
}

static void write_kernel(struct thread *thread, const cl_icd_dispatch *driver,
                         const struct object *object)
{
    cl_program program = (cl_program)properties_ask_number(
        driver->clGetKernelInfo, (void *)object->handle, CL_KERNEL_PROGRAM, sizeof program);
    cl_device_id devices[DEVICE_LIMIT];
    size_t count = program ? properties_program_devices(driver, program, devices, DEVICE_LIMIT) : 0;
    for (size_t device = 0; device < count; device++) {
        cl_build_status status = CL_BUILD_NONE;
        ask(driver->clGetProgramBuildInfo, program, devices[device], CL_PROGRAM_BUILD_STATUS,
            sizeof status, &status, NULL);
        if (status == CL_BUILD_SUCCESS)
            write_kernel_on_device(thread, driver->clGetKernelWorkGroupInfo, object,
                                   devices[device]);
    }
}

static void write_image(struct thread *thread, void *get_info, const struct object *object)
{
    static const cl_uint sides[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
    char shape[80] = "";
    for (size_t index = 0, length = 0; index < LENGTH(sides); index++) {
        uint64_t side =
            properties_ask_number(get_info, (void *)object->handle, sides[index], sizeof(size_t));
        if (side)
            length += (size_t)snprintf(shape + length, sizeof shape - length, "%s%" PRIu64,
                                       length ? "x" : "", side);
    }
    properties_write(thread, object, 0, "shape", text_of(shape));
}

void properties_write_all(struct thread *thread, const cl_icd_dispatch *driver,
                          const struct object *object)
{
    if (object->kind == OBJECT_PLATFORM)
        for (size_t index = 0; index < LENGTH(platform_queries); index++)
            write_answer(thread, driver->clGetPlatformInfo, object, NULL, &platform_queries[index]);
    else if (object->kind == OBJECT_DEVICE)
        write_device(thread, driver->clGetDeviceInfo, object);
    else if (object->kind == OBJECT_KERNEL)
        write_kernel(thread, driver, object);
    else if (object->word & WORD_IMAGE)
        write_image(thread, driver->clGetImageInfo, object);
}
