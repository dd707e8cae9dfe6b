#include "model/threads.h"

#include "capture/scan.h"

static struct thread_history *thread_of(struct thread_histories *threads, int64_t pid, int64_t tid)
{
    return MAP_ITEM(&threads->by_id, &threads->all, thread_key(pid, tid),
                    (struct thread_history){pid, tid});
}

static void add_change(struct thread_history *thread, struct state_change change)
{
    if (thread->changes.count) {
        const struct state_change *last = &thread->changes.items[thread->changes.count - 1];
        if (last->state == change.state && last->cpu == change.cpu)
            return;
        change.time_ns = GREATER(change.time_ns, last->time_ns);
    }
    array_push(&thread->changes, change);
}

static void read_switches(struct thread_histories *threads, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &switches_table);
    SCAN_EACH_ROW (row, &scan) {
        uint64_t cpu = (uint64_t)scan_integer(&scan, SWITCH_CPU, row);
        uint64_t state = (uint64_t)scan_integer(&scan, SWITCH_STATE, row);
        struct state_change change = {
            .time_ns = GREATER(time_bounded(scan_integer(&scan, SWITCH_TIME, row)), 0),
            .cpu = cpu <= INT16_MAX ? (int16_t)cpu : -1,
            .state = state <= THREAD_EXITED ? (uint8_t)state : THREAD_UNKNOWN,
        };
        add_change(thread_of(threads, scan_integer(&scan, SWITCH_PID, row),
                             scan_integer(&scan, SWITCH_TID, row)),
                   change);
    }
}

// The first that ends after this time, other than one from the start of the run; or NULL.
static const struct span *next_unsaved(const struct run *run, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = run->pauses.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (run->pauses.items[middle].end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    for (const struct span *pause; low < run->pauses.count; low++)
        if ((pause = &run->pauses.items[low])->start_ns && pause->start_ns < pause->end_ns)
            return pause;
    return NULL;
}

// Switches are missing between two stretches that --keep-last saved, so no state lasts across.
static void break_where_unsaved(const struct run *run, const struct thread_histories *threads,
                                struct thread_history *thread)
{
    struct thread_history known = {thread->pid, thread->tid};
    for (size_t index = 0; index < thread->changes.count; index++) {
        const struct state_change *change = &thread->changes.items[index];
        struct span span = thread_span(threads, thread, index);
        const struct span *pause =
            change->state == THREAD_EXITED ? NULL : next_unsaved(run, span.start_ns);
        if (!pause || span.start_ns < pause->start_ns)
            add_change(&known, *change);
        if (pause && span.end_ns >= pause->start_ns)
            add_change(&known, (struct state_change){GREATER(span.start_ns, pause->start_ns),
                                                     .cpu = -1, THREAD_UNKNOWN});
    }
    array_free(&thread->changes);
    *thread = known;
}

static void read_waits(struct thread_histories *threads, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &waits_table);
    SCAN_EACH_ROW (row, &scan) {
        const struct thread_history *thread = threads_find(
            threads, scan_integer(&scan, WAIT_PID, row), scan_integer(&scan, WAIT_TID, row));
        if (!thread)
            continue;
        struct state_change *change =
            &thread->changes.items[thread_change_at(thread, scan_integer(&scan, WAIT_TIME, row))];
        if (change->state == THREAD_BLOCKED)
            change->stack = (uint32_t)scan_integer(&scan, WAIT_STACK, row);
    }
}

static void build_threads(struct model *model, void *part)
{
    struct thread_histories *threads = part;
    const struct run *run = model_run(model);
    threads->end_ns = run->duration_ns;
    read_switches(threads, model->capture);
    if (run_keeps_last(run))
        FOR_EACH (thread, &threads->all)
            break_where_unsaved(run, threads, thread);
    read_waits(threads, model->capture);
}

static void free_threads(void *part)
{
    struct thread_histories *threads = part;
    FOR_EACH (thread, &threads->all)
        array_free(&thread->changes);
    array_free(&threads->all);
    map_free(&threads->by_id);
}

const struct thread_histories *model_threads(struct model *model)
{
    static const struct model_part kind = {sizeof(struct thread_histories), build_threads,
                                           free_threads};
    return model_get(model, &kind);
}

const struct thread_history *threads_find(const struct thread_histories *threads, int64_t pid,
                                          int64_t tid)
{
    const uint64_t *index_plus_one = map_find(&threads->by_id, thread_key(pid, tid));
    return index_plus_one ? &threads->all.items[*index_plus_one - 1] : NULL;
}

const char *thread_state_name(enum thread_state state)
{
    static const char *const names[] = {[THREAD_UNKNOWN] = "unknown",
                                        [THREAD_RUNNING] = "running",
                                        [THREAD_READY] = "ready",
                                        [THREAD_BLOCKED] = "blocked",
                                        [THREAD_EXITED] = "exited"};
    return names[state];
}

size_t thread_change_at(const struct thread_history *thread, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = thread->changes.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(thread->changes.items[middle].time_ns <= time_ns ? &low : &high) = middle;
    }
    return low;
}
