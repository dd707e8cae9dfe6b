// The waves and memory that counters model: those of the device, or of a target in its place.
#pragma once

#include "analysis/target.h"
#include "replay/replay.h"

struct modelled_machine {
    struct replay_machine sizes;
    const struct target *target; // NULL for the device itself
    bool is_gpu;                 // a CPU has no banks, whatever `sizes` says
};

// `target` may be NULL.
struct modelled_machine modelled_machine_of(const struct snapshot_device *device,
                                            const struct target *target);

// What --target names; NULL where `name` is.
bool modelled_machine_find_target(const char *name, const struct target **target,
                                  struct error *error);
