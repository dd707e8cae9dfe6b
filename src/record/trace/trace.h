// What the threads that receive an OpenCL trace have in common.
#pragma once

#include "api/kinds.h"
#include "base/intern.h"
#include "protocol/protocol.h"
#include "record/source.h"
#include "record/trace/ticks.h"

#include <pthread.h>

struct trace {
    struct recording *recording;
    struct tick_clock clock; // each drain thread takes a copy
    atomic_llong last_call_id;
    atomic_bool has_gap; // an agent has told of something that it could not trace
    atomic_bool has_opengl;

    pthread_mutex_t lock;
    struct intern_set functions;
};

// One program image with an agent in it.
struct traced_process {
    int64_t id;
    pid_t pid;
    pid_t own_pid; // as it sees itself
    uint64_t link_id;
    struct control_page *control; // NULL once it is gone and its losses are counted
    uint64_t counted_calls;       // of the dropped ones
    uint64_t counted_details;
    atomic_bool is_gone; // it has exited or called exec, and writes no more
};

#define DAMAGE_REASON                                                                              \
    "the program overwrote hetscope's memory inside it, and some records were lost"
#define DAMAGE_REMEDY "look for a wild pointer in the program, with AddressSanitizer say"
