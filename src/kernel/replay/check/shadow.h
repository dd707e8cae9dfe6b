// The records of global memory's granules, in bounded room.
//
// A chunk of granules gets its records when it is first touched. When too many have, and no group
// is under way, each is folded into three bits a granule. Those still tell whether later groups
// conflict with the earlier ones, but not who those were. So such a chunk is pinned, which keeps
// its records for good, and the dispatch runs again.
#pragma once

#include "kernel/replay/run.h"

// One word, so that other threads see it whole. Interval 0 is no access.
union access {
    struct {
        uint32_t interval;
        uint16_t place : 15;
        uint16_t is_unset : 1; // a write that copied bytes which had no value
        uint16_t index : 13;
        uint16_t is_atomic : 1;
        uint16_t is_shared : 1;  // a read that another group made too; a write that covers one
        uint16_t is_crowded : 1; // or another work-item of its own; see `second_reads`
    };
    uint64_t word;
};

#define ACCESS_PLACE_LIMIT (1 << 15)

struct granule {
    _Atomic uint64_t write;
    _Atomic uint64_t read;
};

#define CHUNK_GRANULES 64

// A bit for each equal share of the chunks. They last from one run to the next.
struct pins {
    uint64_t words[1 << 14];
};

struct shadow {
    uint64_t chunk_count;
    _Atomic uint32_t *slots;                   // for each chunk; 0 where it has no records
    struct granule (*records)[CHUNK_GRANULES]; // for each slot: those of the pool, then the pinned
    uint32_t pool_count;
    _Atomic uint32_t taken_count;
    uint32_t *tenants; // for each slot of the pool: its chunk, from 1
    struct folded_chunk *folded;
    struct pins *pins;
    bool has_folded;
    bool has_new_pins;
};

// Slots that a runner has yet to use. All zeros is none.
struct slot_supply {
    uint32_t next;
    uint32_t end;
};

// Gives the number of the first of so many granules. All are reserved before the shadow starts.
uint64_t shadow_reserve(struct shadow *shadow, uint64_t granule_count);
void shadow_start(struct shadow *shadow, struct pins *pins);

uint32_t shadow_add_chunk(struct shadow *shadow, struct run *run, struct slot_supply *supply,
                          uint64_t chunk);

static inline struct granule *shadow_granule(struct shadow *shadow, struct run *run,
                                             struct slot_supply *supply, uint64_t number)
{
    uint64_t chunk = number / CHUNK_GRANULES;
    uint32_t slot = atomic_load_explicit(&shadow->slots[chunk], memory_order_relaxed);
    if (UNLIKELY(!slot))
        slot = shadow_add_chunk(shadow, run, supply, chunk);
    return &shadow->records[slot][number % CHUNK_GRANULES];
}

// Every supply must be emptied too.
void shadow_fold(struct shadow *shadow);

bool shadow_was_written_before_fold(const struct shadow *shadow, uint64_t number);

// A bit for each of a chunk's granules that the run has written.
uint64_t shadow_find_written(const struct shadow *shadow, uint64_t chunk);
