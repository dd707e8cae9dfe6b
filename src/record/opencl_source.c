#include "record/source.h"

#include "capture/run_tables.h"

static bool prepare(struct recording *recording, UNUSED void **state, UNUSED struct error *error)
{
    capture_add_gap(recording->writer, "opencl", "this build has no OpenCL agent", "",
                    NULL_INTEGER);
    return true;
}

const struct source opencl_source = {.prepare = prepare};
