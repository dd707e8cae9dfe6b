// A layer that does as NVIDIA's driver does: asked for the times of an unfinished command, it gives
// stale ones and no error.
#include "api/opencl.h"

#include <CL/cl_layer.h>

#define EXPORTED __attribute__((visibility("default")))

static const cl_icd_dispatch *driver;

static cl_int get_stamp(cl_event event, cl_profiling_info name, size_t size, void *answer,
                        size_t *size_out)
{
    cl_int status = driver->clGetEventProfilingInfo(event, name, size, answer, size_out);
    if (status != CL_PROFILING_INFO_NOT_AVAILABLE)
        return status;
    *(cl_ulong *)answer = name;
    return CL_SUCCESS;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_uint) ||
        param_value_size_ret)
        return CL_INVALID_VALUE;
    *(cl_uint *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch table = {.clGetEventProfilingInfo = get_stamp};
    driver = target_dispatch;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
