#include "capture/replay_tables.h"

// clang-format off
DEFINE_STORED_TABLE(ceilings_table, "ceilings",
    [DEVICE_CEILING_DEVICE] = {"device", STORED_BYTES},
    [DEVICE_CEILING_UNITS] = {"compute_units", STORED_INTEGER},
    [DEVICE_CEILING_NAME] = {"name", STORED_BYTES},
    [DEVICE_CEILING_VALUE] = {"value", STORED_REAL});
// clang-format on
