// Brings running processes into a trace.
#pragma once

#include "base/map.h"
#include "record/trace/listener.h"

struct attacher {
    struct recording *recording;
    const char *agent_path;
    const struct recorder_address *address;
    struct agents *agents;
    struct listener *listener;
    struct map tried; // the image id, by pid
};

bool attach_process(struct attacher *attacher, pid_t pid, struct error *error);

// Attaches again after an exec and, with --children, to the descendants that have loaded OpenCL.
// One that refuses is a gap.
void attach_newcomers(struct attacher *attacher);
