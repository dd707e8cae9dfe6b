// One call on its way through a hook.
#pragma once

#include "agent/binding.h"
#include "agent/objects.h"
#include "agent/thread.h"

// Enough for every property that a queue can have today, several times over.
#define QUEUE_PROPERTY_WORDS 34

struct call {
    struct thread *thread;
    const struct binding *binding;
    const struct plan *plan;
    uint64_t *frame; // a duty may change the arguments here before the real call
    bool is_recorded;
    uint64_t start_ticks;

    // Set once the real function has returned.
    uint64_t end_ticks;
    uint64_t result;
    cl_int status;
    cl_uint listed_count;     // of the objects that it lists or makes several of
    struct object *made;      // what it returned
    struct object *new_event; // what it gave the program through `event`

    // What a duty keeps from before the real call for after it.
    union {
        struct released {
            enum object_kind kind;
            uint64_t number; // 0 unless this was the last reference
            uint64_t size_bytes;
            bool may_be_last;
        } released;
        struct build *build;
        bool is_profiling_forced;
        struct {
            struct queue *queue;
            cl_event own_event;
            cl_event fences[2]; // around a command on a shadow queue
            bool is_shadowed;
            cl_command_type stands_for;
            struct chosen_dispatch *snapshot;
            struct snapshot_job *postponed; // by the debugger
        } enqueue;
    };
};

// What the agent does around some calls. Any step may be NULL.
struct duty {
    // Stands in for call_real. Its time counts as the call's.
    void (*perform)(struct call *call);
    // After the call has been recorded, and what it made has been described.
    void (*follow_up)(struct call *call);
};

// Sets `result` and `status`.
void call_real(struct call *call);

struct callback {
    void *function;
    void *user_data;
    cl_int event_status; // that an event's callback is for
};

// Like call_real, with `wrapper` in place of the program's callback, which is to be called once.
// The wrapper gets the program's own from its user data, through call_take_callback.
void call_real_with_callback(struct call *call, void *wrapper);
struct callback call_take_callback(void *user_data);

// Sets the status that the program gets.
void call_set_status(struct call *call, cl_int status);

static inline uint64_t *call_word(const struct call *call, size_t index)
{
    return &call->frame[frame_slot(index)];
}

// The word `offset` places after a known parameter, or 0 where the function lacks it.
static inline uint64_t call_known(const struct call *call, enum known_parameter known, int offset)
{
    int index = call->plan->known[known];
    return index == NOT_A_PARAMETER ? 0 : *call_word(call, (size_t)index + (size_t)offset);
}

static inline const cl_icd_dispatch *call_driver(const struct call *call)
{
    return &call->binding->route->real;
}

// For records that tell of what this call did.
static inline unsigned call_record_flags(const struct call *call)
{
    return call->is_recorded ? FLAG_OF_LAST_CALL : 0;
}

// Of a query that succeeded: where its answer lies, if the program asked for this one.
static inline void *call_answer(const struct call *call, cl_uint query)
{
    return call->status == CL_SUCCESS && (cl_uint)call_known(call, KNOWN_QUERY, 0) == query
               ? (void *)call_known(call, KNOWN_QUERY, 2)
               : NULL;
}
