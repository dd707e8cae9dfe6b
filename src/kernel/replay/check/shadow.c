#include "kernel/replay/check/shadow.h"

#include "kernel/replay/group.h"

#include <sys/mman.h>

// 128 MiB of records.
#define SLOT_BUDGET (1 << 17)
#define SUPPLY_SLOTS 32

// Room for what the runners' supplies leave unused.
#define SPARE_SLOTS (1 << 16)

struct folded_chunk {
    uint64_t read;
    uint64_t written;
    uint64_t atomic;
};

uint64_t shadow_reserve(struct shadow *shadow, uint64_t granule_count)
{
    uint64_t first = shadow->chunk_count * CHUNK_GRANULES;
    shadow->chunk_count += granule_count / CHUNK_GRANULES + 1;
    return first;
}

void shadow_start(struct shadow *shadow, struct pins *pins)
{
    uint64_t count = shadow->chunk_count;
    if (2 * count + SPARE_SLOTS > UINT32_MAX)
        _exit(GROUP_OUT_OF_MEMORY);
    shadow->pool_count = (uint32_t)count + SPARE_SLOTS;
    shadow->taken_count = 1;
    shadow->slots = run_allocate(count * sizeof *shadow->slots);
    shadow->records = run_allocate((shadow->pool_count + count) * sizeof *shadow->records);
    // A small dispatch is over before a huge page has been cleared.
    const size_t small_count = 256;
    madvise(shadow->records + small_count,
            (shadow->pool_count - small_count) * sizeof *shadow->records, MADV_HUGEPAGE);
    shadow->tenants = run_allocate(shadow->pool_count * sizeof *shadow->tenants);
    shadow->folded = run_allocate(count * sizeof *shadow->folded);
    shadow->pins = pins;
}

static uint64_t pin_of(const struct shadow *shadow, uint64_t chunk)
{
    return chunk / (shadow->chunk_count / (8 * sizeof *shadow->pins) + 1);
}

// A pinned chunk takes a slot of the pool too, so that pins do not change when the folds come.
uint32_t shadow_add_chunk(struct shadow *shadow, struct run *run, struct slot_supply *supply,
                          uint64_t chunk)
{
    if (supply->next == supply->end) {
        supply->next = atomic_fetch_add(&shadow->taken_count, SUPPLY_SLOTS);
        supply->end = supply->next + SUPPLY_SLOTS;
        if (supply->end > SLOT_BUDGET && !run->wants_rest)
            run->wants_rest = true;
    }
    uint64_t pin = pin_of(shadow, chunk);
    bool is_pinned = shadow->pins->words[pin / 64] >> pin % 64 & 1;
    uint32_t slot = is_pinned ? shadow->pool_count + (uint32_t)chunk : supply->next;
    uint32_t others = 0;
    if (!atomic_compare_exchange_strong(&shadow->slots[chunk], &others, slot))
        return others;
    shadow->tenants[supply->next++] = (uint32_t)chunk + 1;
    return slot;
}

static struct folded_chunk fold_records(const struct granule *records)
{
    struct folded_chunk bits = {0};
    for (unsigned index = 0; index < CHUNK_GRANULES; index++) {
        const struct granule *granule = &records[index];
        union access write = {.word = atomic_load_explicit(&granule->write, memory_order_relaxed)};
        union access read = {.word = atomic_load_explicit(&granule->read, memory_order_relaxed)};
        bits.read |= (uint64_t)(read.word && !read.is_atomic) << index;
        bits.written |= (uint64_t)(write.word && (!write.is_atomic || write.is_shared)) << index;
        bits.atomic |= (uint64_t)(read.is_atomic | write.is_atomic) << index;
    }
    return bits;
}

static void fold_chunk(struct shadow *shadow, uint64_t chunk, uint32_t slot)
{
    struct folded_chunk new = fold_records(shadow->records[slot]);
    struct folded_chunk *old = &shadow->folded[chunk];
    memset(shadow->records[slot], 0, sizeof *shadow->records);
    if ((new.written &(old->read | old->written | old->atomic)) ||
        (new.read &(old->written | old->atomic)) || (new.atomic &(old->read | old->written))) {
        uint64_t pin = pin_of(shadow, chunk);
        shadow->pins->words[pin / 64] |= UINT64_C(1) << pin % 64;
        shadow->has_new_pins = true;
    }
    *old = (struct folded_chunk){old->read | new.read, old->written | new.written,
                                 old->atomic | new.atomic};
}

void shadow_fold(struct shadow *shadow)
{
    for (uint32_t slot = 1; slot < shadow->taken_count; slot++) {
        if (!shadow->tenants[slot])
            continue;
        uint64_t chunk = shadow->tenants[slot] - 1;
        if (shadow->slots[chunk] == slot)
            fold_chunk(shadow, chunk, slot);
        atomic_store_explicit(&shadow->slots[chunk], 0, memory_order_relaxed);
        shadow->tenants[slot] = 0;
    }
    shadow->taken_count = 1;
    shadow->has_folded = true;
}

bool shadow_was_written_before_fold(const struct shadow *shadow, uint64_t number)
{
    const struct folded_chunk *folded = &shadow->folded[number / CHUNK_GRANULES];
    return shadow->has_folded && (folded->written | folded->atomic) >> number % CHUNK_GRANULES & 1;
}

uint64_t shadow_find_written(const struct shadow *shadow, uint64_t chunk)
{
    uint64_t pin = pin_of(shadow, chunk);
    bool is_pinned = shadow->pins->words[pin / 64] >> pin % 64 & 1;
    uint64_t slot = is_pinned ? shadow->pool_count + chunk : shadow->slots[chunk];
    struct folded_chunk live =
        slot ? fold_records(shadow->records[slot]) : (struct folded_chunk){0};
    return live.written | live.atomic | shadow->folded[chunk].written |
           shadow->folded[chunk].atomic;
}
