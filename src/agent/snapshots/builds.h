// What went into each build of a program: its sources, their options and their headers. Headers are
// read here, inside the program, since only here are its folder, its rights and its temporary
// files those that the driver saw.
#pragma once

#include "agent/properties.h"
#include "agent/snapshots/tracking.h"

struct noted_build {
    struct noted_build *older;
    size_t device_count; // 0 for all of the program's
    cl_device_id devices[DEVICE_LIMIT];
    uint64_t fingerprint;
    ARRAY(struct snapshot_unit) units; // a source is empty where there is none
    struct pool pool;
};

// After a call that reached the compiler. Writes the headers to the capture in any case.
void builds_follow(const struct call *call, struct object *program);

// The same for a program that was built before we came.
void builds_adopt(const struct call *call, struct object *program);

// NULL where it is not known.
const struct noted_build *builds_find(struct object *program, cl_device_id device);

bool build_has_source(const struct noted_build *build);
void builds_free(struct noted_build *builds);
