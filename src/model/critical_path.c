#include "model/critical_path.h"

#include "model/commands.h"
#include "model/losses.h"
#include "model/merge.h"

// Polls that are closer than this are one wait.
#define POLL_GAP_NS 20000
// Between calls this close, the time is the agent's: they show what it adds to every call.
#define SHORT_GAP_NS 100

const struct path_part_name path_part_names[PATH_PART_COUNT] = {
    [PATH_PAUSED] = {"paused", "Recording was paused"},
    [PATH_NOT_KEPT] = {"not kept", "Outside what --keep-last kept"},
    [PATH_KERNEL] = {"kernel", "Kernels ran, and the host waited for them then or later"},
    [PATH_TRANSFER] = {"transfer", "Data moved, and the host waited for it then or later"},
    [PATH_OVERHEAD] = {"overhead", "hetscope's own cost"},
    [PATH_BUILD] = {"build", "Programs were built"},
    [PATH_LOST] = {"lost", "hetscope dropped the calls, so what went on is unknown"},
    [PATH_UNTIMED] = {"untimed commands", "The host waited for commands that have no times"},
    [PATH_LAUNCH] = {"launch delay", "The host waited while no device worked"},
    [PATH_CALLS] = {"other calls", "The host was in other API calls"},
    [PATH_HOST] = {"host work", "The host ran its own code, slept or did input and output"},
    [PATH_ABSENT] = {"not running", "Before a rank began, or after it ended"},
};

struct path_finder {
    struct model *model;
    struct filter filter;
    struct span range;
    span_list parts[PATH_CALLS];
    span_list activity;  // from each command's call to its end
    span_list callbacks; // calls of clSetEventCallback
    span_list untimed;   // when commands without times were, or may have been, enqueued
};

static span_list read_stalls(struct model *model, const struct filter *filter, bool are_waits)
{
    span_list stalls = {0};
    struct span range = run_range(model_run(model), filter);
    struct objects *objects = model_objects(model);
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &stalls_table);
    SCAN_EACH_ROW (row, &scan)
        if ((scan_integer(&scan, STALL_IS_WAIT, row) > 0) == are_waits &&
            filter_has_thread(
                filter, objects_process(objects, scan_integer(&scan, STALL_PROCESS, row))->pid,
                scan_integer(&scan, STALL_TID, row)))
            spans_add(&stalls,
                      span_from(scan_integer(&scan, STALL_START, row),
                                GREATER(scan_integer(&scan, STALL_DURATION, row), 0)),
                      range);
    spans_merge(&stalls);
    return stalls;
}

span_list critical_path_stalls(struct model *model, const struct filter *filter)
{
    return read_stalls(model, filter, false);
}

static void read_commands(struct path_finder *finder)
{
    span_list *parts = finder->parts;
    FOR_EACH (command, &model_commands(finder->model)->all) {
        const struct operation *operation = command->operation;
        if (!filter_has_thread(&finder->filter, operation->process->pid, operation->tid))
            continue;
        struct span call = {command->call_start_ns, command->call_end_ns};
        if (operation->is_blocking)
            spans_add(&parts[PATH_LAUNCH], call, finder->range);
        if (command_is_timed_work(command)) {
            spans_add(&parts[command_is_kernel(command) ? PATH_KERNEL : PATH_TRANSFER],
                      (struct span){command->start_ns, command->end_ns}, finder->range);
            spans_add(&finder->activity, (struct span){call.start_ns, command->end_ns},
                      finder->range);
        } else if (command_is_kernel(command) || command_is_transfer(command)) {
            array_push(&finder->untimed, (struct span){call.start_ns, call.start_ns + 1});
        }
    }
}

enum call_role {
    CALL_IS_OTHER,
    CALL_WAITS,
    CALL_POLLS,
    CALL_SETS_CALLBACK
};

static enum call_role role_of(const char *name)
{
    return !strcmp(name, "clFinish") || !strcmp(name, "clWaitForEvents") ? CALL_WAITS
           : !strcmp(name, "clGetEventInfo")                             ? CALL_POLLS
           : !strcmp(name, "clSetEventCallback")                         ? CALL_SETS_CALLBACK
                                                                         : CALL_IS_OTHER;
}

