// As much of OpenCL as piglit's program tests call, with the replay engine as its device. So tests
// that were written for drivers judge the engine by their own expected values.
//
// REPLAYED_WORKER is the path of hetscope-kernel. With REPLAYED_CHECKS set the checker runs in
// place of the counters. REPLAYED_VERSION replaces the device's version.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "snapshot/snapshot.h"

#include <CL/cl.h>

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's header names these
struct _cl_mem {
    struct snapshot_argument view;
    uint8_t *contents;
    bool is_written;
};

struct _cl_program {
    ARRAY(struct snapshot_unit) units;
    ARRAY(struct snapshot_runs) runs;
};

struct _cl_kernel {
    cl_program program;
    char *name;
    struct snapshot_argument arguments[64];
    cl_mem memories[64];
    size_t argument_count;
};
// NOLINTEND(bugprone-reserved-identifier)

// Stands for the platform, the device, and every context, queue and event.
void *replayed_handle(void);

struct snapshot_device replayed_device(void);

// Beyond OpenCL. A header belongs to the last unit.
void replayed_add_unit(cl_program program, const char *name, const char *text, const char *options);
void replayed_add_header(cl_program program, const char *name, const char *text);
// What the last dispatch printed, then its findings; or why it failed.
const char *replayed_report(void);
