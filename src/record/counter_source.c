#include "record/source.h"

#include "base/arena.h"
#include "capture/opencl_tables.h"
#include "capture/run_tables.h"
#include "sensors/counters.h"
#include "sensors/poller.h"

static const struct counter_vendor *const vendor = &cupti_vendor;

struct counter_state {
    struct recording *recording;
    void *sampling;
    struct poller *stand_in; // activity of the whole GPU, where its counters cannot be sampled
};

static bool prepare(struct recording *recording, void **state, struct error *error)
{
    const struct counter_options *options = &recording->settings->counters;
    if (options->choice == COUNTERS_MODELLED) {
        capture_add_fact(recording->writer, "counters", "modelled");
        return true;
    }
    if (options->choice == COUNTERS_NONE && !options->metrics.count)
        return true;
    if ((options->interval_ns && options->interval_ns < 50 * NS_PER_US) ||
        options->interval_ns > 100 * NS_PER_MS)
        return fail_usage(error, "--counter-interval must be from 50us to 100ms");
    struct counter_state *counters = *state = NEW(struct counter_state);
    counters->recording = recording;
    return true;
}

static void start_stand_in(struct counter_state *counters, const struct error *refusal)
{
    struct recording *recording = counters->recording;
    AUTO_FREE char *reason = memory_format("no hardware counters: %s", refusal->message);
    recording_warn(recording, "counters", reason, refusal->remedy);
    struct poller_settings settings = {recording->origin_ns, 0, recording->is_paused, true};
    counters->stand_in = poller_start(recording->writer, settings);
}

static bool start(void *state, struct error *error)
{
    struct counter_state *counters = state;
    struct recording *recording = counters->recording;
    const struct counter_options *options = &recording->settings->counters;
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) ARRAY(const char *) names = {0};
    FOR_EACH (list, &options->metrics) {
        char *rest = arena_copy_text(&arena, *list);
        for (char *name; (name = strtok_r(rest, ", ", &rest));)
            array_push(&names, name);
    }
    struct counter_settings settings = {recording->origin_ns,
                                        options->interval_ns ? options->interval_ns
                                                             : COUNTERS_DEFAULT_INTERVAL_NS,
                                        recording->is_paused, names.items, names.count};
    int64_t start_ns = clock_now_ns();
    bool is_sampling = vendor->start(recording->writer, settings, &counters->sampling, error);
    // A launched program waits for that, most of a second, and must not be blamed for it.
    if (recording->settings->command)
        CAPTURE_APPEND(recording->writer, &stalls_table, [STALL_TID] = {recording->pid},
                       {start_ns - recording->origin_ns}, {clock_now_ns() - start_ns});
    if (!is_sampling && error->is_usage)
        return false;
    // Where there is no such GPU, modelled counters are all that a bare --counters asks for.
    bool falls_back = options->choice == COUNTERS_BEST && !is_sampling;
    if (!is_sampling && (!falls_back || options->metrics.count || vendor->has_driver()))
        start_stand_in(counters, error);
    recording->has_hardware_counters = is_sampling;
    if (options->no_replay_reason && (falls_back || options->choice == COUNTERS_ALL))
        recording_warn(recording, "counters", options->no_replay_reason, options->no_replay_remedy);
    else if (falls_back)
        capture_add_fact(recording->writer, "counters", "modelled");
    return true;
}

static void set_paused(void *state, bool is_paused)
{
    struct counter_state *counters = state;
    if (counters->sampling)
        vendor->set_paused(counters->sampling, is_paused);
    else if (counters->stand_in)
        poller_set_paused(counters->stand_in, is_paused);
}

static void flush(UNUSED void *state)
{
}

static void finish(void *state)
{
    struct counter_state *counters = state;
    if (counters->sampling)
        vendor->finish(counters->sampling);
    if (counters->stand_in)
        poller_finish(counters->stand_in);
    free(counters);
}

const struct source counter_source = {prepare, start, set_paused, flush, finish};
