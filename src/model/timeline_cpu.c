#include "model/timeline.h"

#include "capture/marker_tables.h"
#include "model/samples.h"
#include "model/threads.h"

static const struct track_kind sample_tracks = {"samples", SIDE_HOST, .is_activity = true};
static const struct track_kind state_tracks = {"states", SIDE_HOST};
static const struct track_kind marker_tracks = {"markers", SIDE_HOST, .can_overlap = true};

// A clock's sample covers the time that it stands for, which led up to it.
static void add_samples(struct timeline *timeline, struct model *model)
{
    const struct filter all = FILTER_ALL;
    uint32_t event;
    if (!samples_choose_event(model, &all, &event, &(struct error){0}))
        return;
    bool is_time = model_sampled_events(model)->all.items[event].is_time;
    const struct stacks *stacks = model_stacks(model);
    AUTO_FREE uint32_t *names = memory_allocate(stacks->functions.count, sizeof *names);
    AUTO(thread_tracks_free) struct thread_tracks tracks = {timeline, model, &sample_tracks};
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, &all, event);
    while (sample_scan_next(&samples)) {
        uint32_t function = stacks_innermost(stacks, samples.stack)->function;
        if (!names[function])
            names[function] = timeline_name(timeline, stacks_function_name(stacks, function));
        int64_t end_ns = time_bounded(GREATER(sample_value(&samples, SAMPLE_TIME), 0L));
        struct track *track = thread_tracks_get(&tracks, sample_value(&samples, SAMPLE_PID),
                                                sample_value(&samples, SAMPLE_TID));
        track_add(timeline, track,
                  (struct slice){end_ns - (is_time ? samples.share.weight : 0), end_ns,
                                 .id = samples.stack, .name = names[function]});
    }
}

static void add_states(struct timeline *timeline, struct model *model)
{
    const struct thread_histories *threads = model_threads(model);
    uint32_t running = timeline_name(timeline, "running");
    uint32_t ready = timeline_name(timeline, "ready");
    AUTO(thread_tracks_free) struct thread_tracks tracks = {timeline, model, &state_tracks};
    FOR_EACH (thread, &threads->all) {
        struct track *track = thread_tracks_get(&tracks, thread->pid, thread->tid);
        FOR_EACH (change, &thread->changes) {
            struct span span = thread_span(threads, thread, change - thread->changes.items);
            if (change->state == THREAD_RUNNING || change->state == THREAD_READY)
                track_add(timeline, track,
                          (struct slice){span.start_ns, span.end_ns,
                                         .name = change->state == THREAD_READY ? ready : running});
        }
    }
}

static void add_markers(struct timeline *timeline, struct model *model)
{
    AUTO(thread_tracks_free) struct thread_tracks tracks = {timeline, model, &marker_tracks};
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &markers_table);
    SCAN_EACH_ROW (row, &scan) {
        struct span span = span_from(scan_integer(&scan, MARKER_START, row),
                                     amount_bounded(scan_integer(&scan, MARKER_DURATION, row)));
        struct track *track = thread_tracks_get(&tracks, scan_integer(&scan, MARKER_PID, row),
                                                scan_integer(&scan, MARKER_TID, row));
        uint32_t name = timeline_name(timeline, scan_text(&scan, MARKER_NAME, row));
        track_add(timeline, track, (struct slice){span.start_ns, span.end_ns, .name = name});
    }
}

void timeline_add_cpu(struct timeline *timeline, struct model *model)
{
    add_samples(timeline, model);
    add_states(timeline, model);
    add_markers(timeline, model);
}
