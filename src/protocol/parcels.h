// Bulk data goes in a parcel: shared memory that comes with a message. The sending thread is held
// until the recorder closes the connection, and may then read an answer in the parcel.
//   kernel    a struct kernel_tally, the first time that a kernel of some name is dispatched
//   snapshot  a snapshot's file, then a struct parcel_label; the dispatch is kept from the device
//   result    the same parcel once it is complete; or a label alone, where none could be taken
#pragma once

#include "base/error.h"
#include "protocol/protocol.h"

#define KERNEL_NAME_BYTES 1024

struct kernel_tally {
    // Written by the agent, which goes on counting here.
    alignas(PAGE_BYTES) char name[KERNEL_NAME_BYTES];
    atomic_llong seen;

    // The recorder's answer.
    int64_t is_chosen;
    int64_t first, last; // takes all of these dispatches; both 0 for a few of each shape
    int64_t may_lack_source;
    int64_t wants_result;
    uint64_t skipped_vendor; // the CL_DEVICE_VENDOR_ID of devices that get none; or 0
    uint64_t limit_bytes;

    atomic_llong begun; // by the agent: dispatches for which a result is to come
};

struct parcel_label {
    alignas(PAGE_BYTES) int64_t serial;
    int64_t dispatch;
    char kernel[KERNEL_NAME_BYTES];
    char reason[512]; // empty unless it is unavailable
    char remedy[512];
    char siblings[2000]; // the kernels of a program without source, with ; between
    int64_t error_code;  // of the reason
};

// The reason takes a program's label, as in Program#3; the remedy takes a kernel's name.
#define NO_SOURCE_REASON "%s has no source: it was loaded from a binary or from SPIR-V"
#define NO_SOURCE_REMEDY                                                                           \
    "give the source with --source '%s=FILE [OPTION]...', or turn off the program's cache of "     \
    "kernels (OPENCV_OPENCL_CACHE_ENABLE=0 for OpenCV, PYOPENCL_NO_CACHE=1 for PyOpenCL)"
