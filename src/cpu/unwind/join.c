#include "cpu/unwind/join.h"

#include "base/clock.h"

#define OUTER_LIMIT_BYTES ((size_t)16 << 20)
#define OUTER_STEP_BYTES ((size_t)256 << 10)
#define OVERLAP_FRAMES 12

// A frame is remembered where the stack crosses into another stretch of this size.
#define ANCHOR_SPACING_BYTES 2048
#define ANCHOR_LIMIT 65536
#define ANCHOR_LIFE_MS 2000

// An outer part that changes within this time may have changed before it was read.
#define RECENT_MS 12

// With no earlier reading to compare it with, one serves only for the samples just before it.
#define FORGOTTEN_NS (500 * NS_PER_MS)
#define FIRST_READING_REACH_NS (2 * NS_PER_MS)

// In this time an outer part can change and change back, so that two readings agree on a wrong one.
#define LATE_NS (20 * NS_PER_MS)

// Doubt grows at each such change and shrinks by one at each reading that shows none.
#define DOUBT_PER_CHANGE 8
#define DOUBT_TOLERATED 12
#define DOUBT_LIMIT 32

union anchor {
    uint64_t word;
    struct {
        uint32_t node; // of the frame's caller
        uint32_t time_ms : 31;
        uint32_t is_guessed : 1;
    };
};

static uint32_t to_milliseconds(int64_t time_ns)
{
    return (uint32_t)(time_ns / NS_PER_MS) & INT32_MAX;
}

// An anchor from a reading can be a little younger than a sample.
static uint32_t age_ms(union anchor anchor, int64_t time_ns)
{
    uint32_t age = (to_milliseconds(time_ns) - anchor.time_ms) & INT32_MAX;
    return LESSER(age, (0 - age) & INT32_MAX);
}

void joiner_free(struct joiner *joiner)
{
    buffer_free(&joiner->outer);
    map_free(&joiner->anchors);
}

// The innermost frame is anywhere in its function.
static uint64_t anchor_key(const struct walk *walk, size_t index)
{
    const struct site *first = walk->first_site;
    return map_hash(walk->positions[index].stack_pointer) ^
           (index ? walk->positions[index].pc
                  : (uintptr_t)first->module + first->rule.function_start);
}

static bool is_anchor(const struct walk *walk, size_t index)
{
    return index && walk->positions[index].stack_pointer / ANCHOR_SPACING_BYTES !=
                        walk->positions[index - 1].stack_pointer / ANCHOR_SPACING_BYTES;
}

static void remember_one(struct joiner *joiner, const struct walk *walk, size_t index,
                         uint32_t time_ms)
{
    union anchor anchor = {.node = walk->frames[index + 1].node,
                           .time_ms = time_ms,
                           .is_guessed = walk->first_guess > index};
    *map_insert(&joiner->anchors, anchor_key(walk, index)) = anchor.word;
}

static void remember(struct joiner *joiner, const struct walk *walk, uint32_t time_ms)
{
    if (joiner->anchors.count > ANCHOR_LIMIT)
        map_free(&joiner->anchors);
    for (size_t index = 1; index + 1 < walk->count; index++)
        if (is_anchor(walk, index))
            remember_one(joiner, walk, index, time_ms);
}

void joiner_learn(struct joiner *joiner, const struct walk *walk, int64_t time_ns)
{
    if (joiner->learned_ms != to_milliseconds(time_ns))
        remember(joiner, walk, joiner->learned_ms = to_milliseconds(time_ns));
}

static void read_outer(struct joiner *joiner, int tid, uint64_t start)
{
    joiner->outer_start = start;
    int64_t now_ns = clock_now_ns();
    if (now_ns - joiner->outer_time_ns > FORGOTTEN_NS)
        joiner->changed_ns = now_ns - FIRST_READING_REACH_NS;
    joiner->outer_time_ns = now_ns;
    buffer_truncate(&joiner->outer, 0);
    size_t wanted = joiner->stack_top - start;
    if (wanted > OUTER_LIMIT_BYTES)
        wanted = OUTER_LIMIT_BYTES;
    while (joiner->outer.size < wanted) {
        size_t before = joiner->outer.size, size = LESSER(wanted - before, OUTER_STEP_BYTES);
        size_t got =
            code_read_process(tid, start + before, buffer_extend(&joiner->outer, size), size);
        buffer_truncate(&joiner->outer, before + got);
        if (got < size)
            return;
    }
}

// On another stack than the copy's, as after a signal, there is nothing to compare.
static bool overlaps(const struct walk *walk, const struct stack_copy *outer, size_t first)
{
    for (size_t index = first; index < walk->count; index++) {
        uint64_t slot = walk->positions[index].stack_pointer - 8, then, now;
        if (stack_copy_read(&walk->window, slot, &then) && stack_copy_read(outer, slot, &now) &&
            then != now)
            return false;
    }
    return true;
}

