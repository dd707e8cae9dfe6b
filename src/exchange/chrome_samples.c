// CPU samples, as a flame chart on a track beside each thread: a function's slice lasts as long as
// samples that follow one another have it.
#include "exchange/chrome_events.h"
#include "model/samples.h"
#include "model/threads.h"

// Perfetto 47 draws a 256th level on the first.
#define DEPTH_LIMIT 255

struct open_frame {
    uint32_t function;
    int64_t start_ns;
    size_t held_count; // the chart's, when the frame began
};

struct ended_frame {
    uint32_t function;
    int64_t end_ns;
};

struct chart {
    struct trace_track track;
    int64_t end_ns; // of the last sample
    uint32_t stack;
    ARRAY(struct open_frame) frames; // outermost first
    ARRAY(struct ended_frame) held;  // not yet written, since a frame that began with them goes on
};

typedef ARRAY(uint32_t) function_list;

static struct chart make_chart(struct trace *trace, int64_t pid, int64_t tid)
{
    struct trace_track thread = trace_thread(trace, pid, tid);
    AUTO_FREE char *name = memory_format("CPU samples of %s %ld",
                                         run_thread_name(trace->run, pid, tid) ?: "thread", tid);
    return (struct chart){trace_add_track(trace, thread.pid, name)};
}

// Of slices that begin together the outer must come first: some readers nest them in that order.
static void close_frames(struct trace *trace, const struct stacks *stacks, struct chart *chart,
                         size_t kept)
{
    while (chart->frames.count > kept) {
        const struct open_frame *frame = &chart->frames.items[--chart->frames.count];
        array_push(&chart->held, (struct ended_frame){frame->function, chart->end_ns});
        if (chart->frames.count && frame[-1].start_ns == frame->start_ns)
            continue;
        while (chart->held.count > frame->held_count) {
            struct ended_frame ended = chart->held.items[--chart->held.count];
            trace_begin(trace, 'X', "sample", stacks_function_name(stacks, ended.function),
                        chart->track);
            trace_put_span(trace, (struct span){frame->start_ns, ended.end_ns});
            TRACE_PUT(trace, "}");
        }
    }
}

static void add_sample(struct trace *trace, const struct stacks *stacks, struct chart *chart,
                       struct sample_scan *samples, function_list *functions)
{
    int64_t end_ns = time_bounded(sample_value(samples, SAMPLE_TIME));
    if (end_ns <= chart->end_ns)
        return;
    int64_t start_ns = end_ns - samples->share.weight;
    if (start_ns - samples->share.weight / 2 > chart->end_ns)
        close_frames(trace, stacks, chart, 0); // the thread did not run in between
    else
        start_ns = chart->end_ns;
    if (!chart->frames.count || chart->stack != samples->stack) {
        functions->count = 0;
        for (struct stack_walk walk = {stacks, samples->stack}; stack_walk_next(&walk);)
            array_push(functions, walk.location->function);
        size_t shared = 0;
        for (; shared < chart->frames.count && functions->count &&
               chart->frames.items[shared].function == functions->items[functions->count - 1];
             shared++)
            functions->count--;
        close_frames(trace, stacks, chart, shared);
        while (functions->count && chart->frames.count < DEPTH_LIMIT)
            array_push(&chart->frames, (struct open_frame){functions->items[--functions->count],
                                                           start_ns, chart->held.count});
    }
    chart->stack = samples->stack;
    chart->end_ns = end_ns;
}

bool trace_write_samples(struct trace *trace, struct error *error)
{
    struct model *model = trace->job->model;
    uint32_t event;
    if (!samples_choose_event(model, trace->job->filter, &event, error))
        return false;
    const struct sampled_event *chosen = &model_sampled_events(model)->all.items[event];
    if (!chosen->is_time) {
        if (chosen->sample_count)
            table_note(trace->job->notes,
                       "samples of %s take no time, so they are left out; "
                       "use --to pprof",
                       chosen->name);
        return true;
    }
    const struct stacks *stacks = model_stacks(model);
    AUTO(map_free) struct map by_thread = {0};
    AUTO(array_free) ARRAY(struct chart) charts = {0};
    AUTO(array_free) function_list functions = {0};
    AUTO(sample_scan_close)
    struct sample_scan samples = sample_scan_open(model, trace->job->filter, event);
    array_reserve(&charts, 1);
    while (export_goes_on(trace->job) && sample_scan_next(&samples)) {
        int64_t pid = sample_value(&samples, SAMPLE_PID);
        int64_t tid = sample_value(&samples, SAMPLE_TID);
        add_sample(trace, stacks,
                   MAP_ITEM(&by_thread, &charts, thread_key(pid, tid), make_chart(trace, pid, tid)),
                   &samples, &functions);
    }
    FOR_EACH (chart, &charts) {
        close_frames(trace, stacks, chart, 0);
        array_free(&chart->frames);
        array_free(&chart->held);
    }
    return true;
}
