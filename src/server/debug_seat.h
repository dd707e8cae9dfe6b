// The one debugging session that the page shows. What it debugs comes from the command line, the
// shelf or the project, never from a request.
#pragma once

#include "debug/debugger.h"

#include <pthread.h>
#include <stdatomic.h>

// It outlives its place in the seat for as long as requests are using it.
struct seated_session {
    struct debugger *debugger;
    int64_t number;   // from 1
    const char *kind; // program, process or capture
    char *title;
    bool traces_opengl;
    atomic_int holder_count;
    atomic_int grid_count; // multi-watches that are being worked out
};

struct debug_seat {
    pthread_mutex_t lock;
    struct seated_session *session; // NULL until one is opened
    int64_t opened_count;
};

void debug_seat_init(struct debug_seat *seat);

// Opens a debugger as the page needs it.
bool debug_seat_prepare(const struct debug_target *target, struct debugger **out,
                        struct error *error);

// Takes a debugger that was prepared for this target, and ends the session before.
void debug_seat_take(struct debug_seat *seat, struct debugger *debugger,
                     const struct debug_target *target);

// Both in one.
bool debug_seat_open(struct debug_seat *seat, const struct debug_target *target,
                     struct error *error);
void debug_seat_vacate(struct debug_seat *seat);

// NULL where there is none.
struct seated_session *debug_seat_hold(struct debug_seat *seat);
void seated_session_release(struct seated_session *session);
DEFINE_CLEANUP(struct seated_session, seated_session_release)

#define HELD_SESSION AUTO(seated_session_release_at_exit) struct seated_session
