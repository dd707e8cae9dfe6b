#include "api/names.h"

#include "base/map.h"

#include <CL/cl.h>
#include <inttypes.h>
#include <pthread.h>

// Below this, numbers are flags and states, whose meaning depends on the parameter.
#define FIRST_ENUMERANT CL_PLATFORM_PROFILE

struct constant {
    int64_t value;
    const char *name;
};

static const struct constant constants[] = {
    {CL_SUCCESS, "CL_SUCCESS"},
#include "opencl_constants.inc"
};

static struct map index_by_value;

// Of several names for a value, the first wins: the core's come before the extensions'.
static void index_constants(void)
{
    for (size_t index = LENGTH(constants); index-- > 0;)
        *map_insert(&index_by_value, (uint64_t)constants[index].value) = index;
}

static const char *find_name(uint64_t value)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_constants);
    const uint64_t *index = map_find(&index_by_value, value);
    return index ? constants[*index].name : NULL;
}

const char *opencl_status_name(int64_t status)
{
    return status <= 0 ? find_name((uint64_t)status) : NULL;
}

const char *opencl_enum_name(uint64_t value)
{
    return value >= FIRST_ENUMERANT && value <= UINT16_MAX ? find_name(value) : NULL;
}

// clang-format off
#define FLAG(set, name) {set, name, #name}
static const struct {
    const char *set;
    uint64_t bits;
    const char *name;
} flag_names[] = {
    FLAG("mem", CL_MEM_READ_WRITE), FLAG("mem", CL_MEM_WRITE_ONLY), FLAG("mem", CL_MEM_READ_ONLY),
    FLAG("mem", CL_MEM_USE_HOST_PTR), FLAG("mem", CL_MEM_ALLOC_HOST_PTR),
    FLAG("mem", CL_MEM_COPY_HOST_PTR), FLAG("mem", CL_MEM_HOST_WRITE_ONLY),
    FLAG("mem", CL_MEM_HOST_READ_ONLY), FLAG("mem", CL_MEM_HOST_NO_ACCESS),
    FLAG("mem", CL_MEM_SVM_FINE_GRAIN_BUFFER), FLAG("mem", CL_MEM_SVM_ATOMICS),
    FLAG("mem", CL_MEM_KERNEL_READ_AND_WRITE),
    FLAG("map", CL_MAP_READ), FLAG("map", CL_MAP_WRITE), FLAG("map", CL_MAP_WRITE_INVALIDATE_REGION),
    FLAG("migrate", CL_MIGRATE_MEM_OBJECT_HOST),
    FLAG("migrate", CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
    FLAG("queue", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), FLAG("queue", CL_QUEUE_PROFILING_ENABLE),
    FLAG("queue", CL_QUEUE_ON_DEVICE), FLAG("queue", CL_QUEUE_ON_DEVICE_DEFAULT),
    FLAG("device", CL_DEVICE_TYPE_ALL), FLAG("device", CL_DEVICE_TYPE_DEFAULT),
    FLAG("device", CL_DEVICE_TYPE_CPU), FLAG("device", CL_DEVICE_TYPE_GPU),
    FLAG("device", CL_DEVICE_TYPE_ACCELERATOR), FLAG("device", CL_DEVICE_TYPE_CUSTOM),
};
// clang-format on

void opencl_append_flags(struct buffer *out, const char *set, uint64_t flags)
{
    const char *separator = "";
    for (size_t index = 0; index < LENGTH(flag_names); index++) {
        uint64_t bits = flag_names[index].bits;
        if ((flags & bits) == bits && strcmp(set, flag_names[index].set) == 0) {
            buffer_append_text(out, separator);
            buffer_append_text(out, flag_names[index].name);
            separator = "|";
            flags &= ~bits;
        }
    }
    if (flags || !*separator)
        buffer_format(out, "%s%#" PRIx64, separator, flags);
}
