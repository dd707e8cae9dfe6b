// Puts the captures on one clock. Those of one boot of one host share a clock already, and their
// offsets are exact. Hosts are set side by side through real time.
#include "model/merge.h"

#include "capture/run_tables.h"
#include "capture/scan.h"
#include "table/units.h"

// In the year 2116, and far from overflow.
#define REAL_TIME_LIMIT_NS (INT64_C(1) << 62)

struct shared_clock {
    // Real time less this clock, over all anchors. They differ, as time daemons slew real time.
    int64_t least_lead_ns;
    int64_t most_lead_ns;
    int64_t error_ns; // of real time itself; NULL where unknown
};

static int64_t origin_of(const struct member *member)
{
    return GREATER(run_fact_number(model_run(member->model), "clock_origin_ns"), 0);
}

static void read_anchors(const struct member *member, struct shared_clock *clock)
{
    int64_t origin_ns = origin_of(member);
    AUTO(scan_close) struct scan scan = scan_open(member->model->capture, &anchors_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t time_ns = amount_bounded(scan_integer(&scan, ANCHOR_TIME, row));
        int64_t real_ns = scan_integer(&scan, ANCHOR_REAL_TIME, row);
        if (time_ns == NULL_INTEGER || real_ns <= 0 || real_ns > REAL_TIME_LIMIT_NS)
            continue;
        clock->least_lead_ns = LESSER(clock->least_lead_ns, real_ns - origin_ns - time_ns);
        clock->most_lead_ns = GREATER(clock->most_lead_ns, real_ns - origin_ns - time_ns);
    }
    int64_t error_ns = run_fact_number(model_run(member->model), "real_time_error_ns");
    clock->error_ns = error_ns == NULL_INTEGER || clock->error_ns == NULL_INTEGER
                          ? NULL_INTEGER
                          : GREATER(clock->error_ns, error_ns);
}

static size_t clock_number(struct intern_set *names, const struct member *member)
{
    const struct run *run = model_run(member->model);
    const char *name = run_fact(run, "clock_origin_ns") ? run_fact(run, "clock_id") : NULL;
    return name ? intern_text(names, name)
                : intern_bytes(names, &(uintptr_t){(uintptr_t)member}, sizeof(uintptr_t));
}

static int64_t duration_of(const struct member *member)
{
    return model_run(member->model)->duration_ns;
}

static void choose_speakers(struct merge *merge)
{
    AUTO(intern_free) struct intern_set hosts = {0};
    AUTO(array_free) ARRAY(struct member *) longest = {0};
    array_reserve(&longest, merge->members.count);
    FOR_EACH (member, &merge->members) {
        size_t host = intern_text(&hosts, member->host ?: "");
        if (host == longest.count)
            array_push(&longest, member);
        if (duration_of(member) > duration_of(longest.items[host]))
            longest.items[host] = member;
    }
    FOR_EACH (speaker, &longest)
        (*speaker)->speaks_for_host = true;
    merge->host_count = longest.count;
}

void merge_set_clocks(struct merge *merge)
{
    AUTO(intern_free) struct intern_set names = {0};
    AUTO(array_free) ARRAY(struct shared_clock) clocks = {0};
    array_reserve(&clocks, merge->members.count);
    FOR_EACH (member, &merge->members) {
        size_t number = clock_number(&names, member);
        if (number == clocks.count)
            array_push(&clocks, (struct shared_clock){INT64_MAX, INT64_MIN});
        read_anchors(member, &clocks.items[number]);
    }
    int64_t start_ns = INT64_MAX;
    FOR_EACH (member, &merge->members) {
        const struct shared_clock *clock = &clocks.items[clock_number(&names, member)];
        member->offset_ns = member->uncertainty_ns = NULL_INTEGER;
        if (clock->least_lead_ns > clock->most_lead_ns)
            continue;
        // One offset for the whole run, so that every duration stays as it was measured.
        int64_t half_spread_ns = (clock->most_lead_ns - clock->least_lead_ns) / 2;
        member->offset_ns = clock->least_lead_ns + half_spread_ns + origin_of(member);
        start_ns = LESSER(start_ns, member->offset_ns);
        if (clocks.count == 1)
            member->uncertainty_ns = 0;
        else if (clock->error_ns != NULL_INTEGER)
            member->uncertainty_ns = amount_bounded(half_spread_ns + clock->error_ns);
    }
    FOR_EACH (member, &merge->members)
        member->offset_ns =
            member->offset_ns == NULL_INTEGER ? 0 : amount_bounded(member->offset_ns - start_ns);
    choose_speakers(merge);
}

char *merge_describe_clock(const struct merge *merge)
{
    int64_t most_ns = 0;
    FOR_EACH (member, &merge->members) {
        if (member->uncertainty_ns == NULL_INTEGER)
            return memory_format("aligned by real time, with unknown uncertainty: the clock of %s "
                                 "was not known to be synchronized",
                                 member->host ?: member->model->capture->path);
        most_ns = GREATER(most_ns, member->uncertainty_ns);
    }
    if (!most_ns)
        return memory_copy_text("on one clock, so their times compare exactly");
    return memory_format("aligned by real time, each with an uncertainty of up to %s",
                         units_duration(most_ns).text);
}
