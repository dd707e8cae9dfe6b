// The OpenCL functions that have a successor.
#pragma once

#include "model/objects.h"

struct deprecation {
    const char *name;
    int version; // ten times OpenCL's
    const char *successor;
};

extern const struct deprecation deprecations[];
extern const size_t deprecation_count;

// The successor must exist on every device that the program uses. 0 where there is none.
int deprecation_oldest_version(const struct objects *objects);

// NULL where the function is not deprecated in this version.
const struct deprecation *deprecation_of(const char *name, int version);