// Walks on through a reading of the stack that is newer than the sample.
static bool walk_outer(struct joiner *joiner, struct walk *walk, int tid, int64_t time_ns)
{
    size_t count = walk->count;
    size_t first = count > OVERLAP_FRAMES ? count - OVERLAP_FRAMES : 1;
    uint64_t last = walk->positions[count - 1].stack_pointer;
    uint64_t start = last;
    bool is_in_window = last - walk->window.start < walk->window.bytes.size + 8;
    if (first < count && is_in_window)
        start = LESSER(walk->positions[first].stack_pointer - 8, last);
    // A stack that is growing will need more yet for the next samples, so that is read too.
    if (joiner->outer_time_ns < time_ns)
        read_outer(joiner, tid, start);
    else if (start - joiner->outer_start >= joiner->outer.size)
        read_outer(joiner, tid, is_in_window ? walk->window.start : start);
    struct stack_copy outer = {joiner->outer_start, {joiner->outer.data, joiner->outer.size}};
    if (!outer.bytes.size || !overlaps(walk, &outer, first))
        return false;
    walk->outer = outer;
    enum walk_end end = walk_run(walk);
    if (end == WALK_OUT_OF_STACK)
        joiner->stack_top = 0;
    if (end != WALK_COMPLETE)
        return false;
    joiner->stack_top = walk->positions[walk->count - 1].stack_pointer + 64;
    // With one huge frame in the copy, the call itself is all the evidence there is.
    return count > 1 ||
           sites_may_call(walk->sites,
                          sites_find(walk->sites, walk->space, walk->positions[1].pc, true),
                          walk->first_site);
}

// Gives the stack at the anchor's caller from a new reading, or 0.
static uint32_t join_live(struct joiner *joiner, struct stack_store *store, struct walk *walk,
                          size_t anchor, union anchor known, int tid, int64_t time_ns)
{
    if (!tid || !walk_outer(joiner, walk, tid, time_ns))
        return 0;
    walk->frames[walk->count - 1].marks = STACK_COMPLETE;
    stack_store_add(store, 0, walk->frames + 1, walk->count - 1, false);
    uint32_t node = walk->frames[anchor + 1].node;
    if (known.node && known.node != node && age_ms(known, time_ns) <= RECENT_MS &&
        stack_store_renew(store, known.node) != stack_store_renew(store, node)) {
        joiner->doubt = LESSER(joiner->doubt + DOUBT_PER_CHANGE, DOUBT_LIMIT);
        joiner->changed_ns = joiner->outer_time_ns;
        joiner->restless_until_ns = joiner->changed_ns + ANCHOR_LIFE_MS * NS_PER_MS;
    } else if (joiner->doubt) {
        joiner->doubt--;
    }
    remember(joiner, walk, to_milliseconds(joiner->outer_time_ns));
    remember_one(joiner, walk, anchor, to_milliseconds(joiner->outer_time_ns));
    return node;
}

// Nothing was read while the recorder was away, so the younger samples from then are as unsure.
static void allow_for_lateness(struct joiner *joiner, int64_t time_ns)
{
    int64_t now_ns = time_ns < joiner->restless_until_ns ? clock_now_ns() : time_ns;
    if (now_ns - time_ns > LATE_NS)
        joiner->changed_ns = GREATER(joiner->changed_ns, now_ns - FIRST_READING_REACH_NS);
}

uint32_t joiner_join(struct joiner *joiner, struct stack_store *store, struct walk *walk, int tid,
                     int64_t time_ns)
{
    size_t count = walk->count, first_guess = walk->first_guess, first_scan = walk->first_scan;
    size_t anchor = count - 1;
    while (anchor && !is_anchor(walk, anchor))
        anchor--;
    anchor = anchor ? anchor : count - 1;
    const uint64_t *found = map_find(&joiner->anchors, anchor_key(walk, anchor));
    union anchor known = {found ? *found : 0};
    bool is_read_already = known.node && joiner->outer_time_ns >= time_ns &&
                           known.time_ms == to_milliseconds(joiner->outer_time_ns);
    uint32_t stack = 0;
    if (!is_read_already && join_live(joiner, store, walk, anchor, known, tid, time_ns)) {
        stack = walk->frames[1].node;
    } else if (known.node && age_ms(known, time_ns) <= ANCHOR_LIFE_MS) {
        walk->count = anchor + 1;
        walk->first_guess = first_guess ? first_guess : known.is_guessed;
        stack = stack_store_add(store, known.node, walk->frames + 1, anchor, false);
        if (!is_read_already)
            remember(joiner, walk, known.time_ms);
    }
    allow_for_lateness(joiner, time_ns);
    if (stack && time_ns > joiner->changed_ns && joiner->doubt <= DOUBT_TOLERATED)
        return stack;
    walk->count = count;
    walk->first_guess = first_guess;
    walk->first_scan = first_scan;
    return 0;
}
