// One row of the timeline: slices in order of start, under a pyramid of summaries. Drawing visits
// only summaries about a pixel wide, so it costs by the pixels and not by the slices.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

#define SLICE_NAME_LIMIT ((1U << 24) - 1)

// Within 0 and TIME_LIMIT_NS, and start_ns <= end_ns.
struct slice {
    int64_t start_ns;
    int64_t end_ns;
    union {
        struct {
            uint64_t id : 40; // of a call, a command or a stack
            uint64_t name : 24;
        };
        double value; // in a lane of readings
    };
};

// Neighbouring slices as one.
struct bucket {
    int64_t start_ns;
    int64_t end_ns;
    double busy_ns;
    double peak_rank; // its duration, or its value
    uint32_t peak;    // the index of the longest slice, or of the highest reading
    uint32_t count;
};

typedef ARRAY(struct slice) slice_list;
typedef ARRAY(struct bucket) bucket_list;

struct lane {
    bool has_values;
    slice_list slices;
    ARRAY(bucket_list) levels; // from the finest to the one that covers all
};

// Call once, when the slices are in order.
void lane_index(struct lane *lane);
void lane_free(struct lane *lane);

// Appends what touches the range: each slice wider than a pixel by itself, and the others merged
// into about one bucket a pixel. A slice lands at most one pixel from where it belongs.
void lane_draw(const struct lane *lane, int64_t from_ns, int64_t to_ns, int64_t pixel_ns,
               bucket_list *out);

// The index of the first slice that starts at or after the time; the count where none does.
size_t lane_seek(const struct lane *lane, int64_t time_ns);
