#include "kernel/replay/count/waves.h"

#include "base/clock.h"
#include "kernel/replay/group.h"
#include "kernel/replay/inlined.h"

// A lane runs this far ahead of its wave. The rest of its room keeps the lanes' traces from
// falling into the same sets of the cache.
#define TRACE_EVENTS 232
#define TRACE_ROOM (TRACE_EVENTS + TRACE_SLACK + 16)

struct wave {
    struct player *player;
    struct item *items;
    unsigned count;
    const uint64_t *next[WAVE_LIMIT];
};

// The lanes that go on together, and the event at which the foremost of the others waits.
struct selection {
    unsigned count;
    uint32_t waiting_event;
    uint8_t lanes[WAVE_LIMIT];
    const uint64_t *next[WAVE_LIMIT];
};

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
        .traces = run_allocate(sizeof(uint64_t) * WAVE_LIMIT * TRACE_ROOM),
        .group_start_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE),
    };
}

static uint32_t event_of(uint64_t entry)
{
    return (uint32_t)(entry >> TRACE_EVENT_SHIFT);
}

static void open_trace(struct wave *wave, unsigned lane)
{
    uint64_t *trace = wave->player->traces + (size_t)lane * TRACE_ROOM;
    wave->items[lane].trace = trace;
    wave->items[lane].trace_end = trace + TRACE_EVENTS;
    wave->next[lane] = trace;
}

static void close_trace(struct wave *wave, unsigned lane)
{
    struct item *item = &wave->items[lane];
    // One that spins on a lock must let its holder run, though the lowest event is its own.
    bool is_spinning = item->state == ITEM_PAUSED && wave->player->atomics >= GROUP_FUEL / 2;
    bool has_more = item->state <= ITEM_PAUSED && !is_spinning && !item->runner->is_abandoned;
    *item->trace = (uint64_t)(has_more ? EVENT_MORE : EVENT_END) << TRACE_EVENT_SHIFT;
}

static uint32_t next_event(struct wave *wave, unsigned lane)
{
    while (UNLIKELY(event_of(*wave->next[lane]) == EVENT_MORE)) {
        open_trace(wave, lane);
        group_resume(&wave->items[lane], 1);
        close_trace(wave, lane);
    }
    return event_of(*wave->next[lane]);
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

// Plays events for as long as the lanes stay together and in front. Gives how many.
static unsigned play_together(struct player *player, const struct selection *selection)
{
    unsigned lanes = selection->count;
    for (unsigned step = 0;; step++) {
        uint64_t first = selection->next[0][step];
        uint32_t number = event_of(first);
        if (number == EVENT_MORE || number >= selection->waiting_event)
            return step;
        int64_t offsets[WAVE_LIMIT];
        uint64_t differences = 0;
        for (unsigned lane = 0; lane < lanes; lane++) {
            uint64_t entry = selection->next[lane][step];
            offsets[lane] = (int64_t)(entry - first);
            differences |= entry ^ first;
        }
        if (event_of(differences))
            return step;
        const struct event *event = &player->events[number];
        player->totals[number].lanes += lanes;
        player->totals[number].waves++;
        player->place = event->place ?: player->place;
        if (event->size_bytes && differences >> TRACE_SPACE_SHIFT)
            count_mixed_access(player, first, offsets, lanes);
        else if (event->size_bytes)
            count_access(player, number, first, offsets, lanes);
    }
}

static bool select_lanes(const struct wave *wave, const uint32_t *events,
                         struct selection *selection)
{
    uint32_t lowest = EVENT_END;
    for (unsigned lane = 0; lane < wave->count; lane++)
        lowest = LESSER(lowest, events[lane]);
    unsigned count = 0;
    uint32_t waiting = EVENT_END;
    for (unsigned lane = 0; lane < wave->count && lowest != EVENT_END; lane++) {
        selection->lanes[count] = (uint8_t)lane;
        selection->next[count] = wave->next[lane];
        count += events[lane] == lowest;
        waiting = LESSER(waiting, events[lane] == lowest ? EVENT_END : events[lane]);
    }
    selection->count = count;
    selection->waiting_event = waiting;
    return count;
}

static void play(struct wave *wave)
{
    struct player *player = wave->player;
    uint32_t events[WAVE_LIMIT];
    for (unsigned lane = 0; lane < wave->count; lane++)
        events[lane] = next_event(wave, lane);
    for (struct selection selection; select_lanes(wave, events, &selection);) {
        unsigned steps = play_together(player, &selection);
        uint32_t branch_place = player->events[event_of(selection.next[0][steps - 1])].branch_place;
        bool have_parted = false;
        for (unsigned index = 0; index < selection.count; index++) {
            unsigned lane = selection.lanes[index];
            wave->next[lane] += steps;
            events[lane] = next_event(wave, lane);
            have_parted |= events[lane] != events[selection.lanes[0]];
        }
        player->counters[branch_place][COUNTER_DIVERGENT_BRANCHES] += have_parted && branch_place;
    }
}

void waves_resume(struct runner *runner)
{
    struct wave wave;
    wave.player = runner->tool_data;
    unsigned size = (unsigned)wave.player->machine.wave_size;
    for (unsigned start = 0; start < runner->item_count; start += size) {
        wave.items = runner->items + start;
        wave.count = LESSER(size, runner->item_count - start);
        wave.player->atomics = 0;
        for (unsigned lane = 0; lane < wave.count; lane++)
            open_trace(&wave, lane);
        group_resume(wave.items, wave.count);
        for (unsigned lane = 0; lane < wave.count; lane++)
            close_trace(&wave, lane);
        play(&wave);
    }
}
