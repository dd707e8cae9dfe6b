// The stored tables of an OpenGL trace. Its calls and objects are in those of opencl_tables.h: an
// object's `parent` is the context that made it and its `flags` is the name that OpenGL gave it,
// and it may have these properties, numbers being in decimal:
//   storage   bytes, target, format, width, height, depth, levels and samples, between spaces
//   label     as the program gave it
//   type      of a shader, with its `source`
//   linked    of a program: how many shaders there had been, then the names of its own
#pragma once

#include "api/kinds.h"
#include "capture/schema.h"

// A row for each draw and the like, and for each call that may end a frame or bound a debug group.
enum {
    WORK_PROCESS,
    WORK_CONTEXT,
    WORK_SERIAL, // from 1 in each context; 0 where it was not timed
    WORK_KIND,   // enum work_kind
    WORK_CALL_ID,
    WORK_TID,
    WORK_FUNCTION,
    WORK_START, // of the call, or from glBegin to glEnd
    WORK_DURATION,
    WORK_MODE,     // these three are NULL where the call does not say
    WORK_VERTICES, // of one instance
    WORK_INSTANCES,
    WORK_CALLS, // in the context since its last row, with this one; NULL after a lost row
    WORK_REDUNDANT_CALLS,
    WORK_NAME, // of a debug group
};
extern const struct stored_table work_table;

// From timestamp queries before and after the work, set on the capture's clock by a reading of both
// clocks at most a quarter of a second before they were collected.
enum {
    WORK_TIME_PROCESS,
    WORK_TIME_CONTEXT,
    WORK_TIME_SERIAL,
    WORK_TIME_START,
    WORK_TIME_DURATION,
};
extern const struct stored_table work_times_table;
