// The most that a device can do, as `hetscope info --benchmark` measured it. The figures are kept
// in the user's cache folder, and a capture takes a copy.
#pragma once

#include "capture/writer.h"
#include "model/objects.h"

enum ceiling {
    CEILING_FLOAT,
    CEILING_DOUBLE,
    CEILING_HALF,
    CEILING_GLOBAL,
    CEILING_LOCAL,
    CEILING_TO_DEVICE,
    CEILING_FROM_DEVICE,
    CEILING_LAUNCH,
    CEILING_COUNT,
};

extern const char *const ceiling_names[CEILING_COUNT];

// NaN where one was not measured.
struct ceilings {
    double values[CEILING_COUNT];
};

struct ceilings ceilings_unknown(void);

// A name alone does not tell devices apart: a GPU may be partitioned, and CPUs share names.
bool ceilings_keep(const char *device, int64_t unit_count, const struct ceilings *ceilings,
                   struct error *error);
struct ceilings ceilings_recall(const char *device, int64_t unit_count);

void ceilings_copy_to_capture(struct capture_writer *writer);
struct ceilings ceilings_of_device(struct model *model, const struct object *device);
