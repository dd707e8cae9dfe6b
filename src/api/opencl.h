// The Khronos headers, with every function that a driver may still have.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl_icd.h>
#include <stdbool.h>

// A driver with no timer may answer with 0, or count up from it, as Mesa 22's Rusticl does.
static inline bool opencl_stamp_is_real(cl_ulong stamp)
{
    return stamp > 16;
}
