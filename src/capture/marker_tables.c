#include "capture/marker_tables.h"

// clang-format off
DEFINE_STORED_TABLE(markers_table, "markers",
    [MARKER_PID] = {"pid", STORED_INTEGER},
    [MARKER_TID] = {"tid", STORED_INTEGER},
    [MARKER_START] = {"start_ns", STORED_SEQUENCE, ROLE_TIME},
    [MARKER_DURATION] = {"duration_ns", STORED_INTEGER, ROLE_DURATION},
    [MARKER_DEPTH] = {"depth", STORED_INTEGER},
    [MARKER_NAME] = {"name", STORED_BYTES});
// clang-format on
