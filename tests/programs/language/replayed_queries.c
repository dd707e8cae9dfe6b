#include "replayed.h"

#include <string.h>

#define ANSWER size_t room, void *out, size_t *size_out

void *replayed_handle(void)
{
    static char handle;
    return &handle;
}

struct snapshot_device replayed_device(void)
{
    return (struct snapshot_device){
        .name = "replay",
        .vendor = "hetscope",
        .version = getenv("REPLAYED_VERSION") ?: "OpenCL 3.0 replay",
        .c_version = "OpenCL C 1.2 replay",
        .extensions = "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 "
                      "cl_khr_global_int32_base_atomics cl_khr_local_int32_base_atomics "
                      "cl_khr_global_int32_extended_atomics cl_khr_int64_base_atomics "
                      "cl_khr_local_int32_extended_atomics cl_khr_int64_extended_atomics "
                      "cl_khr_3d_image_writes cl_khr_depth_images cl_khr_subgroups "
                      "cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote "
                      "cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic "
                      "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative "
                      "cl_khr_subgroup_clustered_reduce cl_khr_subgroup_rotate "
                      "cl_khr_extended_bit_ops cl_khr_integer_dot_product "
                      "cl_ext_float_atomics cl_intel_subgroups cl_amd_media_ops "
                      "cl_amd_media_ops2",
        .features = "__opencl_c_images __opencl_c_read_write_images __opencl_c_subgroups "
                    "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
                    "__opencl_c_atomic_scope_device __opencl_c_work_group_collective_functions "
                    "__opencl_c_integer_dot_product_input_4x8bit "
                    "__opencl_c_integer_dot_product_input_4x8bit_packed "
                    "__opencl_c_ext_fp32_global_atomic_add",
        .type = CL_DEVICE_TYPE_GPU,
        .address_bits = 64,
        .has_images = true,
        .wave_size = 8,
        .sub_group_size = 8,
    };
}

static cl_int give(const void *value, size_t size, ANSWER)
{
    if (size_out)
        *size_out = size;
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    return CL_SUCCESS;
}

#define GIVE_TEXT(text) give(text, strlen(text) + 1, room, out, size_out)
#define GIVE(type, ...)                                                                            \
    give((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, out, size_out)

static cl_int list_handle(void *handles, cl_uint *count)
{
    if (handles)
        *(void **)handles = replayed_handle();
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(UNUSED cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    return list_handle(platforms, count);
}

cl_int clGetDeviceIDs(UNUSED cl_platform_id platform, UNUSED cl_device_type type,
                      UNUSED cl_uint room, cl_device_id *devices, cl_uint *count)
{
    return list_handle(devices, count);
}

cl_int clGetPlatformInfo(UNUSED cl_platform_id platform, cl_platform_info what, ANSWER)
{
    struct snapshot_device device = replayed_device();
    return GIVE_TEXT(what == CL_PLATFORM_VERSION ? device.version : device.vendor);
}

cl_int clGetDeviceInfo(UNUSED cl_device_id handle, cl_device_info what, ANSWER)
{
    struct snapshot_device device = replayed_device();
    switch (what) {
    case CL_DEVICE_NAME:
        return GIVE_TEXT(device.name);
    case CL_DEVICE_VERSION:
        return GIVE_TEXT(device.version);
    case CL_DEVICE_OPENCL_C_VERSION:
        return GIVE_TEXT(device.c_version);
    case CL_DEVICE_EXTENSIONS:
        return GIVE_TEXT(device.extensions);
    case CL_DEVICE_IMAGE_SUPPORT:
        return GIVE(cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return GIVE(size_t, 4096);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return GIVE(size_t, 4096, 4096, 4096);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info what, ANSWER)
{
    cl_mem_object_type type = (cl_mem_object_type)memory->view.image.type ?: CL_MEM_OBJECT_BUFFER;
    return what == CL_MEM_TYPE ? GIVE(cl_mem_object_type, type) : CL_INVALID_VALUE;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info what, ANSWER)
{
    if (what < CL_IMAGE_WIDTH || what > CL_IMAGE_DEPTH)
        return CL_INVALID_VALUE;
    return GIVE(size_t, (size_t)image->view.image.size[what - CL_IMAGE_WIDTH]);
}
