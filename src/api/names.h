// OpenCL's constants by name, from the Khronos headers.
#pragma once

#include "base/buffer.h"

#include <stdint.h>

// CL_SUCCESS, CL_INVALID_VALUE... or NULL.
const char *opencl_status_name(int64_t status);

// A query or other enumerant, such as CL_DEVICE_NAME, or NULL. They share one range of numbers.
const char *opencl_enum_name(uint64_t value);

// Appends flags as A|B. `set` is one of mem, map, migrate, queue, device.
void opencl_append_flags(struct buffer *out, const char *set, uint64_t flags);
