// Everything in a capture that has a place in time, as tracks of lanes.
#pragma once

#include "base/intern.h"
#include "model/amounts.h"
#include "model/lane.h"
#include "model/model.h"

// Slices that overlap take a lane each, up to this many. The last holds all that are left.
#define TRACK_LANE_LIMIT 12

enum track_side {
    SIDE_HOST,
    SIDE_DEVICE,
    SIDE_SENSORS,
};

struct track_kind {
    const char *name;
    enum track_side side;
    const char *subject; // the table whose ids its slices hold, or NULL
    bool can_overlap;
    bool has_values;
    bool is_activity; // its slices are time that a thread or a queue was at work
};

// Tracks are sorted by their kind's side, then by these numbers, then in the order they were added.
struct track_owner {
    int64_t section; // a pid or a device
    int64_t number;  // a tid, a queue or a sensor
    const char *section_name;
    const char *name;
    const char *unit; // may be NULL
    int64_t rank;     // among merged captures; it comes before the other numbers
};

struct track {
    const struct track_kind *kind;
    struct track_owner owner;
    size_t serial;
    ARRAY(struct lane) lanes;
};

struct timeline {
    ARRAY(struct track *) tracks;
    struct intern_set names; // of slices
    struct arena arena;
    int64_t end_ns;
};

const struct timeline *model_timeline(struct model *model) NEVER_NULL;

// The rest is for the files that add tracks, each of which has a line in timeline.c.

void timeline_add_cpu(struct timeline *timeline, struct model *model);
void timeline_add_opencl(struct timeline *timeline, struct model *model);
void timeline_add_opengl(struct timeline *timeline, struct model *model);
void timeline_add_readings(struct timeline *timeline, struct model *model);

// Copies the owner's texts.
struct track *timeline_add_track(struct timeline *timeline, const struct track_kind *kind,
                                 struct track_owner owner) NEVER_NULL;

// One kind's tracks, by thread. Fill in the first three members, and free `by_thread`.
struct thread_tracks {
    struct timeline *timeline;
    struct model *model;
    const struct track_kind *kind;
    struct map by_thread;
    struct track *last; // events come in runs by thread
};

struct track *thread_tracks_get(struct thread_tracks *tracks, int64_t pid, int64_t tid) NEVER_NULL;
void thread_tracks_free(struct thread_tracks *tracks);

// The number for a slice's `name`.
uint32_t timeline_name(struct timeline *timeline, const char *name);

// In any order. The times may be anything; a NULL end is the end of the capture.
static inline void track_add(const struct timeline *timeline, struct track *track,
                             struct slice slice)
{
    int64_t end_ns = slice.end_ns == NULL_INTEGER ? timeline->end_ns : slice.end_ns;
    slice.start_ns = GREATER(LESSER(slice.start_ns, TIME_LIMIT_NS), INT64_C(0));
    slice.end_ns = GREATER(LESSER(end_ns, TIME_LIMIT_NS), slice.start_ns);
    array_push(&track->lanes.items[0].slices, slice);
}
