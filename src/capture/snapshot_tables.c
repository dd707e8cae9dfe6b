#include "capture/snapshot_tables.h"

// clang-format off
DEFINE_STORED_TABLE(snapshots_table, "snapshots",
    [SNAPSHOT_PROCESS] = {"process", STORED_INTEGER},
    [SNAPSHOT_SERIAL] = {"serial", STORED_SEQUENCE},
    [SNAPSHOT_KERNEL] = {"kernel", STORED_BYTES},
    [SNAPSHOT_DISPATCH] = {"dispatch", STORED_INTEGER},
    [SNAPSHOT_IS_SLOWED] = {"is_slowed", STORED_INTEGER},
    [SNAPSHOT_MEMORY_BYTES] = {"memory_bytes", STORED_INTEGER},
    [SNAPSHOT_HAS_RESULT] = {"has_result", STORED_INTEGER},
    [SNAPSHOT_REASON] = {"reason", STORED_BYTES},
    [SNAPSHOT_REMEDY] = {"remedy", STORED_BYTES},
    [SNAPSHOT_FILE_BYTES] = {"file_bytes", STORED_INTEGER},
    [SNAPSHOT_PLACES] = {"places", STORED_BYTES});

DEFINE_STORED_TABLE(snapshot_blocks_table, "snapshot_blocks",
    [SNAPSHOT_BLOCK_DATA] = {"data", STORED_BYTES});
// clang-format on
