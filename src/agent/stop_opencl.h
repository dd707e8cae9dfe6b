// The debugger's stops around an OpenCL call.
#pragma once

#include "agent/call.h"
#include "agent/stop.h"

struct opencl_stop {
    struct stop stop; // first, so that a server's pointer leads back here
    struct call *call;
    uint64_t given_frame[PARAMETER_LIMIT + 1]; // before any duty changed it
    char kernel[256];
    struct snapshot_job *job; // of the dispatch, once the debugger has asked for it
    uint64_t postponed;       // the number that the debugger was given for that job; else 0
};

void opencl_stop_before(struct opencl_stop *stop, struct call *call);
void opencl_stop_after(struct opencl_stop *stop);

// Serves the requests that need no OpenCL call, at a stop in another API.
stop_server opencl_serve_elsewhere;
