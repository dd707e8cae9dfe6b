// One dispatch of a kernel, with all that is needed to run it again without its program.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "snapshot/holes.h"

#include <stdint.h>

struct snapshot_file {
    const char *name;
    const char *text; // followed by a NUL
    size_t size;
};

// One run of the compiler. A linked program has several.
struct snapshot_unit {
    struct snapshot_file source; // its name is a plain one, such as program-3.cl
    const char *options;
    // Each is named by a folder of -I joined to what #include says, or by the latter alone.
    ARRAY(struct snapshot_file) headers;
};

// What the real device told the program about itself.
struct snapshot_device {
    const char *name;
    const char *vendor;
    const char *version;    // CL_DEVICE_VERSION
    const char *c_version;  // CL_DEVICE_OPENCL_C_VERSION
    const char *extensions; // with blanks between, as are the features
    const char *features;   // CL_DEVICE_OPENCL_C_FEATURES
    int64_t type;           // CL_DEVICE_TYPE
    int64_t address_bits;
    int64_t has_images;
    int64_t wave_size;      // the warp or wavefront, else the kernel's preferred multiple
    int64_t sub_group_size; // for this launch; 0 without sub-groups
};

// One allocation. Sub-buffers, aliased arguments and images made from buffers are views of one.
struct snapshot_memory {
    const char *name; // as in Buffer#3
    uint64_t size_bytes;
    uint64_t svm_address; // where the program has it, if it is shared virtual memory; else 0
    const uint8_t *before;
    const uint8_t *after; // NULL where the device's result is not known
    // What no host pointer, transfer or mapping has filled. So many dispatches were given it
    // before, and may have. The identity is the same in their snapshots, and in no other process's.
    struct holes holes;
    uint64_t earlier_dispatches;
    uint64_t identity;
};

// How often one of the program's kernels has been dispatched before.
struct snapshot_runs {
    const char *kernel;
    uint64_t count;
};

enum snapshot_argument_kind {
    SNAPSHOT_VALUE,
    SNAPSHOT_BUFFER, // SVM pointers too
    SNAPSHOT_NULL,
    SNAPSHOT_LOCAL,
    SNAPSHOT_IMAGE,
    SNAPSHOT_SAMPLER,
};

// A size that its type lacks is 1. Layers count as the dimension after the type's last.
struct snapshot_image {
    int64_t type; // CL_MEM_OBJECT_IMAGE2D and the like
    int64_t channel_order;
    int64_t channel_type;
    int64_t pixel_bytes;
    int64_t size[3];
    int64_t pitch_bytes[3]; // from one pixel to the next in each dimension
};

struct snapshot_sampler {
    int64_t is_normalized;
    int64_t addressing; // CL_ADDRESS_CLAMP and the like
    int64_t filter;     // CL_FILTER_NEAREST or CL_FILTER_LINEAR
};

struct snapshot_argument {
    int64_t kind;
    uint64_t size_bytes; // of the value, the local memory, or the view
    const void *value;
    // A buffer or an image is a view of a memory. An SVM pointer's view is the whole allocation,
    // and `pointer_bytes` says how far into that it points.
    uint64_t memory;
    uint64_t offset_bytes;
    uint64_t pointer_bytes;
    uint64_t flags; // its cl_mem_flags, inherited ones included
    struct snapshot_image image;
    struct snapshot_sampler sampler;
};

// All zeros is an empty one. It owns its arrays, its arena and its file.
struct snapshot {
    int64_t command_id; // in the capture; 0 where there is none
    int64_t dispatch;   // counts this kernel's dispatches, from 1
    const char *kernel;
    const char *program; // as in Program#3
    int64_t dimensions;
    // Beyond `dimensions`, offsets are 0 and sizes 1. A local size left to the driver is all zeros.
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3];
    struct snapshot_device device;
    ARRAY(struct snapshot_unit) units;
    ARRAY(struct snapshot_memory) memories;
    ARRAY(struct snapshot_argument) arguments;
    // What may have changed the program-scope variables. The identity is 0 where that is not known.
    uint64_t program_identity;
    ARRAY(struct snapshot_runs) earlier_runs;
    struct arena arena;
    struct snapshot_mapping *mapping; // where snapshot_map made it
};

// Writes it to an empty file. Each memory's contents start on a page of their own. Text that is
// NULL is read back as "".
bool snapshot_write(const struct snapshot *snapshot, int fd, struct error *error);

// Changes it in a file that is written already.
bool snapshot_set_command_id(int fd, int64_t command_id, struct error *error);

// Reads what snapshot_write wrote, and checks every count, index and view against the file. The
// contents are mapped privately and may be written to, so that a replay copies only what it
// changes.
bool snapshot_map(int fd, struct snapshot *snapshot, struct error *error);

// A descriptor of a file that snapshot_map reads: the snapshot's own if it is as it was mapped,
// else a new one in memory. The caller closes it. Writes to mapped contents are never shared: to
// change contents for others, point to a copy.
bool snapshot_share(const struct snapshot *snapshot, int *fd, struct error *error);

void snapshot_free(struct snapshot *snapshot);
