// The stored tables of snapshots. A snapshot is a file (snapshot/layout.h), stored in blocks.
#pragma once

#include "capture/schema.h"

#define SNAPSHOT_BLOCK_BYTES ((size_t)1 << 20)

// A row for each dispatch that was chosen, whether or not its snapshot was taken or kept.
enum {
    SNAPSHOT_PROCESS,
    SNAPSHOT_SERIAL, // of its command
    SNAPSHOT_KERNEL,
    SNAPSHOT_DISPATCH,
    SNAPSHOT_IS_SLOWED,
    SNAPSHOT_MEMORY_BYTES, // NULL where it is unavailable
    SNAPSHOT_HAS_RESULT,
    SNAPSHOT_REASON, // empty unless it is unavailable
    SNAPSHOT_REMEDY,
    SNAPSHOT_FILE_BYTES, // 0 where it is not kept
    SNAPSHOT_PLACES,     // struct block_place, by rising offset; the rest of the file is zeros
};
extern const struct stored_table snapshots_table;

struct block_place {
    uint64_t offset_bytes;
    uint64_t block_row;
};

// No two are equal.
enum {
    SNAPSHOT_BLOCK_DATA
};
extern const struct stored_table snapshot_blocks_table;
