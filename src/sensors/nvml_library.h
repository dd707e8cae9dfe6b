// The few declarations of NVIDIA's management library that we use, so that building needs no CUDA.
#pragma once

#include "sensors/sensor.h"

enum {
    NVML_SUCCESS = 0,
    NVML_NOT_SUPPORTED = 3,
    NVML_NO_PERMISSION = 4,
    NVML_DRIVER_NOT_LOADED = 9,
    NVML_FUNCTION_NOT_FOUND = 13,
    NVML_GPU_IS_LOST = 15,
    NVML_VERSION_MISMATCH = 18,
};

// A function of the library. One that it lacks answers NVML_FUNCTION_NOT_FOUND.
void *nvml_find(const char *name);
#define NVML_CALL(name, type, ...)                                                                 \
    ({                                                                                             \
        void *nvml_function = nvml_find(name);                                                     \
        nvml_function ? ((__typeof__(type) *)nvml_function)(__VA_ARGS__)                           \
                      : NVML_FUNCTION_NOT_FOUND;                                                   \
    })

bool nvml_check(int status, struct error *error);

// Starts the library, and calls `add` for each GPU with a sensor that names it and whose handle is
// the library's. The library stays loaded and started until the process ends.
void nvml_open_devices(struct sensor_set *set,
                       void (*add)(struct sensor_set *set, struct sensor device));
