#include "kernel/replay/count/waves.h"

#include "base/clock.h"
#include "base/processor.h"
#include "kernel/replay/group.h"
#include "kernel/replay/inlined.h"

// A lane runs this far ahead of its wave.
#define TRACE_EVENTS 128
#define TRACE_ROWS (TRACE_EVENTS + TRACE_SLACK + 1)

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
        .traces = run_allocate(sizeof(uint64_t) * TRACE_STRIDE * TRACE_ROWS),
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
        runner->items[index].trace_end = player->traces + (size_t)TRACE_EVENTS * TRACE_STRIDE;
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
    wave->next[lane] = item->trace = wave->player->traces + lane;
}

static inline uint32_t next_event(struct wave *wave, unsigned lane)
{
    while (UNLIKELY(event_of(*wave->next[lane]) == EVENT_MORE)) {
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

static inline void count_event(struct player *player, uint64_t first, uint64_t differences,
                               const int64_t *offsets, unsigned lanes)
{
    uint32_t number = event_of(first);
    const struct event *event = &player->events[number];
    player->totals[number].lanes += lanes;
    player->totals[number].waves++;
    player->place = event->place ?: player->place;
    player->branch_place = event->branch_place;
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
    }
}

// Plays events for as long as the lanes stay together and in front. Gives how far that took them.
static size_t play_together(struct player *player, const struct selection *selection)
{
    unsigned lanes = selection->count;
    for (size_t step = 0;; step += TRACE_STRIDE) {
        uint64_t first = selection->next[0][step];
        if (event_of(first) == EVENT_MORE || event_of(first) >= selection->waiting_event)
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
        count_event(player, first, differences, offsets, lanes);
    }
}

PROCESSOR_WIDEST_VECTORS static bool select_lanes(const struct wave *wave, const uint32_t *events,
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

static void note_parting(struct player *player, bool have_parted)
{
    player->counters[player->branch_place][COUNTER_DIVERGENT_BRANCHES] +=
        have_parted && player->branch_place;
}

static void play_apart(struct wave *wave, const uint64_t *row)
{
    uint32_t events[WAVE_LIMIT];
    bool have_parted = false;
    for (unsigned lane = 0; lane < wave->count; lane++) {
        wave->next[lane] = row + lane;
        events[lane] = next_event(wave, lane);
        have_parted |= events[lane] != events[0];
    }
    note_parting(wave->player, have_parted);
    for (struct selection selection; select_lanes(wave, events, &selection);) {
        size_t distance = play_together(wave->player, &selection);
        have_parted = false;
        for (unsigned index = 0; index < selection.count; index++) {
            unsigned lane = selection.lanes[index];
            wave->next[lane] += distance;
            events[lane] = next_event(wave, lane);
            have_parted |= events[lane] != events[selection.lanes[0]];
        }
        note_parting(wave->player, have_parted);
    }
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
    unsigned size = (unsigned)wave.player->machine.wave_size;
    for (unsigned start = 0; start < runner->item_count; start += size) {
        wave.items = runner->items + start;
        wave.count = LESSER(size, runner->item_count - start);
        play(&wave);
    }
}
