#include "kernel/replay/count/count.h"

#include "base/clock.h"
#include "kernel/replay/count/waves.h"
#include "kernel/replay/findings.h"

// Of each thread's processor time. After it no further group starts, and the counts are scaled.
#define BUDGET_NS NS_PER_SECOND

// The run's `tool_data`.
struct first_group {
    uint64_t items;
    place_counters *counters;
};

static uint64_t waves_in(uint64_t items, const struct replay_machine *machine)
{
    return (items - 1) / (uint64_t)machine->wave_size + 1;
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

// Every sample has the first group, which often has work that no other has. So it is not scaled.
static void set_first_group_apart(struct runner *runner)
{
    const struct build *build = runner->run->build;
    const struct event_table *table = build->tool_data;
    struct player *player = runner->tool_data;
    add_tallies(table, player);
    for (size_t event = 0; event < table->events.count; event++)
        player->totals[event].lanes = player->totals[event].waves = 0;
    struct first_group *first = runner->run->tool_data = NEW(struct first_group);
    *first = (struct first_group){runner->item_count, player->counters};
    player->counters = run_allocate(build->places.count * sizeof *player->counters);
}

// The longest group is left out of the budget: it may have drained a queue that all of them share,
// and then the rest take no time.
static bool is_budget_spent(struct player *player)
{
    // The wall's clock is far cheaper to read, and never behind the thread's.
    int64_t now_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    player->longest_group_ns = GREATER(player->longest_group_ns, now_ns - player->group_start_ns);
    player->group_start_ns = now_ns;
    int64_t budget_ns = BUDGET_NS + player->longest_group_ns;
    if (now_ns - player->start_ns < budget_ns)
        return false;
    int64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    player->start_ns = now_ns - used_ns;
    return used_ns >= budget_ns;
}

static void finish_group(struct runner *runner)
{
    struct player *player = runner->tool_data;
    const struct event_table *table = runner->run->build->tool_data;
    player->totals[table->kernel_event].lanes += runner->item_count;
    player->totals[table->kernel_event].waves += waves_in(runner->item_count, &player->machine);
    if (runner->group == 0)
        set_first_group_apart(runner);
    if (!runner->run->settings.counts_every_group && is_budget_spent(player))
        runner->run->is_ending = true;
}

const struct tool count_tool = {
    .instrument_source = events_join_latches,
    .instrument_sites = events_instrument,
    .free_build = events_free,
    .start_runner = waves_start_runner,
    .start_group = waves_start_group,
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
    const struct first_group *first = run->tool_data ?: &(struct first_group){0};
    items -= first->items;
    for (size_t place = 0; place < run->build->places.count; place++) {
        struct replay_line line = {run->build->places.items[place]};
        bool is_met = false;
        for (size_t counter = 0; counter < REPLAY_COUNTER_COUNT; counter++) {
            __uint128_t sum = 0;
            FOR_EACH (runner, &run->runners)
                sum += ((struct player *)(*runner)->tool_data)->counters[place][counter];
            sum = (sum * (result->totals.work_items - first->items) + items / 2) / (items ?: 1);
            sum += first->items ? first->counters[place][counter] : 0;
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
