// The two records of a call, of whichever API. Between a begin and its commit, the caller encodes.
#pragma once

#include "agent/call_stack.h"
#include "agent/sites.h"
#include "agent/thunks.h"

struct call_entry {
    uint64_t *words; // the time goes in the first, and the arguments follow; NULL if not recorded
    uint32_t site;
};

// `binding` only tells functions apart.
static inline struct call_entry call_begin_entry(struct thread *thread, const void *binding,
                                                 const char *name, const char *parameters,
                                                 const uint64_t *frame)
{
    if (UNLIKELY(link_mode() != MODE_RECORDING))
        return (struct call_entry){0};
    struct site site = {frame[FRAME_RETURN_ADDRESS], binding};
    int index = -1;
    if (LIKELY(thread_can_write(thread) && thread->open_calls < NESTING_LIMIT) &&
        UNLIKELY((index = site_find(thread, site)) < 0))
        index = site_add(thread, site, name, parameters);
    if (UNLIKELY(index < 0) ||
        (call_stack_is_wanted(name) && !call_stack_write(thread, index, frame))) {
        control.dropped_calls++;
        return (struct call_entry){0};
    }
    return (struct call_entry){ring_words(&thread->ring), (uint32_t)index};
}

// Publishes the call before the driver sees it, so that it is there if it never returns. Gives its
// start.
static inline uint64_t call_commit_entry(struct thread *thread, struct call_entry entry,
                                         const uint64_t *end)
{
    uint64_t ticks = entry.words[0] = link_ticks();
    ring_commit(&thread->ring, RECORD_ENTER, thread->open_calls++, entry.site, end);
    return ticks;
}

// Where the exit's words go. NULL where a fork or a new link has taken the entry's ring away.
static inline uint64_t *call_begin_exit(struct thread *thread)
{
    return LIKELY(thread->open_calls && thread->ring.shared) ? ring_words(&thread->ring) : NULL;
}

static inline void call_commit_exit(struct thread *thread, int32_t status, const uint64_t *end)
{
    ring_commit(&thread->ring, RECORD_EXIT, --thread->open_calls, (uint32_t)status, end);
}
