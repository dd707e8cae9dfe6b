// A binding ties a thunk to the function that it stands in for.
#pragma once

#include "agent/thunks.h"
#include "api/calls.h"
#include "api/opencl.h"
#include "api/signature.h"

#include <stdatomic.h>

#define SLOT_COUNT (sizeof(cl_icd_dispatch) / sizeof(void *))

// One way into OpenCL: a loader's exported functions, or a driver's dispatch table. The agent
// makes its own calls through `real`, where a function that the route lacks is NULL.
struct route {
    union {
        cl_icd_dispatch real;
        void *slots[SLOT_COUNT];
    };
    struct binding *bindings[SLOT_COUNT];
    bool is_table;
    uint64_t key; // the table's address, or a hash of the library's name
};

// The parameters that duties look at, by their names in the call table.
enum known_parameter {
    KNOWN_QUEUE,
    KNOWN_KERNEL,
    KNOWN_PROGRAM,
    KNOWN_CONTEXT,
    KNOWN_SIZE,
    KNOWN_REGION,
    KNOWN_BLOCKING,
    KNOWN_EVENTS, // a list, after its count
    KNOWN_NEW_EVENT,
    KNOWN_NEW_OBJECTS,
    KNOWN_STATUS,
    KNOWN_QUERY,    // param_name, before the answer's size, place and size returned
    KNOWN_CALLBACK, // before its user data
    KNOWN_OPTIONS,
    KNOWN_COUNT,
};

#define NOT_A_PARAMETER (-1)

struct plan {
    struct signature signature;
    int16_t known[KNOWN_COUNT];
    uint8_t word_count; // to pass on
    uint8_t input_count;
    bool is_plain; // it makes nothing and has no duty, so recording it is all there is to do
    bool passes_rest;
    struct input {
        uint8_t type;
        uint8_t object_kind;
        uint8_t index;
        uint8_t slot; // in the thunk's frame
    } inputs[PARAMETER_LIMIT];
};

struct binding {
    void *real;
    const struct plan *_Atomic plan; // made at the first call
    struct route *route;
    const struct api_call *row;
    const char *name;

    // Where set, this runs in place of tracing: the function is one between loader and driver.
    uint64_t (*intercept)(const struct binding *binding, uint64_t *frame);
};

extern struct binding bindings[THUNK_COUNT];

// The route with this key, made if need be. NULL when there are too many.
struct route *route_with_key(uint64_t key, bool is_table);

// Binds, or binds again, a function of the dispatch table. Gives its hook, or NULL when out of
// them.
void *binding_for_slot(struct route *route, const struct api_call *row, void *real);

// The same for a function that was looked up by name. `model` lacks only its plan.
void *binding_for_name(const struct binding *model);

bool binding_is_hook(const void *function);
const struct binding *binding_of_hook(const void *hook);

const struct plan *binding_make_plan(struct binding *binding);
void bindings_reset_after_fork(void);

// Calls the real function with the frame's arguments.
uint64_t binding_call_real(const struct binding *binding, const uint64_t *frame, size_t word_count);
