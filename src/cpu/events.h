// Events as users name them:
//     cycles, page-faults, r00c0        the kernel's generic names, and raw codes
//     cpu/event=0xc0,umask=1/, msr/tsc/ what sysfs describes; a bare name is looked for there too
//     RETIRED_INSTRUCTIONS              what libpfm4 knows
//     ibs-op, ibs-fetch, loads          instruction-based sampling
//     assess, branches, data-access, instruction-access, l2      presets: several events each
// An event may end in :u or :k (user or kernel only), :p to :ppp (precise), and then in @PERIOD.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "cpu/counter.h"

struct event {
    char name[128];                    // as given, without the period
    struct perf_event_attr attributes; // what the event is; nothing of how it is to be used
    uint64_t period;                   // 0 where none was given
    bool is_optional;                  // from a preset, which does with the events there are
    bool has_addresses;                // its samples tell of a memory access
    enum {
        IBS_NONE,
        IBS_OP,
        IBS_FETCH
    } ibs;
};

struct event_list {
    struct event *items;
    size_t count;
    size_t capacity;
};

#define EVENT_LIMIT 32

// Appends the events of a list with commas, but none twice. Free the list with array_free.
bool events_parse(const char *text, struct event_list *events, struct error *error);

// Whether it counts nanoseconds.
bool event_is_clock(const struct perf_event_attr *attributes);

// Says why counter_open failed, with a remedy. Always false.
bool event_explain(const struct event *event, int open_errno, struct error *error);
