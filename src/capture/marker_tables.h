// The ranges that a program names through hetscope.h.
#pragma once

#include "capture/schema.h"

// Written when the range ends, so an inner one comes before the one around it.
enum {
    MARKER_PID,
    MARKER_TID,
    MARKER_START,
    MARKER_DURATION, // NULL where it never ended
    MARKER_DEPTH,    // 0 for the outermost
    MARKER_NAME,
};
extern const struct stored_table markers_table;
