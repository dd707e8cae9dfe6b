// The snapshots of one recording. Their contents wait in one nameless temporary file.
#pragma once

#include "record/snapshots/options.h"

#include <sys/types.h>

// A dispatch that was chosen.
struct spooled_snapshot {
    struct dispatch_key key;
    const char *kernel;
    int64_t dispatch;
    const char *reason; // why it is unavailable; NULL where it was taken
    const char *remedy;
    off_t offset_bytes;
    off_t size_bytes; // 0 where the contents were not spooled
};

// Of all dispatches of kernels with one name. Those seen and not counted further were not chosen.
struct kernel_census {
    const char *kernel;
    bool is_chosen; // not left out by --kernel
    int64_t seen;
    int64_t taken;
    int64_t unavailable;
    const char *reason; // of the first that was unavailable, or NULL
    const char *remedy;
};

// All zeros is an empty one.
struct snapshot_spool {
    ARRAY(struct spooled_snapshot) snapshots;
    ARRAY(struct kernel_census) kernels;
    FILE *file;
    off_t end_bytes;
    struct arena arena;
};

// Its `command_id` is 0. The caller frees it.
bool snapshot_spool_load(const struct snapshot_spool *spool, const struct spooled_snapshot *entry,
                         struct snapshot *snapshot, struct error *error);

bool snapshot_spool_store(struct snapshot_spool *spool, struct spooled_snapshot *entry,
                          const struct snapshot *snapshot, struct error *error);
void snapshot_spool_free(struct snapshot_spool *spool);
