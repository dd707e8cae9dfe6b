#include "model/samples.h"

#include <strings.h>

#define SAMPLED_EVENT_LIMIT 4096

static void read_events(struct sampled_events *events, struct capture *capture)
{
    array_push(&events->all,
               (struct sampled_event){"unknown", false, NULL_INTEGER, true, 0, NULL_INTEGER, 1});
    AUTO(scan_close) struct scan scan = scan_open(capture, &cpu_events_table);
    SCAN_EACH_ROW (row, &scan) {
        if (events->all.count > SAMPLED_EVENT_LIMIT)
            return;
        struct sampled_event event = {
            .name = arena_copy_text(&events->names, scan_text(&scan, CPU_EVENT_NAME, row)),
            .is_time = strcmp(scan_text(&scan, CPU_EVENT_UNIT, row), "ns") == 0,
            .period = amount_bounded(scan_integer(&scan, CPU_EVENT_PERIOD, row)),
            .includes_kernel = scan_integer(&scan, CPU_EVENT_INCLUDES_KERNEL, row) != 0,
            .count = NULL_INTEGER,
            .scale = 1,
        };
        array_push(&events->all, event);
    }
}

static void read_totals(struct sampled_events *events, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &cpu_totals_table);
    SCAN_EACH_ROW (row, &scan) {
        uint32_t id = sampled_event_checked(events, scan_integer(&scan, CPU_TOTAL_EVENT, row));
        struct sampled_event *event = &events->all.items[id];
        int64_t count = scan_integer(&scan, CPU_TOTAL_COUNT, row);
        int64_t enabled_ns = scan_integer(&scan, CPU_TOTAL_ENABLED, row);
        int64_t running_ns = scan_integer(&scan, CPU_TOTAL_RUNNING, row);
        if (running_ns > 0 && enabled_ns > running_ns)
            event->scale = (double)enabled_ns / (double)running_ns;
        bool never_ran = !running_ns && enabled_ns > 0;
        if (count >= 0 && !never_ran)
            event->count = sampled_event_weight(event, count);
    }
}

static void build_events(struct model *model, void *part)
{
    struct sampled_events *events = part;
    read_events(events, model->capture);
    read_totals(events, model->capture);
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &samples_table);
    SCAN_EACH_ROW (row, &scan) {
        uint32_t id = sampled_event_checked(events, scan_integer(&scan, SAMPLE_EVENT, row));
        events->all.items[id].sample_count++;
    }
}

static void free_events(void *part)
{
    struct sampled_events *events = part;
    array_free(&events->all);
    arena_free(&events->names);
}

const struct sampled_events *model_sampled_events(struct model *model)
{
    static const struct model_part kind = {sizeof(struct sampled_events), build_events,
                                           free_events};
    return model_get(model, &kind);
}

int64_t sampled_event_weight(const struct sampled_event *event, int64_t stored_weight)
{
    int64_t weight = stored_weight == NULL_INTEGER ? 1 : amount_bounded(stored_weight);
    if (LIKELY(event->scale == 1))
        return weight;
    return (int64_t)LESSER((double)weight * event->scale + 0.5, (double)TIME_LIMIT_NS);
}

bool samples_choose_event(struct model *model, const struct filter *filter, uint32_t *event,
                          struct error *error)
{
    const struct sampled_events *events = model_sampled_events(model);
    AUTO(buffer_free) struct buffer names = {0};
    for (*event = 1; *event < events->all.count; ++*event) {
        const struct sampled_event *next = &events->all.items[*event];
        if (filter->event ? strcasecmp(filter->event, next->name) == 0 : next->sample_count > 0)
            return true;
        buffer_format(&names, "%s%s", names.size ? ", " : "choose among ", next->name);
    }
    *event = 0;
    return !filter->event ||
           fail_with_remedy(error, names.size ? names.data : "record it with --event",
                            "the capture has no event '%s'", filter->event);
}

struct sample_scan sample_scan_open(struct model *model, const struct filter *filter,
                                    uint32_t event)
{
    struct sample_scan samples = {
        .filter = filter,
        .events = model_sampled_events(model),
        .wanted_event = event,
        .stack_count = model_stacks(model)->nodes.count,
        .scan = scan_open(model->capture, &samples_table),
    };
    samples.scan.from_ns = filter->from_ns ?: INT64_MIN;
    samples.scan.to_ns = filter->to_ns;
    return samples;
}

void sample_scan_close(struct sample_scan *samples)
{
    scan_close(&samples->scan);
}

// Columns that the filter has no need of stay packed.
static bool passes_filter(struct sample_scan *samples)
{
    const struct filter *filter = samples->filter;
    if (filter->from_ns > 0 || filter->to_ns < INT64_MAX) {
        int64_t time_ns = GREATER(sample_value(samples, SAMPLE_TIME), 0);
        if (!filter_has_span(filter, time_ns, time_ns))
            return false;
    }
    return !(filter->pids.count || filter->tids.count) ||
           filter_has_thread(filter, sample_value(samples, SAMPLE_PID),
                             sample_value(samples, SAMPLE_TID));
}

bool sample_scan_next(struct sample_scan *samples)
{
    do {
        for (samples->row++; samples->row >= samples->scan.row_count; samples->row = 0)
            if (!scan_next(&samples->scan))
                return false;
        samples->event =
            sampled_event_checked(samples->events, sample_value(samples, SAMPLE_EVENT));
    } while ((samples->wanted_event != ANY_EVENT && samples->wanted_event != samples->event) ||
             !passes_filter(samples));
    samples->stack = index_below(sample_value(samples, SAMPLE_STACK), samples->stack_count);
    samples->share =
        (struct share){1, sampled_event_weight(&samples->events->all.items[samples->event],
                                               sample_value(samples, SAMPLE_WEIGHT))};
    return true;
}
