// The events that a kernel is made to trace, and the operations that go with each.
#pragma once

#include "kernel/replay/runtime.h"

// These two only end a lane's trace: it has more to come, or it waits or has ended.
#define EVENT_MORE 0
#define EVENT_END ((1U << (64 - TRACE_EVENT_SHIFT)) - 1)

struct event {
    uint32_t place;        // 0 in a built-in function: the event before the call has it
    uint32_t branch_place; // where a branch comes before any further event
    uint32_t sequel;       // an event that always follows, and so is not traced; or 0
    uint32_t size_bytes;   // 0 but for an access
    uint8_t kind;          // a site_kind
    bool is_atomic;
};

// So much of a counter for each lane that meets the event.
struct tally {
    uint32_t event;
    uint32_t place;
    uint32_t counter;
    uint32_t amount;
};

// A function's first stretch is not traced: it has the lanes of its calls.
struct inheritance {
    uint32_t heir;
    uint32_t event;
};

struct event_table {
    ARRAY(struct event) events;
    ARRAY(struct tally) tallies;
    ARRAY(struct inheritance) inheritances; // callees first
    uint32_t kernel_event;
};

// Gives each loop one way back to its start.
void events_join_latches(struct build *build);

// Makes the table, as the build's `tool_data`.
void events_instrument(struct build *build);
void events_free(struct build *build);
