// Works out all of a snapshot but the contents of its memories, and where those are to be read.
#pragma once

#include "agent/snapshots/builds.h"

// Where one of the snapshot's memories is read from.
struct memory_origin {
    cl_mem handle;         // NULL for SVM
    uint64_t offset_bytes; // or the SVM address
    uint64_t size_bytes;
    size_t region[3]; // of an image; else zeros
    bool is_hidden;   // from the host
    bool is_borrowed; // the driver gave us no reference to it
    uint8_t *before;  // where its contents go
    uint8_t *after;
};

struct survey {
    const cl_icd_dispatch *driver;
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
    const char *siblings;                // for the label; may be NULL
    bool is_fine_grained;                // the host may be talking to the kernel while it runs
    bool uses_host_memory;               // SVM, or CL_MEM_USE_HOST_PTR
    struct snapshot snapshot;            // its arrays lie in the pool
    ARRAY(struct memory_origin) origins; // one for each memory
    ARRAY(struct memory_view) views;
    struct pool pool;
};

// The sizes of a dispatch. False where the driver will refuse them, or there is nothing to run.
bool survey_shape(const struct call *call, struct snapshot *snapshot);

cl_device_id survey_device_of(const struct call *call);

// The build that a kernel comes from, or NULL.
const struct noted_build *survey_build(const struct call *call, struct object **program);

bool survey_dispatch(const struct call *call, bool may_lack_source, struct survey *survey,
                     struct error *error);

// Adds the argument, and what it is a view of. Then survey_merge_views makes the memories.
bool survey_add_argument(struct survey *survey, const struct tracked_argument *tracked,
                         struct error *error);
bool survey_add_pointer(struct survey *survey, uint64_t pointer, struct error *error);
bool survey_merge_views(struct survey *survey, struct error *error);
