// Finds a thread that can start another without harm, and stops it.
#pragma once

#include "record/attach/image.h"
#include "record/attach/tracee.h"

struct safe_point {
    struct image image;
    uint64_t image_id;
    uint64_t trap;
    struct tracee tracee;
    int64_t stopped_ns; // on CAPTURE_CLOCK
};

// `point` starts as zeros.
bool safe_point_stop(pid_t pid, int64_t deadline_ns, struct safe_point *point, struct error *error);
