// A snapshot on a real device. It lives in a child process, which frees nothing.
#pragma once

#include "api/loader.h"
#include "tuning/trial.h"

struct rigged_memory {
    cl_mem handle; // NULL for SVM
    void *pointer;
    const struct snapshot_image *image; // where it is one, and lies in no buffer
    const uint8_t *before;              // with pointers that hold in this process
    const uint8_t *expected;            // NULL until known
    uint8_t *found;
    bool is_dirty; // a run leaves it other than it was before
};

struct rig {
    const struct experiment *experiment;
    const struct snapshot *snapshot;
    cl_icd_dispatch cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    struct rigged_memory *memories;
    uint64_t *handles; // of each argument that is an object

    // Of the latest build.
    const struct trial *built;
    cl_kernel kernel;
    struct error build_error;
    int64_t build_ns;
    size_t variable_bytes; // of program-scope variables, which only a new build resets
};

bool rig_succeeds(cl_int status, const char *what, struct error *error);

// Chooses the device, and gives its name.
bool rig_open(struct rig *rig, char *name, size_t name_size, struct error *error);

// Builds again only if the trial's source or options are new, or the program keeps state.
bool rig_build(struct rig *rig, const struct trial *trial, struct error *error);

bool rig_allocate(struct rig *rig, struct error *error);
bool rig_set_arguments(const struct rig *rig, const struct trial *trial, struct error *error);

// Puts back what the dirty memories held before the dispatch.
bool rig_restore(const struct rig *rig, struct error *error);

// Reads all memories, and notes which are dirty.
bool rig_read(const struct rig *rig, struct error *error);

void rig_measure(struct rig *rig, const struct trial *trial, struct outcome *outcome);
