#include "kernel/replay/count/waves.h"

#include "base/clock.h"
#include "base/processor.h"
#include "kernel/replay/count/lanes_x86_64.h"
#include "kernel/replay/group.h"

// A lane runs this far ahead of its wave.
#define TRACE_EVENTS 128

// The lanes that are at one event.
struct party {
    uint32_t event;
    uint64_t lanes;
};

struct wave {
    struct player *player;
    struct item *items;
    unsigned count;
    const uint64_t *next[WAVE_LIMIT];
    uint32_t events[WAVE_LIMIT]; // what `next` points to
    unsigned party_count;
    struct party parties[WAVE_LIMIT]; // the foremost last
};

static uint64_t *make_traces(void)
{
    const size_t row_bytes = TRACE_STRIDE * sizeof(uint64_t);
    _Static_assert(TRACE_EVENTS * sizeof(uint64_t[TRACE_STRIDE]) <= TRACE_FULL_BIT, "they fit");
    uintptr_t room = (uintptr_t)run_allocate(4 * TRACE_FULL_BIT);
    uintptr_t full = ((room - 1) | (2 * TRACE_FULL_BIT - 1)) + 1 + TRACE_FULL_BIT;
    return (uint64_t *)(full - TRACE_EVENTS * row_bytes);
}

void waves_start_runner(struct runner *runner)
{
    const struct build *build = runner->run->build;
    const struct event_table *table = build->tool_data;
    struct player *player = runner->tool_data = run_allocate(sizeof *player);
    *player = (struct player){
        .machine = runner->run->settings.machine,
        .events = table->events.items,
        .totals = run_allocate(table->events.count * sizeof *player->totals),
        .counters = run_allocate(build->places.count * sizeof *player->counters),
        .traces = make_traces(),
        .group_start_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE),
    };
}

static uint32_t event_of(uint64_t entry)
{
    return (uint32_t)(entry >> TRACE_EVENT_SHIFT);
}

void waves_start_group(struct runner *runner)
{
    const struct player *player = runner->tool_data;
    for (unsigned index = 0, lane = 0; index < runner->item_count; index++, lane++) {
        lane = lane == player->machine.wave_size ? 0 : lane;
        runner->items[index].trace = player->traces + lane;
    }
}

// The lane's next turn starts it again, once it has been played.
static inline void close_trace(struct wave *wave, unsigned lane)
{
    struct item *item = &wave->items[lane];
    // One that spins on a lock must let its holder run, though the lowest event is its own.
    bool is_spinning = item->state == ITEM_PAUSED && wave->player->atomics >= GROUP_FUEL / 2;
    bool has_more = item->state <= ITEM_PAUSED && !is_spinning && !item->runner->is_abandoned;
    *item->trace = (uint64_t)(has_more ? EVENT_MORE : EVENT_END) << TRACE_EVENT_SHIFT;
    item->trace = wave->player->traces + lane;
}

static void count_access(struct player *player, uint32_t number, uint64_t entry,
                         const int64_t *offsets, unsigned lanes)
{
    const struct event *event = &player->events[number];
    uint64_t *counters = player->counters[player->place];
    uint64_t space = entry & trace_space(SPACE_LOCAL);
    uint64_t bytes = (uint64_t)lanes * event->size_bytes;
    if (event->is_atomic) {
        counters[COUNTER_ATOMICS] += lanes;
        counters[COUNTER_LOCAL_ATOMICS] += space == trace_space(SPACE_LOCAL) ? lanes : 0;
        player->atomics++;
        return;
    }
    counters[COUNTER_CONSTANT_READ_BYTES] += space == trace_space(SPACE_CONSTANT) ? bytes : 0;
    if (space != trace_space(SPACE_GLOBAL) && space != trace_space(SPACE_LOCAL))
        return;
    struct pattern **pattern = &player->totals[number].pattern;
    *pattern = *pattern ?: NEW(struct pattern);
    pattern_set(*pattern, offsets, lanes, event->size_bytes);
    int64_t address = (int64_t)(entry & TRACE_ADDRESS_MASK);
    if (space == trace_space(SPACE_LOCAL)) {
        counters[event->kind == SITE_READ ? COUNTER_LOCAL_READ_BYTES : COUNTER_LOCAL_WRITE_BYTES] +=
            bytes;
        counters[COUNTER_LOCAL_REQUESTS]++;
        counters[COUNTER_BANK_CONFLICTS] += pattern_conflicts(*pattern, address, &player->machine);
        return;
    }
    counters += event->kind == SITE_READ ? 0 : COUNTER_GLOBAL_WRITES - COUNTER_GLOBAL_READS;
    counters[COUNTER_GLOBAL_READS] += lanes;
    counters[COUNTER_GLOBAL_READ_BYTES] += bytes;
    counters[COUNTER_GLOBAL_READ_REQUESTS]++;
    counters[COUNTER_GLOBAL_READ_SECTOR_BYTES] +=
        pattern_sector_bytes(*pattern, address, &player->machine);
    counters[COUNTER_GLOBAL_READ_DISTINCT_BYTES] += (*pattern)->distinct_bytes;
}

