#include "model/threads.h"
#include "views/cpu_profile.h"
#include "views/view.h"

static const struct column process_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"name", COLUMN_TEXT, "Its last name; --name matches this"},
    {"percent", COLUMN_PERCENT, "Share of the samples"},
    {"samples", COLUMN_COUNT, "Samples in all its threads"},
    {"cpu_ns", COLUMN_DURATION, "The time that they stand for, where the event is a clock"},
    {"kernel_percent", COLUMN_PERCENT,
     "Share of its samples in the kernel, where that was sampled"},
    {"threads", COLUMN_COUNT, "Threads seen"},
    {"parent_pid", COLUMN_INTEGER, "The process that started it"},
    {"start_ns", COLUMN_TIME, "When it started, if that was during the recording", true},
    {"end_ns", COLUMN_TIME, "When it exited, likewise", true},
    {"weight", COLUMN_COUNT, "How much of the event its samples stand for", true},
};

struct process_total {
    int64_t pid;
    int64_t parent_pid;
    struct span life;
    int64_t thread_count;
    struct share all;
    struct share kernel;
};

struct process_totals {
    ARRAY(struct process_total) all;
    struct map by_pid;
    struct map seen_threads;
    struct share whole;
};

static void process_totals_free(struct process_totals *totals)
{
    array_free(&totals->all);
    map_free(&totals->by_pid);
    map_free(&totals->seen_threads);
}

static struct process_total *process_of(struct process_totals *totals, int64_t pid, int64_t tid)
{
    struct process_total *process =
        MAP_ITEM(&totals->by_pid, &totals->all, (uint64_t)pid,
                 (struct process_total){pid, NULL_INTEGER, {NULL_INTEGER, NULL_INTEGER}});
    process->thread_count += !(*map_insert(&totals->seen_threads, thread_key(pid, tid)))++;
    return process;
}

static void read_lives(struct process_totals *totals, struct model *model,
                       const struct filter *filter)
{
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &tasks_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t pid = scan_integer(&scan, TASK_PID, row);
        int64_t tid = scan_integer(&scan, TASK_TID, row);
        if (!filter_has_thread(filter, pid, tid))
            continue;
        struct process_total *process = process_of(totals, pid, tid);
        int64_t change = scan_integer(&scan, TASK_CHANGE, row);
        if (pid != tid)
            continue;
        if (change == TASK_STARTED || change == TASK_EXITED)
            *(change == TASK_STARTED ? &process->life.start_ns : &process->life.end_ns) =
                scan_integer(&scan, TASK_TIME, row);
        if (process->parent_pid == NULL_INTEGER)
            process->parent_pid = scan_integer(&scan, TASK_PARENT_PID, row) ?: NULL_INTEGER;
    }
}

static void read_samples(struct process_totals *totals, struct model *model,
                         const struct filter *filter, uint32_t event)
{
    const struct stacks *stacks = model_stacks(model);
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, event);
    while (sample_scan_next(&samples)) {
        struct process_total *process = process_of(totals, sample_value(&samples, SAMPLE_PID),
                                                   sample_value(&samples, SAMPLE_TID));
        share_add(&totals->whole, samples.share);
        share_add(&process->all, samples.share);
        if (stacks->modules.items[stacks_frame(stacks, samples.stack)->module].is_kernel)
            share_add(&process->kernel, samples.share);
    }
}

static int compare_processes(const void *first_item, const void *second_item)
{
    const struct process_total *first = first_item;
    const struct process_total *second = second_item;
    return share_compare(first->all, second->all) ?: COMPARE(first->pid, second->pid);
}

static bool fill_processes(struct model *model, const struct filter *filter, struct table *table,
                           struct error *error)
{
    uint32_t id;
    if (!cpu_view_event(model, filter, table, &id, error))
        return false;
    const struct sampled_event *event = &model_sampled_events(model)->all.items[id];
    AUTO(process_totals_free) struct process_totals totals = {0};
    read_lives(&totals, model, filter);
    read_samples(&totals, model, filter, id);
    array_sort(&totals.all, compare_processes);
    FOR_EACH (process, &totals.all) {
        const char *name = run_thread_name(model_run(model), process->pid, process->pid);
        bool is_in_range = process->all.samples ||
                           filter_has_span(filter, process->life.start_ns, process->life.end_ns);
        if (is_in_range && filter_has_name(filter, name ?: "") &&
            !TABLE_ADD(
                table, cell_integer(process->pid), cell_text(name),
                share_percent(process->all, totals.whole), cell_integer(process->all.samples),
                event->is_time ? cell_integer(process->all.weight) : cell_null(),
                event->includes_kernel ? share_percent(process->kernel, process->all) : cell_null(),
                cell_integer(process->thread_count), cell_integer(process->parent_pid),
                cell_integer(process->life.start_ns), cell_integer(process->life.end_ns),
                cell_integer(process->all.weight)))
            break;
    }
    return true;
}

const struct view processes_view = {
    .name = "processes",
    .summary = "CPU samples by process",
    .columns = process_columns,
    .column_count = LENGTH(process_columns),
    .gap_subject = "cpu",
    .fill = fill_processes,
};
