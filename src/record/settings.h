#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_DURATION (-1)

struct record_settings {
    char **command; // NULL when attaching
    const char *output_path;
    bool may_replace;
    bool is_quiet;

    int64_t delay_ns;
    int64_t duration_ns;
    bool starts_paused;

    struct {
        bool is_off;
        bool skips_device_times;
        bool keeps_argument_values;
    } opencl;

    struct {
        bool is_off;
    } cpu;

    struct {
        bool is_off;
    } power;
};