// A generic pointer may lead the lanes into different spaces, each of which is then one access.
static void count_mixed_access(struct player *player, uint64_t first, const int64_t *offsets,
                               unsigned lanes)
{
    for (uint64_t space = 1; space < 4; space++) {
        int64_t own[WAVE_LIMIT];
        unsigned count = 0;
        uint64_t start = (first >> TRACE_EVENT_SHIFT << 2 | space) << TRACE_SPACE_SHIFT;
        for (unsigned lane = 0; lane < lanes; lane++)
            if (first + (uint64_t)offsets[lane] - start <= TRACE_ADDRESS_MASK)
                own[count++] = (int64_t)(first + (uint64_t)offsets[lane] - start);
        if (count)
            count_access(player, event_of(first), start, own, count);
    }
}

static inline void count_passing(struct player *player, uint32_t number, unsigned lanes)
{
    const struct event *event = &player->events[number];
    player->totals[number].lanes += lanes;
    player->totals[number].waves++;
    player->place = event->place ?: player->place;
    player->branch_place = event->branch_place;
}

static inline void count_event(struct player *player, uint64_t first, uint64_t differences,
                               const int64_t *offsets, unsigned lanes)
{
    uint32_t number = event_of(first);
    const struct event *event = &player->events[number];
    count_passing(player, number, lanes);
    if (event->size_bytes && differences >> TRACE_SPACE_SHIFT)
        count_mixed_access(player, first, offsets, lanes);
    else if (event->size_bytes)
        count_access(player, number, first, offsets, lanes);
}

// Plays the whole wave's rows until its lanes differ or their traces end. Gives that row.
PROCESSOR_WIDEST_VECTORS static const uint64_t *play_rows(struct player *player, unsigned lanes,
                                                          bool *are_alike)
{
    for (const uint64_t *row = player->traces;; row += TRACE_STRIDE) {
        uint64_t first = row[0];
        int64_t offsets[WAVE_LIMIT];
        uint64_t differences = 0;
        for (unsigned lane = 0; lane < lanes; lane++) {
            offsets[lane] = (int64_t)(row[lane] - first);
            differences |= row[lane] ^ first;
        }
        *are_alike = !event_of(differences);
        if (!*are_alike || event_of(first) == EVENT_MORE || event_of(first) == EVENT_END)
            return row;
        count_event(player, first, differences, offsets, lanes);
        uint32_t sequel = player->events[event_of(first)].sequel;
        if (sequel)
            count_passing(player, sequel, lanes);
    }
}

static inline void add_party(struct wave *wave, uint32_t event, uint64_t lanes)
{
    struct party *parties = wave->parties;
    unsigned slot = wave->party_count;
    while (slot && parties[slot - 1].event < event)
        slot--;
    if (slot && parties[slot - 1].event == event) {
        parties[slot - 1].lanes |= lanes;
        return;
    }
    for (unsigned index = wave->party_count++; index > slot; index--)
        parties[index] = parties[index - 1];
    parties[slot] = (struct party){event, lanes};
}

