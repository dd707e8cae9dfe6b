// The occupancy of a recorded dispatch, from what its driver said. Nothing is compiled.
#pragma once

#include "analysis/job.h"
#include "analysis/occupancy.h"
#include "model/commands.h"

struct recorded_occupancy {
    struct occupancy occupancy;
    int64_t vgprs;      // by the driver's build log, or NULL_INTEGER
    const char *source; // measured, estimated or unavailable
    const char *reason; // for the last two, with a remedy
};

struct recorded_occupancy recorded_occupancy_of(const struct operation *operation);

struct work_size recorded_work_size(const struct operation *operation);
