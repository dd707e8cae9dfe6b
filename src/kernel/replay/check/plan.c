// Decides, after each run of a check, whether its findings stand or another run must tell.
#include "base/clock.h"
#include "kernel/replay/check/check.h"
#include "kernel/replay/check/definedness.h"
#include "kernel/replay/check/races.h"
#include "kernel/replay/check/unfilled.h"
#include "kernel/replay/findings.h"

#include <xxhash.h>

// A read that comes too early because of a race is that race, and no second fault.
static bool follows_from_race(const struct replay_result *result,
                              const struct replay_finding *finding)
{
    FOR_EACH (race, &result->findings)
        if (!strcmp(race->rule, "data-race") && !strcmp(race->variable, finding->variable) &&
            (!findings_compare_places(&race->actor.place, &finding->actor.place) ||
             !findings_compare_places(&race->other.place, &finding->actor.place)))
            return true;
    return false;
}

// Whether any uninitialized read is left.
static bool drop_echoes_of_races(struct replay_result *result)
{
    bool has_read = false;
    __typeof__(result->findings) kept = {0};
    FOR_EACH (finding, &result->findings) {
        bool is_read = strcmp(finding->rule, "uninitialized") == 0;
        if (is_read && follows_from_race(result, finding))
            continue;
        has_read |= is_read;
        array_push(&kept, *finding);
    }
    array_free(&result->findings);
    result->findings = kept;
    return has_read;
}

// Of all that a kernel can do: write, print and go wrong.
static uint64_t digest_of(const struct run *run, const struct replay_result *result)
{
    unfilled_clear(run);
    uint64_t digest = 0;
    FOR_EACH (finding, &result->findings)
        digest = XXH3_64bits_withSeed(finding->rule, strlen(finding->rule),
                                      digest + (uint64_t)finding->actor.place.line);
    FOR_EACH (memory, &run->snapshot->memories)
        digest = XXH3_64bits_withSeed(memory->before, memory->size_bytes, digest);
    // Threads print in any order.
    for (const char *letter = result->printed; *letter; letter++)
        digest += map_hash((unsigned char)*letter);
    return digest;
}

// Whether the run saw all that it needed to. If not, the plan says how the next one will.
static bool run_watched(struct run *run, struct check_plan *plan)
{
    struct race_state *state = run->tool_data;
    shadow_start(&state->shadow, &plan->pins);
    run_groups(run, plan->is_in_turn, false);
    if (state->shadow.has_folded)
        races_rest(run);
    // Which chunks are folded together depends on timing, unless the groups run in turn.
    plan->pinning_runs += state->shadow.has_new_pins;
    plan->is_in_turn |= state->needs_order || plan->pinning_runs > 1;
    return !state->needs_order && (!state->shadow.has_new_pins || run->is_abandoned);
}

bool check_run(struct run *run, struct check_plan *plan, struct replay_result *result,
               struct error *error)
{
    const struct race_state *state = run->tool_data;
    enum check_stage stage = plan->stage;
    bool is_trial = stage == CHECK_WITH_ONES || stage == CHECK_WITH_LARGE;
    definedness_policy.junk = stage == CHECK_WITH_ONES    ? 0xff
                              : stage == CHECK_WITH_LARGE ? 0x5a
                                                          : 0;
    definedness_policy.spares_variables = stage == CHECK_READS_ARE_HARMLESS;
    // Junk may crash the run or make a loop endless, and then it matters.
    plan->needs_another_run = is_trial;
    if (is_trial) {
        plan->stage = CHECK_READS_MATTER;
        run->settings.time_limit_seconds = 2 * plan->first_run_seconds + 1;
        unfilled_put_junk(run, definedness_policy.junk);
    }
    if (!run_watched(run, plan)) {
        plan->needs_another_run = true;
        plan->stage = stage;
        return true;
    }
    if (state->is_out_of_intervals)
        return fail_with_remedy(error, "use a smaller case",
                                "the dispatch has more than %u groups and barriers", UINT32_MAX);
    run_summarize(run, result);
    bool has_read = drop_echoes_of_races(result);
    if (is_trial && digest_of(run, result) == plan->digest) {
        plan->stage = stage == CHECK_WITH_ONES ? CHECK_WITH_LARGE : CHECK_READS_ARE_HARMLESS;
    } else if (stage == CHECK_FIRST && has_read && definedness_policy.has_read_variable &&
               !run->is_abandoned) {
        // The trials' outputs must differ by the junk alone, not by the order of atomic updates.
        if (run->thread_count > 1 && build_has_updates(run->build)) {
            plan->is_in_turn = plan->needs_another_run = true;
            return true;
        }
        plan->stage = CHECK_WITH_ONES;
        plan->needs_another_run = true;
        plan->digest = digest_of(run, result);
        plan->first_run_seconds = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) / NS_PER_SECOND;
    }
    return true;
}
