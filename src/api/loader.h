// The OpenCL loader, opened at run time: nothing of ours links to it.
#pragma once

#include "api/opencl.h"
#include "base/error.h"

// Fills in the core functions. Those that an old loader lacks are NULL. Drivers crash and hang, so
// call it in a process of its own.
bool opencl_loader_open(cl_icd_dispatch *functions, struct error *error);
