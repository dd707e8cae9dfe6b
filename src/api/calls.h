// Every function that the agent traces: one row each, in opencl_calls.c.
#pragma once

#include "api/kinds.h"

#include <stddef.h>

// What the agent does around a call, besides recording it and describing what it makes.
enum call_duty {
    DUTY_NONE,
    DUTY_RETAIN,
    DUTY_RELEASE, // of the last object among the parameters
    DUTY_QUERY,   // may tell a reference count, which our own references must not change
    DUTY_LOOK_UP,
    DUTY_CREATE_QUEUE,
    DUTY_SET_QUEUE_PROPERTY,
    DUTY_QUERY_QUEUE,
    DUTY_QUERY_EVENT,
    DUTY_QUERY_PROFILING,
    DUTY_ENQUEUE,
    DUTY_FINISH,
    DUTY_WAIT,
    DUTY_SET_EVENT_CALLBACK,
    DUTY_SET_DESTRUCTOR,
    DUTY_CREATE_PROGRAM,
    DUTY_BUILD,
    DUTY_COUNT,
};

struct api_call {
    const char *name;
    int slot;               // in the ICD dispatch table, or NO_SLOT
    const char *parameters; // api/signature.h
    enum call_duty duty;
    enum command_kind command;
    const char *label; // a program's origin, or a build's step
};

#define NO_SLOT (-1)

extern const struct api_call opencl_calls[];
extern const size_t opencl_call_count;

// The row for a function. One that has none gets a row that passes its arguments on unread.
const struct api_call *opencl_call_named(const char *name);
