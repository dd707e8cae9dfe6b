// The processors that kernels can be compiled for. A new one is a row in target.c.
#pragma once

#include "analysis/tools.h"
#include "base/array.h"

enum vendor {
    VENDOR_AMD,
    VENDOR_NVIDIA,
    VENDOR_INTEL,
    VENDOR_HOST,
};

// What one compute unit (an SM, or a work-group processor on RDNA) has to share out.
struct compute_unit {
    int wave_size; // 0 on Intel, where the compiler chooses for each kernel

    int simds;
    int waves_per_simd;
    int groups;             // resident at once
    int vgprs_per_lane;     // in one SIMD's register file
    int vgpr_granule;       // a wave's share is a multiple of this
    int vgprs_per_item;     // the most that one work-item can address
    int lds_bytes;          // local memory
    int lds_granule_bytes;  // a group's share is a multiple of this
    int lds_reserved_bytes; // what the system adds to each group's share
    bool has_scarce_sgprs;

    // Intel's, where a unit is an Xe core, a SIMD a vector engine, and a wave a hardware thread.
    int groups_with_barriers;
    int largest_group;
    const int *lds_shares_kib; // the sizes that a group's share can have, rising; then 0
};

enum target_trait {
    TARGET_IS_DEFAULT = 1,
    TARGET_FLUSHES_DENORMALS = 2,
    TARGET_LACKS_IMAGES = 4,
};

struct target {
    const char *name;
    enum vendor vendor;
    const char *products;
    int version; // AMD: the device libraries' ISA number; NVIDIA: the compute capability
    unsigned traits;
    struct compute_unit unit;  // all zeros where occupancy is not modelled
    int issue_cycles;          // for a wave's plain 32-bit arithmetic
    int double_slowdown;       // of 64-bit against 32-bit floating point
    const char *shader_family; // RADV's name for it, where it has one
};

typedef ARRAY(const struct target *) target_list;

extern const struct target targets[];
extern const size_t target_count;

const char *vendor_name(enum vendor vendor);

// NULL where there is none. Case does not matter.
const struct target *target_find(const char *name);

// Adds what a comma-separated list names: targets, vendors, `default` or `all`.
bool target_select(const char *names, target_list *list, struct error *error);

// Whether what this target needs for OpenCL C, or for a shader, is installed.
bool target_check(const struct target *target, bool is_shader, struct error *error);
