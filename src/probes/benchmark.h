// Measures a device's ceilings. It loads the device for a few seconds.
#pragma once

#include "api/opencl.h"
#include "base/error.h"

// Tells a row for each ceiling under this section, and keeps them for later captures.
void benchmark_device(const cl_icd_dispatch *cl, cl_device_id device, const char *section);

// Tells the ceilings that an earlier benchmark kept, if any.
void benchmark_recall(const cl_icd_dispatch *cl, cl_device_id device, const char *section);
