// Writes snapshots to the capture, equal contents once.
#pragma once

#include "base/intern.h"
#include "capture/writer.h"
#include "record/snapshots/spool.h"

struct keeper {
    struct capture_writer *writer;
    bool keeps_contents;
    struct intern_set blocks; // their hashes, numbered as their rows are
};

// `snapshot` is NULL where it is unavailable.
void keeper_add(struct keeper *keeper, const struct spooled_snapshot *entry, bool is_slowed,
                const struct snapshot *snapshot);
