// The writing end of one thread's ring.
#pragma once

#include "agent/link.h"
#include "protocol/records.h"

#include <string.h>

#define PREFETCH_BYTES 1024

struct ring {
    struct ring_header *shared; // NULL where none could be made
    char *data;
    uint64_t mask;
    uint64_t head;
    uint64_t checked_until; // while `head` is below this, any record fits
    uint64_t dropping_at;   // the tail at which the recorder stopped making progress, plus 1
};

bool ring_create(struct ring *ring);
void ring_destroy(struct ring *ring);

// Wakes the recorder to drain the ring now.
void ring_doorbell(const struct ring *ring);

// Waits for room while the recorder makes progress.
bool ring_make_room(struct ring *ring);

// Whether a record of any size may be written. Exits need not ask: room is kept for them.
static inline bool ring_has_room(struct ring *ring)
{
    return LIKELY(ring->head < ring->checked_until) || ring_make_room(ring);
}

// Where the words of the next record go.
static inline uint64_t *ring_words(const struct ring *ring)
{
    return (uint64_t *)(ring->data + (ring->head & ring->mask)) + 1;
}

// Publishes the record whose words end at `end`.
static inline void ring_commit(struct ring *ring, enum record_type type, unsigned flags,
                               uint32_t value, const uint64_t *end)
{
    uint64_t *start = ring_words(ring) - 1;
    uint64_t word_count = (uint64_t)(end - start);
    *start = type | flags << 8 | word_count << 16 | (uint64_t)value << 32;
    ring->head += word_count * sizeof *start;
    // The recorder's core has read these lines, and taking them back is the dearest part of a
    // record.
    const char *ahead = ring->data + ((ring->head + PREFETCH_BYTES) & ring->mask);
    processor_prefetch_to_write(ahead);
    processor_prefetch_to_write(ahead + CACHE_LINE_BYTES);
    atomic_store_explicit(&ring->shared->head, ring->head, memory_order_release);
}

struct text {
    const char *data;
    size_t size;
};

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

struct record {
    enum record_type type;
    unsigned flags;
    uint32_t value;
    const void *words;
    size_t size_bytes;
    struct text texts[3]; // up to the first without data
};

#define RECORD_WORDS(variable) .words = &(variable), .size_bytes = sizeof(variable)

// False where it was dropped.
bool ring_write(struct ring *ring, const struct record *record);
