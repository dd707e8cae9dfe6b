// The dispatches that were chosen for a snapshot, and the snapshots that the capture holds.
#pragma once

#include "model/commands.h"
#include "snapshot/snapshot.h"

struct recorded_snapshot {
    const struct device_command *command; // NULL where the capture lacks it
    const char *kernel;
    int64_t dispatch;
    int64_t memory_bytes; // may be NULL
    bool is_kept;         // it can be loaded
    bool has_result;
    const char *reason; // why it is unavailable; NULL where it was taken
    const char *remedy;
    uint64_t stored_row;
};

struct recorded_snapshots {
    ARRAY(struct recorded_snapshot) all; // in the order of their commands
    struct arena arena;
};

const struct recorded_snapshots *model_snapshots(struct model *model) NEVER_NULL;

// The dispatch that the stored tables know by this process and serial, or NULL.
const struct device_command *model_command_with_serial(struct model *model, int64_t process,
                                                       int64_t serial);

// Fails, with the reason and the remedy, for one that is not kept. The caller frees it.
bool model_load_snapshot(struct model *model, const struct recorded_snapshot *recorded,
                         struct snapshot *snapshot, struct error *error);

// The first kept one with this command id, kernel and dispatch number. 0 or NULL matches any.
bool model_find_snapshot(struct model *model, int64_t command_id, const char *kernel,
                         int64_t dispatch, const struct recorded_snapshot **out,
                         struct error *error);
