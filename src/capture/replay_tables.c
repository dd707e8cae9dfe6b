#include "capture/replay_tables.h"

// clang-format off
DEFINE_STORED_TABLE(ceilings_table, "ceilings",
    [DEVICE_CEILING_DEVICE] = {"device", STORED_BYTES},
    [DEVICE_CEILING_UNITS] = {"compute_units", STORED_INTEGER},
    [DEVICE_CEILING_NAME] = {"name", STORED_BYTES},
    [DEVICE_CEILING_VALUE] = {"value", STORED_REAL});

DEFINE_STORED_TABLE(replays_table, "replays",
    [STORED_REPLAY_ID] = {"id", STORED_SEQUENCE},
    [STORED_REPLAY_PROCESS] = {"process", STORED_INTEGER},
    [STORED_REPLAY_SERIAL] = {"serial", STORED_SEQUENCE},
    [STORED_REPLAY_KERNEL] = {"kernel", STORED_BYTES},
    [STORED_REPLAY_DISPATCH] = {"dispatch", STORED_INTEGER},
    [STORED_REPLAY_IS_CHECK] = {"is_check", STORED_INTEGER},
    [STORED_REPLAY_REASON] = {"reason", STORED_BYTES},
    [STORED_REPLAY_REMEDY] = {"remedy", STORED_BYTES},
    [STORED_REPLAY_TARGET] = {"target", STORED_BYTES},
    [STORED_REPLAY_WAVE_SIZE] = {"wave_size", STORED_INTEGER},
    [STORED_REPLAY_SECTOR_BYTES] = {"sector_bytes", STORED_INTEGER},
    [STORED_REPLAY_BANK_COUNT] = {"bank_count", STORED_INTEGER},
    [STORED_REPLAY_WORK_ITEMS] = {"work_items", STORED_INTEGER},
    [STORED_REPLAY_WAVES] = {"waves", STORED_INTEGER},
    [STORED_REPLAY_GROUPS] = {"groups", STORED_INTEGER},
    [STORED_REPLAY_REPLAYED_GROUPS] = {"replayed_groups", STORED_INTEGER},
    [STORED_REPLAY_ASSUMED_SIZE] = {"assumed_local_size", STORED_BYTES},
    [STORED_REPLAY_MEMORY_BYTES] = {"memory_bytes", STORED_INTEGER},
    [STORED_REPLAY_OUTPUT] = {"output", STORED_BYTES},
    [STORED_REPLAY_COMPARISON] = {"comparison", STORED_BYTES},
    [STORED_REPLAY_COMPILE_TIME] = {"compile_ns", STORED_INTEGER},
    [STORED_REPLAY_RUN_TIME] = {"run_ns", STORED_INTEGER});

DEFINE_STORED_TABLE(replay_files_table, "replay_files",
    [REPLAY_FILE_ID] = {"id", STORED_SEQUENCE},
    [REPLAY_FILE_NAME] = {"name", STORED_BYTES},
    [REPLAY_FILE_TEXT] = {"text", STORED_BYTES});

DEFINE_STORED_TABLE(line_counts_table, "line_counts",
    [LINE_COUNT_REPLAY] = {"replay", STORED_SEQUENCE},
    [LINE_COUNT_FILE] = {"file", STORED_INTEGER},
    [LINE_COUNT_LINE] = {"line", STORED_SEQUENCE},
    [LINE_COUNT_NAME] = {"name", STORED_BYTES},
    [LINE_COUNT_VALUE] = {"value", STORED_INTEGER});

DEFINE_STORED_TABLE(kernel_faults_table, "kernel_faults",
    [KERNEL_FAULT_REPLAY] = {"replay", STORED_SEQUENCE},
    [KERNEL_FAULT_RULE] = {"rule", STORED_BYTES},
    [KERNEL_FAULT_MESSAGE] = {"message", STORED_BYTES},
    [KERNEL_FAULT_VARIABLE] = {"variable", STORED_BYTES},
    [KERNEL_FAULT_COUNT] = {"count", STORED_INTEGER},
    [KERNEL_FAULT_FILE] = {"file", STORED_INTEGER},
    [KERNEL_FAULT_LINE] = {"line", STORED_INTEGER},
    [KERNEL_FAULT_ITEM] = {"work_item", STORED_BYTES},
    [KERNEL_FAULT_OTHER_FILE] = {"other_file", STORED_INTEGER},
    [KERNEL_FAULT_OTHER_LINE] = {"other_line", STORED_INTEGER},
    [KERNEL_FAULT_OTHER_ITEM] = {"other_work_item", STORED_BYTES});
// clang-format on
