#include "record/trace/drain.h"

#include "base/clock.h"
#include "base/memory.h"
#include "capture/run_tables.h"
#include "protocol/channel.h"
#include "record/trace/stream.h"

#include <sched.h>
#include <sys/mman.h>

#define DRAIN_LIMIT 16
#define IDLE_POLL_NS (50 * NS_PER_MS)
#define FLUSH_INTERVAL_NS (200 * NS_PER_MS)

struct ring {
    struct ring_header *shared;
    uint64_t size_bytes; // without the overhead
    uint64_t tail;
    struct ring *next;
    struct stream stream;
};

struct drain {
    pthread_t thread;
    unsigned index;
    struct rows *rows;
    struct doorbell *doorbell;
    struct ring *rings;
    struct ring *_Atomic new_rings;
    atomic_bool must_finish;
    atomic_uint asked_flushes, done_flushes;
};

struct drains {
    struct trace *trace;
    int doorbell_fd;
    struct doorbell *doorbells;
    size_t limit;
    size_t ring_count;
    atomic_size_t count;
    struct drain drains[DRAIN_LIMIT];
};

static void drain_ring(struct drain *drain, struct ring *ring)
{
    uint64_t head = atomic_load_explicit(&ring->shared->head, memory_order_acquire);
    if (head != ring->tail) {
        tick_clock_anchor(&drain->rows->clock);
        if (head - ring->tail > ring->size_bytes ||
            !stream_decode(&ring->stream, drain->rows, (const char *)(ring->shared + 1),
                           ring->size_bytes - 1, &ring->tail, head)) {
            // The head is where a record starts, unless it is damaged too and soon put right.
            capture_add_gap(drain->rows->trace->recording->writer, "opencl", DAMAGE_REASON,
                            DAMAGE_REMEDY, NULL_INTEGER);
            ring->tail = head;
        }
        drain->doorbell->progress++;
    }
    atomic_store_explicit(&ring->shared->tail, ring->tail, memory_order_release);
}

static void close_ring(struct drain *drain, struct ring *ring)
{
    stream_end_thread(&ring->stream, drain->rows);
    stream_free(&ring->stream);
    munmap(ring->shared, ring->size_bytes + RING_OVERHEAD_BYTES);
    free(ring);
}

static void drain_all(struct drain *drain, bool is_last)
{
    struct ring **end = &drain->rings;
    while (*end)
        end = &(*end)->next;
    // They come newest first; calls get their ids in a better order the other way round.
    for (struct ring *ring = atomic_exchange(&drain->new_rings, NULL), *older; ring; ring = older) {
        older = ring->next;
        ring->next = *end;
        *end = ring;
    }
    for (struct ring **place = &drain->rings, *ring; (ring = *place);) {
        bool is_over = is_last || ring->stream.process->is_gone;
        drain_ring(drain, ring);
        if (is_over) {
            *place = ring->next;
            close_ring(drain, ring);
        } else {
            place = &ring->next;
        }
    }
    rows_return_call_ids(drain->rows);
}

static void flush(struct drain *drain)
{
    const struct recording *recording = drain->rows->trace->recording;
    rows_flush(drain->rows);
    for (struct ring *ring = drain->rings; ring && recording->held_objects; ring = ring->next)
        stream_renew_stacks(&ring->stream, recording->stacks);
}

static void *run_drain(void *argument)
{
    struct drain *drain = argument;
    atomic_uint *bell = &drain->doorbell->state;
    int64_t flush_at_ns = clock_now_ns() + FLUSH_INTERVAL_NS;
    for (bool is_last = false; !is_last;) {
        *bell = DOORBELL_AWAKE;
        is_last = drain->must_finish;
        unsigned asked_flushes = drain->asked_flushes;
        drain_all(drain, is_last);
        if (is_last || asked_flushes != drain->done_flushes || clock_now_ns() >= flush_at_ns) {
            flush(drain);
            flush_at_ns = clock_now_ns() + FLUSH_INTERVAL_NS;
        }
        if (atomic_exchange(&drain->done_flushes, asked_flushes) != asked_flushes)
            futex_wake(&drain->done_flushes);
        if (!is_last && atomic_exchange(bell, DOORBELL_ASLEEP) != DOORBELL_RUNG)
            futex_wait(bell, DOORBELL_ASLEEP, IDLE_POLL_NS);
    }
    return NULL;
}

