#include "kernel/replay/count/count.h"

#include "base/clock.h"
#include "kernel/replay/count/waves.h"
#include "kernel/replay/findings.h"

// Of each thread's processor time. After it no further group starts, and the counts are scaled.
#define BUDGET_NS NS_PER_SECOND

static uint64_t waves_in(uint64_t items, const struct replay_machine *machine)
{
    return (items - 1) / (uint64_t)machine->wave_size + 1;
}

static void finish_group(struct runner *runner)
{
    struct player *player = runner->tool_data;
    const struct event_table *table = runner->run->build->tool_data;
    player->totals[table->kernel_event].lanes += runner->item_count;
    player->totals[table->kernel_event].waves += waves_in(runner->item_count, &player->machine);
    // The wall's clock is far cheaper to read, and never behind the thread's.
    int64_t now_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (runner->run->settings.counts_every_group || now_ns - player->start_ns < BUDGET_NS)
        return;
    int64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    player->start_ns = now_ns - used_ns;
    if (used_ns >= BUDGET_NS)
        runner->run->is_ending = true;
}

const struct tool count_tool = {
    .instrument_source = events_join_latches,
    .instrument_sites = events_instrument,
    .free_build = events_free,
    .start_runner = waves_start_runner,
    .finish_group = finish_group,
    .resume = waves_resume,
};

// Groups at the range's far edges may be smaller, which makes up to eight sizes.
static uint64_t count_waves(const struct run *run)
{
    uint64_t waves = 0;
    for (unsigned edges = 0; edges < 8; edges++) {
        uint64_t id[3];
        uint64_t size[3];
        uint64_t groups = 1;
        for (int axis = 0; axis < 3; axis++) {
            id[axis] = edges >> axis & 1 ? run->group_counts[axis] - 1 : 0;
            groups *= edges >> axis & 1 ? 1 : run->group_counts[axis] - 1;
        }
        run_group_size(run, id, size);
        waves += groups * waves_in(size[0] * size[1] * size[2], &run->settings.machine);
    }
    return waves;
}

static void add_tallies(const struct event_table *table, struct player *player)
{
    struct event_totals *totals = player->totals;
    for (size_t index = table->inheritances.count; index--;) {
        const struct inheritance *inheritance = &table->inheritances.items[index];
        totals[inheritance->heir].lanes += totals[inheritance->event].lanes;
        totals[inheritance->heir].waves += totals[inheritance->event].waves;
    }
    FOR_EACH (tally, &table->tallies) {
        const struct event_totals *met = &totals[tally->event];
        uint64_t *counters = player->counters[tally->place];
        counters[tally->counter] +=
            tally->amount * (tally->counter == COUNTER_BRANCHES ? met->waves : met->lanes);
        if (tally->counter == COUNTER_ACTIVE_LANES)
            counters[COUNTER_ISSUED_LANES] +=
                tally->amount * met->waves * (uint64_t)player->machine.wave_size;
    }
}

static int compare_lines(const void *first, const void *second)
{
    return findings_compare_places(&((const struct replay_line *)first)->place,
                                   &((const struct replay_line *)second)->place);
}

static void collect_lines(const struct run *run, struct replay_result *result)
{
    uint64_t items = 0;
    FOR_EACH (runner, &run->runners) {
        add_tallies(run->build->tool_data, (*runner)->tool_data);
        items += (*runner)->finished_items;
    }
    for (size_t place = 0; place < run->build->places.count && items; place++) {
        struct replay_line line = {run->build->places.items[place]};
        bool is_met = false;
        for (size_t counter = 0; counter < REPLAY_COUNTER_COUNT; counter++) {
            __uint128_t sum = 0;
            FOR_EACH (runner, &run->runners)
                sum += ((struct player *)(*runner)->tool_data)->counters[place][counter];
            sum = (sum * result->totals.work_items + items / 2) / items;
            line.counters[counter] = (uint64_t)LESSER(sum, (__uint128_t)INT64_MAX);
            is_met |= sum != 0;
        }
        if (is_met)
            array_push(&result->lines, line);
    }
    array_sort(&result->lines, compare_lines);
}

static bool is_power_of_two(int64_t number, int64_t limit)
{
    return number > 0 && number <= limit && !(number & (number - 1));
}

bool count_run(struct run *run, struct replay_result *result, struct error *error)
{
    const struct replay_machine *machine = &run->settings.machine;
    if (machine->wave_size < 1 || machine->wave_size > WAVE_LIMIT ||
        !is_power_of_two(machine->sector_bytes, 4096) ||
        !is_power_of_two(machine->bank_count, WAVE_LIMIT) ||
        !is_power_of_two(machine->bank_bytes, 64))
        return fail_with_remedy(error, "name a GPU with --target",
                                "a device with waves of %ld lanes cannot be modelled",
                                machine->wave_size);
    if (((const struct event_table *)run->build->tool_data)->events.count >= EVENT_END)
        return fail(error, "the kernel has more than %u branches and accesses", EVENT_END);
    run_groups(run, 0, !run->settings.counts_every_group);
    run_summarize(run, result);
    FOR_EACH (finding, &result->findings)
        if (strcmp(finding->rule, "endless-loop") == 0)
            return fail_with_remedy(error, "if that loop does end, raise --time-limit",
                                    "%s:%ld: %s", finding->actor.place.file,
                                    finding->actor.place.line, finding->message);
    result->totals.waves = count_waves(run);
    collect_lines(run, result);
    return true;
}
