#include "agent/ring.h"

#include "agent/manners.h"
#include "base/clock.h"
#include "protocol/channel.h"

#include <sys/mman.h>

// The largest record, the exits of every open call, and a stall.
#define RESERVE_BYTES (RECORD_BYTES_LIMIT + (NESTING_LIMIT + 2) * 64)
#define TEXT_PIECE_BYTES (RECORD_BYTES_LIMIT - sizeof(struct record_header))

#define POLL_INTERVAL_NS (50 * NS_PER_US)
#define ASK_IF_ALIVE_NS (20 * NS_PER_MS)
#define PATIENCE_NS NS_PER_SECOND

bool ring_create(struct ring *ring)
{
    uint64_t ring_bytes = RING_BYTES;
    while (ring_bytes > RING_BYTES_MINIMUM &&
           ring_bytes + RING_OVERHEAD_BYTES > shared_memory_limit_bytes())
        ring_bytes /= 2;
    AUTO_CLOSE int fd = shared_memory_create("hetscope-ring", ring_bytes + RING_OVERHEAD_BYTES);
    size_t size_bytes;
    struct ring_header *shared = fd < 0 ? NULL : shared_memory_map(fd, NULL, &size_bytes);
    if (!shared)
        return false;
    *ring = (struct ring){.shared = shared, .data = (char *)(shared + 1), .mask = ring_bytes - 1};
    if (!link_send_ring(fd))
        ring_destroy(ring);
    return ring->shared;
}

void ring_destroy(struct ring *ring)
{
    if (ring->shared)
        munmap(ring->shared, ring->mask + 1 + RING_OVERHEAD_BYTES);
    *ring = (struct ring){0};
}

static struct doorbell *doorbell_of(const struct ring *ring)
{
    static struct doorbell unheard;
    struct doorbell *doorbells = recorder_link.doorbells;
    return doorbells ? &doorbells[ring->shared->doorbell % DOORBELL_COUNT] : &unheard;
}

void ring_doorbell(const struct ring *ring)
{
    doorbell_ring(doorbell_of(ring));
}

// Sets how far may be written unchecked: an eighth of the ring at most, so that the recorder is
// called long before it is full.
static bool claim_room(struct ring *ring)
{
    uint64_t ring_bytes = ring->mask + 1;
    uint64_t used_bytes = ring->head - ring->shared->tail;
    if (used_bytes >= ring_bytes - RESERVE_BYTES)
        return false;
    ring->checked_until =
        ring->head + LESSER(ring_bytes - RESERVE_BYTES - used_bytes, ring_bytes / 8);
    ring->dropping_at = 0;
    return true;
}

static bool await_room(struct ring *ring)
{
    unsigned progress = doorbell_of(ring)->progress;
    struct wait_timer silence = {clock_now_ns()};
    bool has_asked = false;
    while (!claim_room(ring)) {
        ring_doorbell(ring);
        futex_sleep(POLL_INTERVAL_NS);
        if (progress != doorbell_of(ring)->progress) {
            progress = doorbell_of(ring)->progress;
            silence = (struct wait_timer){clock_now_ns()};
        }
        int64_t waited_ns = wait_timer_advance(&silence);
        if (waited_ns > ASK_IF_ALIVE_NS && !has_asked && !(has_asked = link_recorder_is_alive()))
            control.mode = MODE_ENDED;
        if (waited_ns > PATIENCE_NS || !link_is_live())
            return false;
    }
    return true;
}

RARELY_CALLED bool ring_make_room(struct ring *ring)
{
    if (!ring->shared || ring->dropping_at == ring->shared->tail + 1)
        return false;
    MIND_MANNERS;
    if (ring->head)
        ring_doorbell(ring);
    if (claim_room(ring))
        return true;
    uint64_t start_ticks = link_ticks();
    bool has_room = await_room(ring);
    if (!has_room)
        ring->dropping_at = ring->shared->tail + 1;
    if (has_room || ring->head - ring->shared->tail < ring->mask - NESTING_LIMIT * 64) {
        uint64_t *words = ring_words(ring);
        words[0] = start_ticks;
        words[1] = link_ticks();
        ring_commit(ring, RECORD_STALL, 0, STALL_FOR_RING, words + 2);
    }
    return has_room;
}

static bool write_bytes(struct ring *ring, enum record_type type, unsigned flags, uint32_t value,
                        const void *data, size_t size_bytes)
{
    if (!ring_has_room(ring))
        return false;
    uint64_t *words = ring_words(ring);
    if (size_bytes)
        memcpy(words, data, size_bytes);
    ring_commit(ring, type, flags, value, words + (size_bytes + 7) / 8);
    return true;
}

static bool write_texts(struct ring *ring, const struct record *record)
{
    for (size_t index = 0; index < LENGTH(record->texts) && record->texts[index].data; index++) {
        struct text text = record->texts[index];
        unsigned flags = index ? 0 : FLAG_FIRST_PIECE;
        if (index && !write_bytes(ring, RECORD_TEXT, 0, 1, "", 1))
            return false;
        size_t done = 0;
        do {
            size_t size = LESSER(text.size - done, TEXT_PIECE_BYTES);
            if (!write_bytes(ring, RECORD_TEXT, done ? 0 : flags, (uint32_t)size, text.data + done,
                             size))
                return false;
            done += size;
        } while (done < text.size);
    }
    return true;
}

bool ring_write(struct ring *ring, const struct record *record)
{
    unsigned flags = record->flags | (record->texts[0].data ? FLAG_HAS_TEXT : 0);
    return write_texts(ring, record) &&
           write_bytes(ring, record->type, flags, record->value, record->words, record->size_bytes);
}