struct drains *drains_new(struct trace *trace)
{
    struct drains *drains = NEW(struct drains);
    cpu_set_t cores;
    drains->trace = trace;
    drains->limit = sched_getaffinity(0, sizeof cores, &cores)
                        ? DRAIN_LIMIT
                        : LESSER(CPU_COUNT(&cores), DRAIN_LIMIT);
    drains->doorbell_fd = shared_memory_create("hetscope-doorbells", PAGE_BYTES);
    size_t size_bytes;
    drains->doorbells = shared_memory_map(drains->doorbell_fd, NULL, &size_bytes);
    return drains;
}

int drains_doorbell_fd(const struct drains *drains)
{
    return drains->doorbell_fd;
}

static bool start_drain(struct drains *drains)
{
    static struct doorbell unshared[DRAIN_LIMIT];
    struct drain *drain = &drains->drains[drains->count];
    drain->index = (unsigned)drains->count;
    drain->rows = rows_new(drains->trace);
    drain->doorbell = &(drains->doorbells ? drains->doorbells : unshared)[drain->index];
    if (pthread_create(&drain->thread, NULL, run_drain, drain) != 0) {
        rows_free(drain->rows);
        drains->limit = drains->count;
        return false;
    }
    pthread_setname_np(drain->thread, "drain");
    drains->count++;
    return true;
}

bool drains_add_ring(struct drains *drains, const struct traced_process *process, int memory_fd)
{
    if (drains->count < drains->limit)
        start_drain(drains);
    size_t mapped_bytes;
    struct ring_header *shared = shared_memory_map(memory_fd, NULL, &mapped_bytes);
    if (!shared)
        return false;
    uint64_t size_bytes = mapped_bytes - RING_OVERHEAD_BYTES;
    if (!drains->count || size_bytes < RING_BYTES_MINIMUM || size_bytes > RING_BYTES ||
        size_bytes & (size_bytes - 1)) {
        munmap(shared, mapped_bytes);
        return false;
    }
    struct drain *drain = &drains->drains[drains->ring_count++ % drains->count];
    struct ring *ring = NEW(struct ring);
    ring->shared = shared;
    ring->size_bytes = size_bytes;
    ring->stream.process = process;
    shared->doorbell = drain->index;
    ring->next = drain->new_rings;
    while (!atomic_compare_exchange_weak(&drain->new_rings, &ring->next, ring))
        continue;
    doorbell_ring(drain->doorbell);
    return true;
}

void drains_catch_up(struct drains *drains)
{
    for (size_t index = 0; index < drains->count; index++) {
        struct drain *drain = &drains->drains[index];
        unsigned asked = ++drain->asked_flushes;
        doorbell_ring(drain->doorbell);
        while (drain->done_flushes != asked)
            futex_wait(&drain->done_flushes, asked - 1, IDLE_POLL_NS);
    }
}

void drains_finish(struct drains *drains)
{
    for (size_t index = 0; index < drains->count; index++) {
        drains->drains[index].must_finish = true;
        doorbell_ring(drains->drains[index].doorbell);
    }
    for (size_t index = 0; index < drains->count; index++) {
        pthread_join(drains->drains[index].thread, NULL);
        rows_free(drains->drains[index].rows);
    }
    if (drains->doorbells)
        munmap(drains->doorbells, PAGE_BYTES);
    cleanup_descriptor(&drains->doorbell_fd);
    free(drains);
}
