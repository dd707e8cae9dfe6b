#include "model/losses.h"

#include "base/sort.h"
#include "model/calls.h"

struct stalled_thread {
    ARRAY(struct keyed) stalls; // when each ended, and when the first call after it began
    bool has_calls;
};

struct stalled_threads {
    ARRAY(struct stalled_thread) all;
    struct map places; // by tid
};

static struct stalled_thread *thread_of(struct stalled_threads *threads, int64_t tid)
{
    return MAP_ITEM(&threads->places, &threads->all, tid, (struct stalled_thread){0});
}

static bool has_drops(const struct run *run)
{
    FOR_EACH (gap, &run->gaps)
        if (strcmp(gap->subject, "opencl") == 0 && strstr(gap->reason, "were dropped"))
            return true;
    return false;
}

static void read_stalls(struct model *model, struct stalled_threads *threads)
{
    int64_t duration_ns = model_run(model)->duration_ns;
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &stalls_table);
    SCAN_EACH_ROW (row, &scan) {
        if (scan_integer(&scan, STALL_IS_RING_FULL, row) != 1)
            continue;
        struct span stall = span_from(scan_integer(&scan, STALL_START, row),
                                      GREATER(scan_integer(&scan, STALL_DURATION, row), 0));
        struct stalled_thread *thread = thread_of(threads, scan_integer(&scan, STALL_TID, row));
        array_push(&thread->stalls, (struct keyed){stall.end_ns, duration_ns});
    }
    FOR_EACH (thread, &threads->all)
        sort_keyed(thread->stalls.items, thread->stalls.count);
}

// A call closes the last stall before it. Earlier ones that stay open end where the next does.
static void take_call(struct stalled_thread *thread, int64_t start_ns)
{
    thread->has_calls = true;
    size_t low = 0;
    for (size_t high = thread->stalls.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (thread->stalls.items[middle].key <= start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        thread->stalls.items[low - 1].value = LESSER(thread->stalls.items[low - 1].value, start_ns);
}

span_list losses_find(struct model *model, const struct filter *filter)
{
    span_list losses = {0};
    const struct run *run = model_run(model);
    if (!has_drops(run))
        return losses;
    struct stalled_threads threads = {0};
    read_stalls(model, &threads);
    struct filter whole_run = FILTER_ALL;
    whole_run.pids = filter->pids;
    whole_run.tids = filter->tids;
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &whole_run);
    while (call_reader_advance(&reader))
        take_call(thread_of(&threads, scan_integer(&reader.scan, CALL_TID, reader.row)),
                  call_reader_span(&reader).start_ns);
    FOR_EACH (thread, &threads.all) {
        int64_t end_ns = run->duration_ns;
        for (size_t index = thread->stalls.count; thread->has_calls && index--;) {
            end_ns = LESSER(end_ns, thread->stalls.items[index].value);
            spans_add(&losses, (struct span){thread->stalls.items[index].key, end_ns},
                      (struct span){0, run->duration_ns});
        }
        array_free(&thread->stalls);
    }
    array_free(&threads.all);
    map_free(&threads.places);
    spans_merge(&losses);
    return losses;
}

span_list losses_and_pauses(struct model *model, const struct filter *filter)
{
    span_list unseen = losses_find(model, filter);
    FOR_EACH (pause, &model_run(model)->pauses)
        spans_add(&unseen, *pause, *pause);
    spans_merge(&unseen);
    return unseen;
}
