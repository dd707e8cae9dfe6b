#include "record/source.h"

#include "base/memory.h"
#include "sensors/poller.h"

struct power_state {
    struct recording *recording;
    struct poller *poller;
};

static bool prepare(struct recording *recording, void **state, struct error *error)
{
    if (recording->settings->power.is_off)
        return true;
    if (!poller_check_interval(recording->settings->power.interval_ns, error))
        return false;
    struct power_state *power = *state = NEW(struct power_state);
    power->recording = recording;
    return true;
}

static bool start(void *state, UNUSED struct error *error)
{
    struct power_state *power = state;
    const struct recording *recording = power->recording;
    struct poller_settings settings = {recording->origin_ns, recording->settings->power.interval_ns,
                                       recording->is_paused};
    power->poller = poller_start(recording->writer, settings);
    return true;
}

static void set_paused(void *state, bool is_paused)
{
    poller_set_paused(((struct power_state *)state)->poller, is_paused);
}

static void flush(UNUSED void *state)
{
}

static void finish(void *state)
{
    struct power_state *power = state;
    if (power->poller)
        poller_finish(power->poller);
    free(power);
}

const struct source power_source = {prepare, start, set_paused, flush, finish};