static void read_waits(struct path_finder *finder)
{
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(finder->model, &finder->filter);
    AUTO_FREE enum call_role *roles = memory_allocate(reader.functions->all.count, sizeof *roles);
    FOR_EACH (function, &reader.functions->all) {
        roles[function->index] = role_of(function->name);
        reader.is_wanted[function->index] = roles[function->index] != CALL_IS_OTHER;
    }
    int64_t polled_ns = NULL_INTEGER;
    while (call_reader_advance(&reader)) {
        enum call_role role = roles[call_reader_function(&reader)->index];
        struct span span = call_reader_span(&reader);
        if (role == CALL_POLLS && polled_ns <= span.start_ns &&
            polled_ns >= span.start_ns - POLL_GAP_NS)
            span.start_ns = polled_ns;
        polled_ns = role == CALL_POLLS ? span.end_ns : NULL_INTEGER;
        spans_add(role == CALL_SETS_CALLBACK ? &finder->callbacks : &finder->parts[PATH_LAUNCH],
                  span, finder->range);
    }
}

static void read_builds(struct path_finder *finder)
{
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(finder->model, &finder->filter);
    FOR_EACH (build, &model_objects(finder->model)->builds) {
        struct call call;
        if (build->duration_ns != NULL_INTEGER &&
            filter_has_process(&finder->filter, build->program->process->pid) &&
            (!finder->filter.tids.count || (call_reader_find(&reader, build->call_id, &call) &&
                                            call_reader_is_in(&reader, &finder->filter))))
            spans_add(&finder->parts[PATH_BUILD], span_from(build->start_ns, build->duration_ns),
                      finder->range);
    }
}

// A stretch of unbroken device activity holds the run up until the host last waits during it. One
// that ends before the host asks was hidden behind host work. A callback may stand for a wait.
static span_list awaited_activity(const struct path_finder *finder)
{
    const span_list *waits = &finder->parts[PATH_LAUNCH];
    span_list awaited = {0};
    FOR_EACH (stretch, &finder->activity) {
        size_t wait = spans_first_after(waits, stretch->end_ns);
        size_t callback = spans_first_after(&finder->callbacks, stretch->start_ns);
        if ((wait < waits->count && waits->items[wait].start_ns < stretch->end_ns) ||
            (callback < finder->callbacks.count &&
             finder->callbacks.items[callback].start_ns < stretch->end_ns))
            array_push(&awaited, *stretch);
        else if (wait)
            spans_add(&awaited, (struct span){stretch->start_ns, waits->items[wait - 1].end_ns},
                      *stretch);
    }
    return awaited;
}

// The first wait after a command without times may have been for that command.
static void find_untimed_waits(struct path_finder *finder)
{
    const span_list *waits = &finder->parts[PATH_LAUNCH];
    FOR_EACH (call, &finder->untimed) {
        size_t wait = spans_first_after(waits, call->start_ns);
        if (wait < waits->count)
            spans_add(&finder->parts[PATH_UNTIMED], waits->items[wait], finder->range);
    }
    spans_merge(&finder->parts[PATH_UNTIMED]);
}

static void replace(span_list *list, span_list replacement)
{
    array_free(list);
    *list = replacement;
}

// Commands that were enqueued unseen may still be running when the record resumes.
static void add_unseen(struct path_finder *finder, enum path_part part, struct span span)
{
    spans_add(&finder->parts[part], span, finder->range);
    if (span.end_ns >= finder->range.start_ns)
        array_push(&finder->untimed, (struct span){span.end_ns, span.end_ns + 1});
}

static void find_parts(struct path_finder *finder)
{
    span_list *parts = finder->parts;
    const struct run *run = model_run(finder->model);
    FOR_EACH (pause, &run->pauses)
        add_unseen(finder, run_keeps_last(run) ? PATH_NOT_KEPT : PATH_PAUSED, *pause);
    AUTO(array_free) span_list losses = losses_find(finder->model, &finder->filter);
    FOR_EACH (loss, &losses)
        add_unseen(finder, PATH_LOST, *loss);
    parts[PATH_OVERHEAD] = critical_path_stalls(finder->model, &finder->filter);
    parts[PATH_LAUNCH] = read_stalls(finder->model, &finder->filter, true);
    read_commands(finder);
    read_waits(finder);
    read_builds(finder);
    for (size_t part = 0; part < LENGTH(finder->parts); part++)
        spans_merge(&parts[part]);
    spans_merge(&finder->activity);
    spans_merge(&finder->callbacks);
    find_untimed_waits(finder);
    AUTO(array_free) span_list awaited = awaited_activity(finder);
    replace(&parts[PATH_KERNEL], spans_intersection(&parts[PATH_KERNEL], &awaited));
    replace(&parts[PATH_TRANSFER], spans_intersection(&parts[PATH_TRANSFER], &awaited));
}

struct thread_calls {
    int64_t time_ns; // of this and the count, what no other part explains
    int64_t count;
    int64_t last_end_ns;
    int64_t short_gaps_ns;
    int64_t short_gap_count;
};

