// Tells which OpenCL device is the GPU that a sensor or a set of counters belongs to.
#pragma once

#include "model/objects.h"

// By PCI address. Where either side has none, by `is_only`: whether no other GPU was measured.
bool gpu_is_device(const char *address, bool is_only, const struct object *device);

bool device_is_processor(const struct object *device);
