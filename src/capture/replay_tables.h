// The stored tables of what replays on the host found: modelled counters, and faults in kernels.
#pragma once

#include "capture/schema.h"

// What `hetscope info --benchmark` measured of a device with this name and these compute units.
enum {
    DEVICE_CEILING_DEVICE,
    DEVICE_CEILING_UNITS,
    DEVICE_CEILING_NAME,
    DEVICE_CEILING_VALUE,
};
extern const struct stored_table ceilings_table;

// A row for each dispatch that was to be replayed. One with a reason was not, and has no figures.
enum {
    STORED_REPLAY_ID,
    STORED_REPLAY_PROCESS, // with the serial, its command
    STORED_REPLAY_SERIAL,
    STORED_REPLAY_KERNEL,
    STORED_REPLAY_DISPATCH,
    STORED_REPLAY_IS_CHECK,
    STORED_REPLAY_REASON,
    STORED_REPLAY_REMEDY,
    STORED_REPLAY_TARGET, // that was modelled in place of the device; or empty
    STORED_REPLAY_WAVE_SIZE,
    STORED_REPLAY_SECTOR_BYTES,
    STORED_REPLAY_BANK_COUNT, // 0 for a CPU
    STORED_REPLAY_WORK_ITEMS,
    STORED_REPLAY_WAVES,
    STORED_REPLAY_GROUPS,
    STORED_REPLAY_REPLAYED_GROUPS,
    STORED_REPLAY_ASSUMED_SIZE, // of a group, where the program left it to the driver; or empty
    STORED_REPLAY_MEMORY_BYTES, // of the buffers and images that the kernel was given
    STORED_REPLAY_OUTPUT,       // exact, rounded or different; empty where it was not compared
    STORED_REPLAY_COMPARISON,
    STORED_REPLAY_COMPILE_TIME,
    STORED_REPLAY_RUN_TIME,
};
extern const struct stored_table replays_table;

#define OUTPUT_DIFFERENT "different"

// The sources and headers in which something was counted or found. Ids count from 1.
enum {
    REPLAY_FILE_ID,
    REPLAY_FILE_NAME,
    REPLAY_FILE_TEXT,
};
extern const struct stored_table replay_files_table;

// A row for each line and counter that is not 0. inspection/metrics.c has the names.
enum {
    LINE_COUNT_REPLAY,
    LINE_COUNT_FILE,
    LINE_COUNT_LINE,
    LINE_COUNT_NAME,
    LINE_COUNT_VALUE,
};
extern const struct stored_table line_counts_table;

// The first of its rule, place and variable in one dispatch. File 0 is none.
enum {
    KERNEL_FAULT_REPLAY,
    KERNEL_FAULT_RULE,
    KERNEL_FAULT_MESSAGE,
    KERNEL_FAULT_VARIABLE,
    KERNEL_FAULT_COUNT,
    KERNEL_FAULT_FILE,
    KERNEL_FAULT_LINE,
    KERNEL_FAULT_ITEM,
    KERNEL_FAULT_OTHER_FILE,
    KERNEL_FAULT_OTHER_LINE,
    KERNEL_FAULT_OTHER_ITEM,
};
extern const struct stored_table kernel_faults_table;
