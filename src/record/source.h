// A source is one kind of measurement: OpenCL calls, CPU samples, power. The session calls these
// in this order, on the main thread; a source that needs threads starts its own.
#pragma once

#include "capture/writer.h"
#include "record/settings.h"
#include "symbols/stack_store.h"

#include <sys/types.h>

struct recording {
    const struct record_settings *settings;
    struct capture_writer *writer;
    struct stack_store *stacks;
    struct held_objects *held_objects;   // NULL without --keep-last
    struct snapshot_desk *snapshot_desk; // NULL where none is taken
    int64_t origin_ns;                   // CAPTURE_CLOCK at the capture's time 0
    pid_t pid;                           // the program; 0 until it exists, and for the whole system
    bool is_paused;
    bool is_program_request; // the latest pause or resume was the program's own wish
    bool is_under_way;       // the program was started or attached to
    _Atomic bool has_exited;
    bool has_hardware_counters;    // NVIDIA's GPUs are being sampled
    _Atomic int stop_signal_count; // of Ctrl-C and its like, passed on to the program
    ARRAY(char *) environment;     // NAME=VALUE, owned: what sources add for a launched program
};

struct source {
    // Before the program exists. Failing refuses the run; what merely cannot be measured here is a
    // gap. Leaving `state` NULL says that this source takes no part.
    bool (*prepare)(struct recording *recording, void **state, struct error *error);

    // A launched program has been forked and waits before its exec; another is already running.
    bool (*start)(void *state, struct error *error);

    void (*set_paused)(void *state, bool is_paused);

    // A few times a second: write the rows held so far.
    void (*flush)(void *state);

    // Writes the rest and frees the state. Follows every prepare that set one, started or not.
    void (*finish)(void *state);
};

// One file each.
extern const struct source opencl_source;
extern const struct source cpu_source;
extern const struct source power_source;
extern const struct source counter_source;
extern const struct source snapshot_source;

// Tells the user at once, on stderr, and keeps it in the capture as a gap. Any thread may call it.
void recording_warn(struct recording *recording, const char *subject, const char *reason,
                    const char *remedy);

// Ends the recording soon, and leaves the program running. Any thread may call it.
void recording_request_end(struct recording *recording);

// Pauses or resumes every source soon, as a program may ask. Any thread may call it.
void recording_request_pause(struct recording *recording, bool is_paused);
