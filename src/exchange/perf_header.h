// What a perf recording says about itself: its events, its machine and its binaries. A file keeps
// this in sections before and after the records; a pipe sends it as records.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/intern.h"

#include <linux/perf_event.h>

#define PERF_EVENT_LIMIT 4096
#define PERF_BUILD_ID_LIMIT 20

struct perf_event {
    struct perf_event_attr attributes;
    const char *name; // NULL where the file gives none
};

struct perf_build_id {
    const char *path;
    uint8_t bytes[PERF_BUILD_ID_LIMIT];
    size_t size;
};

struct perf_fact {
    const char *name; // as in a capture's facts
    const char *value;
};

struct perf_header {
    const char *path;
    bool is_pipe;
    uint64_t data_bytes; // UINT64_MAX where the records run to the end of the input
    bool is_unfinished;  // perf was killed before it could complete the file
    bool has_processor_trace;
    bool is_sorted_in_pieces;

    ARRAY(struct perf_event) events;
    struct map event_by_id;
    size_t id_count;
    ARRAY(struct perf_build_id) build_ids;
    ARRAY(struct perf_fact) facts;
    struct map pmu_names; // by perf_event_attr.type: a number in `pmus`
    struct intern_set pmus;

    // One moment on both clocks; zeros unless it was recorded with --clockid.
    uint64_t reference_real_time_ns;
    uint64_t reference_time_ns;

    struct arena texts;
};

// Leaves the descriptor at the first record. Free the header even after a failure.
bool perf_header_read(struct perf_header *header, int fd, const char *path, struct error *error);
void perf_header_free(struct perf_header *header);

// Takes in a record that perf itself made, without its first 8 bytes. Others are ignored.
bool perf_header_take_record(struct perf_header *header, const struct perf_event_header *record,
                             struct cursor body, struct error *error);

#define fail_damaged_perf(error, header, format, ...)                                              \
    fail_with_remedy(error, "copy it again from where it was made, or record it again",            \
                     "%s is damaged: " format, (header)->path, ##__VA_ARGS__)