static void add_call(struct thread_calls *thread, struct span span, struct coverage *explained)
{
    if (span.end_ns < span.start_ns)
        return;
    int64_t gap_ns = span.start_ns - thread->last_end_ns;
    bool is_short = thread->last_end_ns && (uint64_t)gap_ns < SHORT_GAP_NS;
    thread->short_gaps_ns += is_short ? gap_ns : 0;
    thread->short_gap_count += is_short;
    thread->last_end_ns = span.end_ns;
    int64_t explained_ns = coverage_ns(explained, span);
    thread->count += !explained_ns;
    amount_add(&thread->time_ns, span.end_ns - span.start_ns - explained_ns);
}

// Threads make calls side by side, so the path takes the one that spends longest in them.
static struct thread_calls busiest_thread(struct path_finder *finder, const span_list *explained)
{
    AUTO(coverage_free) struct coverage coverage = coverage_make(explained);
    AUTO(map_free) struct map places = {0};
    AUTO(array_free) ARRAY(struct thread_calls) threads = {0};
    struct thread_calls *thread = NULL;
    int64_t tid = 0;
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(finder->model, &finder->filter);
    while (call_reader_advance(&reader)) {
        if (!thread || tid != scan_integer(&reader.scan, CALL_TID, reader.row)) {
            tid = scan_integer(&reader.scan, CALL_TID, reader.row);
            thread = MAP_ITEM(&places, &threads, tid, (struct thread_calls){0});
        }
        add_call(thread, span_within(call_reader_span(&reader), finder->range), &coverage);
    }
    struct thread_calls busiest = {0};
    FOR_EACH (candidate, &threads)
        if (candidate->time_ns >= busiest.time_ns)
            busiest = *candidate;
    return busiest;
}

static struct critical_path find_in_capture(struct model *model, const struct filter *filter)
{
    const struct run *run = model_run(model);
    struct path_finder finder = {model, *filter, run_range(run, filter)};
    finder.filter.name = NULL;
    find_parts(&finder);
    struct critical_path path = {.wall_ns = finder.range.end_ns - finder.range.start_ns};
    AUTO(array_free) span_list explained = {0};
    int64_t rest_ns = path.wall_ns;
    for (size_t part = 0; part < LENGTH(finder.parts); part++) {
        replace(&explained, spans_union(&explained, &finder.parts[part]));
        path.part_ns[part] = spans_total_ns(&explained) - (path.wall_ns - rest_ns);
        rest_ns -= path.part_ns[part];
        array_free(&finder.parts[part]);
    }
    struct thread_calls calls = busiest_thread(&finder, &explained);
    path.part_ns[PATH_CALLS] = LESSER(calls.time_ns, rest_ns);
    path.part_ns[PATH_HOST] = rest_ns - path.part_ns[PATH_CALLS];
    int64_t cost_ns =
        calls.short_gap_count ? calls.count * (calls.short_gaps_ns / calls.short_gap_count) : 0;
    path.estimated_overhead_ns = LESSER(cost_ns, path.part_ns[PATH_HOST]);
    path.part_ns[PATH_HOST] -= path.estimated_overhead_ns;
    path.part_ns[PATH_OVERHEAD] += path.estimated_overhead_ns;
    array_free(&finder.activity);
    array_free(&finder.callbacks);
    array_free(&finder.untimed);
    return path;
}

static struct critical_path find_mean(struct model *model, const struct filter *filter)
{
    struct span range = run_range(model_run(model), filter);
    struct critical_path mean = {.wall_ns = range.end_ns - range.start_ns};
    int64_t count = 0;
    FOR_EACH (member, &model->merge->members) {
        struct filter own;
        if (merge_narrow_filter(model->merge, member, filter, &own)) {
            size_t part_count = member->model->parts.count;
            struct critical_path path = find_in_capture(member->model, &own);
            model_drop_parts(member->model, part_count);
            for (size_t part = 0; part < PATH_PART_COUNT; part++)
                amount_add(&mean.part_ns[part], path.part_ns[part]);
            amount_add(&mean.estimated_overhead_ns, path.estimated_overhead_ns);
            count++;
        }
        array_free(&own.pids);
        array_free(&own.tids);
    }
    mean.part_ns[PATH_ABSENT] = mean.wall_ns;
    for (size_t part = 0; count && part < PATH_ABSENT; part++)
        mean.part_ns[PATH_ABSENT] -= mean.part_ns[part] /= count;
    mean.estimated_overhead_ns /= GREATER(count, 1);
    return mean;
}

struct critical_path critical_path_find(struct model *model, const struct filter *filter)
{
    return model->merge ? find_mean(model, filter) : find_in_capture(model, filter);
}
