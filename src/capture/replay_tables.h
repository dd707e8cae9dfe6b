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