static inline uint64_t lanes_at(const struct wave *wave, uint32_t event)
{
    uint64_t lanes = 0;
    for (unsigned first = 0; first < wave->count; first += 16)
        lanes |= (uint64_t)lanes_find_in_16(wave->events + first, event) << first;
    return lanes;
}

static void run_on(struct wave *wave, uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        while (wave->events[lane] == EVENT_MORE) {
            group_resume(&wave->items[lane], 1);
            close_trace(wave, lane);
            wave->next[lane] = wave->items[lane].trace;
            wave->events[lane] = event_of(*wave->next[lane]);
        }
    }
}

// Sorts lanes that were together by where they go next.
static inline void regroup(struct wave *wave, uint64_t lanes, bool is_any_used_up)
{
    if (UNLIKELY(is_any_used_up))
        run_on(wave, lanes);
    unsigned ways = 0;
    for (uint64_t alike; lanes; lanes &= ~alike, ways++) {
        uint32_t event = wave->events[__builtin_ctzll(lanes)];
        alike = lanes & lanes_at(wave, event);
        add_party(wave, event, alike);
    }
    struct player *player = wave->player;
    player->counters[player->branch_place][COUNTER_DIVERGENT_BRANCHES] +=
        ways > 1 && player->branch_place;
}

static inline void advance(struct wave *wave, uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        wave->next[lane] += TRACE_STRIDE;
        wave->events[lane] = event_of(*wave->next[lane]);
    }
}

static inline void play_access(struct wave *wave, uint64_t lanes)
{
    uint64_t first = *wave->next[__builtin_ctzll(lanes)];
    int64_t offsets[WAVE_LIMIT];
    uint64_t differences = 0;
    unsigned count = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t entry = *wave->next[__builtin_ctzll(lanes)];
        offsets[count++] = (int64_t)(entry - first);
        differences |= entry ^ first;
    }
    count_event(wave->player, first, differences, offsets, count);
}

// At an event that was not traced, the lanes still point to the one before it.
static inline void play_party(struct wave *wave, struct party party)
{
    const struct event *event = &wave->player->events[party.event];
    if (event->size_bytes)
        play_access(wave, party.lanes);
    else
        count_passing(wave->player, party.event, (unsigned)__builtin_popcountll(party.lanes));
    if (event->sequel) {
        add_party(wave, event->sequel, party.lanes);
        return;
    }
    advance(wave, party.lanes);
    regroup(wave, party.lanes, lanes_at(wave, EVENT_MORE) & party.lanes);
}

PROCESSOR_WIDEST_VECTORS static void play_apart(struct wave *wave, const uint64_t *row)
{
    for (unsigned lane = 0; lane < wave->count; lane++) {
        wave->next[lane] = row + lane;
        wave->events[lane] = event_of(row[lane]);
    }
    wave->party_count = 0;
    regroup(wave, UINT64_MAX >> (WAVE_LIMIT - wave->count), true);
    // The end is the last of all events.
    while (wave->party_count && wave->parties[wave->party_count - 1].event != EVENT_END)
        play_party(wave, wave->parties[--wave->party_count]);
}

static void play(struct wave *wave)
{
    wave->player->atomics = 0;
    wave->player->branch_place = 0;
    bool are_alike;
    const uint64_t *row;
    do {
        group_resume(wave->items, wave->count);
        for (unsigned lane = 0; lane < wave->count; lane++)
            close_trace(wave, lane);
        row = play_rows(wave->player, wave->count, &are_alike);
    } while (are_alike && event_of(*row) == EVENT_MORE);
    if (!are_alike)
        play_apart(wave, row);
}

void waves_resume(struct runner *runner)
{
    struct wave wave;
    wave.player = runner->tool_data;
    memset(wave.events, 0, sizeof wave.events);
    unsigned size = (unsigned)wave.player->machine.wave_size;
    for (unsigned start = 0; start < runner->item_count; start += size) {
        wave.items = runner->items + start;
        wave.count = LESSER(size, runner->item_count - start);
        play(&wave);
    }
}
