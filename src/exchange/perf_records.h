// The kernel's records in a perf recording, unpacked and put in the order of their times. perf
// writes each core's buffer in turn, so a sample can come before the mapping that explains it.
#pragma once

#include "capture/schema.h"
#include "exchange/perf_header.h"

struct perf_record {
    struct bytes bytes; // with its header; may be unaligned
    bool is_sample;
    uint64_t time_ns; // 0 for what perf made up to describe the start
    size_t event;     // an index in the header's `events`
};

typedef bool perf_record_taker(void *context, const struct perf_record *record,
                               struct error *error);

// Reads from `fd` to the end of the records. Those that describe the recording go to `header`,
// which may so gain events between two calls of `take`.
bool perf_records_read(struct perf_header *header, int fd, perf_record_taker *take, void *context,
                       struct error *error);
