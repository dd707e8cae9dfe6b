#include "cpu/rings.h"

#include "base/clock.h"
#include "base/file.h"
#include "cpu/pmu.h"
#include "cpu/records.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALLEST_RING_BYTES ((size_t)64 << 10)

struct perf_event_attr rings_base_attributes(void)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type =
            PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
        .disabled = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CAPTURE_CLOCK,
    };
}

static size_t mapped_bytes(const struct rings *rings)
{
    return (size_t)getpagesize() + rings->size_bytes;
}

void rings_close(struct rings *rings)
{
    FOR_EACH (ring, &rings->all) {
        if (ring->page)
            munmap(ring->page, mapped_bytes(rings));
        close(ring->fd);
    }
    array_free(&rings->all);
}

static bool add_ring(struct rings *rings, int cpu)
{
    struct perf_event_attr attributes = rings_base_attributes();
    attributes.exclude_kernel = attributes.watermark = true;
    attributes.wakeup_watermark = (uint32_t)(rings->size_bytes / 4);
    int fd = counter_open(&attributes, 0, cpu, -1, 0);
    if (fd < 0)
        return false;
    struct ring *ring = array_push(&rings->all, (struct ring){cpu, fd});
    char *memory = mmap(NULL, mapped_bytes(rings), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        errno = ENOMEM;
        return false;
    }
    ring->page = (struct perf_event_mmap_page *)memory;
    ring->data = memory + getpagesize();
    return true;
}

static bool add_rings(struct rings *rings, const char *cpus)
{
    for (unsigned long first, last; pmu_next_range(&cpus, &first, &last);)
        for (unsigned long cpu = first; cpu <= last; cpu++)
            if (!add_ring(rings, (int)cpu))
                return false;
    return true;
}

bool rings_open(struct rings *rings, size_t wanted_bytes)
{
    char cpus[4096];
    if (!file_read_line("/sys/devices/system/cpu/online", cpus, sizeof cpus))
        snprintf(cpus, sizeof cpus, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
    for (rings->size_bytes = wanted_bytes; !add_rings(rings, cpus); rings->size_bytes /= 2) {
        int cause = errno;
        rings_close(rings);
        errno = cause;
        if (cause != ENOMEM || rings->size_bytes <= SMALLEST_RING_BYTES)
            return false;
    }
    return true;
}

// Records are made of whole words, so that none is split by the ring's end.
static uint64_t word_at(const struct rings *rings, const struct ring *ring, uint64_t position)
{
    return *(const uint64_t *)(ring->data + (position & (rings->size_bytes - 1)));
}

struct identity {
    size_t size;
    uint64_t id;
    uint64_t time_ns;
};

// A sample has these fields first, around its instruction's address; other records have them last.
static struct identity read_identity(const struct rings *rings, const struct ring *ring)
{
    uint64_t header = word_at(rings, ring, ring->tail);
    size_t size = header >> 48;
    bool is_sample = (uint32_t)header == PERF_RECORD_SAMPLE;
    return (struct identity){size, word_at(rings, ring, ring->tail + (is_sample ? 8 : size - 8)),
                             word_at(rings, ring, ring->tail + (is_sample ? 32 : size - 24))};
}

static void look_ahead(const struct rings *rings, struct ring *ring)
{
    ring->next_time_ns = ring->tail < ring->head ? read_identity(rings, ring).time_ns : UINT64_MAX;
}

static struct bytes next_record(struct rings *rings, const struct ring *ring, size_t size)
{
    size_t offset = ring->tail & (rings->size_bytes - 1), first = rings->size_bytes - offset;
    if (size <= first)
        return (struct bytes){ring->data + offset, size};
    memcpy(rings->joined, ring->data + offset, first);
    memcpy(rings->joined + first, ring->data, size - first);
    return (struct bytes){rings->joined, size};
}

// The heads are read twice. Whatever led to a record of the first reading, such as the mapping
// that a sample lies in, is then there by the second, whichever ring it is in.
void rings_drain(struct rings *rings, void (*take)(void *context, uint64_t id, struct bytes record),
                 void *context)
{
    FOR_EACH (ring, &rings->all)
        ring->due = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    FOR_EACH (ring, &rings->all) {
        ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
        rings->has_been_full |= ring->head - ring->tail + sizeof rings->joined >= rings->size_bytes;
        look_ahead(rings, ring);
    }
    for (;;) {
        struct ring *oldest = rings->all.items;
        bool is_any_due = false;
        FOR_EACH (ring, &rings->all) {
            is_any_due |= ring->tail < ring->due;
            oldest = ring->next_time_ns < oldest->next_time_ns ? ring : oldest;
        }
        if (!is_any_due)
            return;
        struct identity identity = read_identity(rings, oldest);
        // The next record is likely of the same size.
        uint64_t following = oldest->tail + identity.size;
        size_t offset = following & (rings->size_bytes - 1);
        if (following < oldest->head && offset + identity.size <= rings->size_bytes)
            record_prefetch((struct bytes){oldest->data + offset, identity.size});
        take(context, identity.id, next_record(rings, oldest, identity.size));
        oldest->tail += identity.size;
        __atomic_store_n(&oldest->page->data_tail, oldest->tail, __ATOMIC_RELEASE);
        look_ahead(rings, oldest);
    }
}
