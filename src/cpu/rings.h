// The kernel's buffers of perf records, one for each processor, read together in the order of time.
#pragma once

#include "base/array.h"
#include "capture/schema.h"
#include "cpu/counter.h"

struct ring {
    int cpu;
    int fd; // of an idle event of our own, so that the ring outlives every thread that fills it
    struct perf_event_mmap_page *page;
    const char *data;

    uint64_t tail, due, head;
    uint64_t next_time_ns;
};

struct rings {
    ARRAY(struct ring) all;
    size_t size_bytes; // of each
    bool has_been_full;
    _Alignas(uint64_t) char joined[1 << 16]; // a record that the end of its ring has split
};

// Each event that writes to a ring starts from these; one that samples adds PERF_SAMPLE_IP.
struct perf_event_attr rings_base_attributes(void);

// Settles for smaller rings where this user may not lock so much memory. False with errno.
bool rings_open(struct rings *rings, size_t wanted_bytes);
void rings_close(struct rings *rings);

// Hands over the records that are there now. `id` is that of the event's descriptor.
void rings_drain(struct rings *rings, void (*take)(void *context, uint64_t id, struct bytes record),
                 void *context);
