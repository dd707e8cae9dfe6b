// What the agent keeps for an OpenGL context. Only the thread that has it current touches it.
#pragma once

#include "agent/opengl/driver.h"
#include "agent/thread.h"
#include "api/opengl_calls.h"

#define SETTING_SLOTS 256

// The last value given to some pieces of state. One that is not here is unknown.
struct opengl_settings {
    uint32_t epochs[OPENGL_STATE_LIMIT]; // rise when a piece changes in a way that is not followed
    uint32_t texture_unit;               // 0 where unknown
    struct opengl_setting {
        uint64_t key;
        uint64_t value;
        uint32_t epoch;
    } slots[SETTING_SLOTS];
};

// Timestamp queries, used as a ring.
#define TIMER_COUNT 8192

struct opengl_timers {
    GLuint name_count; // ours are the names from 1 to this, and the program's lie above them
    bool has_query_buffers;
    bool is_running; // there is a stamp before the work that is under way
    bool has_told_of_overflow;
    uint8_t wait_count;
    uint32_t oldest, count;
    uint32_t polled_count; // those that were left when results were last asked for
    uint64_t last_serial, collected_serial;
    uint64_t stopped_ticks; // when the newest stamp was made, if it ends some work; else 0
    uint64_t collected_stamp;
    int64_t clock_read_ns;
    struct work_clock clock;
    bool ends_work[TIMER_COUNT]; // which then began at the stamp before
};

struct opengl_context {
    uint64_t call_count, redundant_count; // since the last record of work
    unsigned kinds_called;                // a bit for each enum opengl_kind, since the newest stamp
    uint64_t vertex_count;                // since glBegin
    bool has_missed_work;                 // the last was not recorded

    // Between glBegin and glEnd, or while a display list is compiled, we make no call of our own.
    bool is_in_primitive, is_in_list;
    GLenum primitive_mode;
    uint64_t primitive_ticks;

    bool may_be_in_primitive; // for the debugger, where a display list may have begun one
    GLenum withheld_error;    // the program's, which we took from the driver

    bool has_driver, was_current, has_swapped;
    struct opengl_driver gl;
    struct opengl_timers timers;
    struct opengl_settings settings;

    // Under the lock of the list of contexts.
    uint64_t number;
    uint64_t share_group; // the number of its first context
    uint64_t handle, display;
    unsigned link_number;  // whose recorder has been told of it
    unsigned holder_count; // after an attach, the threads that we take to have it current
    bool is_egl, is_current, is_destroyed;
    struct opengl_context *next;
};

extern __thread struct opengl_context *opengl_current;

// A display list has glBegin without glEnd, or the reverse. After any list, we may be in between.
extern atomic_bool opengl_has_open_lists;

static inline bool opengl_may_ask(const struct opengl_context *context)
{
    return context->has_driver && !context->is_in_primitive && !context->is_in_list;
}

void opengl_write_gap(struct thread *thread, const char *reason, const char *remedy);
void opengl_contexts_reset_after_fork(void);

// state.c. Gives whether the call sets what is set already.
struct opengl_plan;
bool opengl_state_follow(struct opengl_context *context, const struct opengl_plan *plan,
                         const uint64_t *frame);

// timers.c. Each needs the context current.
void opengl_timers_prepare(struct thread *thread, struct opengl_context *context);
void opengl_timers_start(struct thread *thread, struct opengl_context *context);
uint64_t opengl_timers_stop(struct opengl_context *context); // gives the serial, or 0
// Records the times that are ready, or that become so within `patience_ns`.
void opengl_timers_collect(struct thread *thread, struct opengl_context *context,
                           int64_t patience_ns);

// objects.c
void opengl_write_property(struct thread *thread, enum object_kind kind, uint64_t number,
                           const char *name, struct text value);
// Those of all contexts, for NULL.
void opengl_objects_forget(const struct opengl_context *context, bool with_shared);
void opengl_objects_reset_after_fork(void);
