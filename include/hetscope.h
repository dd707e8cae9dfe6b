/* libhetscope: markers, pause and resume, and event counting, for C and C++. Link with -lhetscope.
 *
 * Nothing here prints, exits or changes errno. Any thread may call any function; an event set is
 * used by one thread at a time. */
#ifndef HETSCOPE_H
#define HETSCOPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Markers name stretches of the calling thread's time in a recording. They nest: an end closes the
 * thread's latest open marker. The name is copied. With no recorder present they do nothing. */
void hetscope_marker_begin(const char *name);
void hetscope_marker_end(void);

/* Pause and resume the whole recording. `hetscope record --paused` waits for the first resume. */
void hetscope_pause(void);
void hetscope_resume(void);

/* A function that can fail returns false and fills this, unless it is NULL. */
struct hetscope_error {
    char message[256];
    char remedy[256];
};

/* Counters for the thread that opened them, and for the threads and processes that it starts
 * afterwards. They need no recorder. */
struct hetscope_events;

struct hetscope_count {
    const char *name; /* lasts until the set is closed */
    uint64_t value;   /* scaled up where running_ns is less than enabled_ns */
    uint64_t enabled_ns;
    uint64_t running_ns;  /* less where events had to share a hardware counter */
    bool is_available;    /* false where it never got a counter, or is hidden from this user */
    bool includes_kernel; /* false where this user may count user space only */
};

/* `names` is a list such as "cycles,instructions,page-faults". The set starts stopped, at zero. */
bool hetscope_events_open(const char *names, struct hetscope_events **events,
                          struct hetscope_error *error);

/* Accepts NULL. */
void hetscope_events_close(struct hetscope_events *events);

/* Counts add up over all the stretches between a start and a stop. */
bool hetscope_events_start(struct hetscope_events *events, struct hetscope_error *error);
bool hetscope_events_stop(struct hetscope_events *events, struct hetscope_error *error);

/* Sets the counts back to zero, and leaves the set running or stopped. */
bool hetscope_events_reset(struct hetscope_events *events, struct hetscope_error *error);

size_t hetscope_events_count(const struct hetscope_events *events);

/* Fills one count for each event, in the order of `names`, while running or stopped. Fails if
 * `capacity` is less than hetscope_events_count. */
bool hetscope_events_read(struct hetscope_events *events, struct hetscope_count *counts,
                          size_t capacity, struct hetscope_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}

namespace hetscope
{

/* A marker that lasts to the end of the scope: hetscope::marker step("solve"); */
class marker
{
  public:
    explicit marker(const char *name)
    {
        hetscope_marker_begin(name);
    }

    ~marker()
    {
        hetscope_marker_end();
    }

    marker(const marker &) = delete;
    marker &operator=(const marker &) = delete;
};

} /* namespace hetscope */
#endif

#endif
