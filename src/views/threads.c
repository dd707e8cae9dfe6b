#include "model/threads.h"
#include "views/cpu_profile.h"
#include "views/view.h"

static const struct column thread_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"tid", COLUMN_INTEGER, "Thread"},
    {"name", COLUMN_TEXT, "Its last name; --name matches this"},
    {"samples", COLUMN_COUNT, "CPU samples"},
    {"running_ns", COLUMN_DURATION, "Time on a core"},
    {"ready_ns", COLUMN_DURATION, "Time waiting for a core, when new or preempted"},
    {"blocked_ns", COLUMN_DURATION, "Time from the start of a wait until it ran again"},
    {"switches", COLUMN_COUNT, "Times it left its core"},
    {"preemptions", COLUMN_COUNT, "Those of them that it did not ask for"},
    {"core_changes", COLUMN_COUNT, "Times it came back on another core"},
    {"percent", COLUMN_PERCENT, "Share of the samples", true},
    {"unknown_ns", COLUMN_DURATION, "Time in which its state was not recorded", true},
};

struct thread_total {
    int64_t pid;
    int64_t tid;
    struct share sampled;
    bool has_states;
    int64_t state_ns[THREAD_EXITED + 1];
    int64_t switches;
    int64_t preemptions;
    int64_t core_changes;
};

struct thread_totals {
    ARRAY(struct thread_total) all;
    struct map by_id;
};

static void thread_totals_free(struct thread_totals *totals)
{
    array_free(&totals->all);
    map_free(&totals->by_id);
}

static struct thread_total *total_of(struct thread_totals *totals, int64_t pid, int64_t tid)
{
    return MAP_ITEM(&totals->by_id, &totals->all, thread_key(pid, tid),
                    (struct thread_total){pid, tid});
}

static void sum_states(struct thread_totals *totals, const struct thread_histories *threads,
                       const struct thread_history *thread, struct span range)
{
    struct thread_total total = {thread->pid, thread->tid, .core_changes = NULL_INTEGER};
    int last_cpu = -1;
    for (size_t index = 0; index < thread->changes.count; index++) {
        const struct state_change *change = &thread->changes.items[index];
        int64_t overlap_ns = span_overlap_ns(thread_span(threads, thread, index), range);
        total.state_ns[change->state] += overlap_ns;
        total.has_states |= overlap_ns && change->state != THREAD_EXITED;
        bool is_inside = change->time_ns >= range.start_ns && change->time_ns <= range.end_ns;
        if (is_inside && index && change[-1].state == THREAD_RUNNING) {
            total.switches += change->state == THREAD_READY || change->state == THREAD_BLOCKED;
            total.preemptions += change->state == THREAD_READY;
        }
        if (change->state == THREAD_RUNNING && change->cpu >= 0) {
            amount_add(&total.core_changes, is_inside && last_cpu >= 0 && change->cpu != last_cpu);
            last_cpu = change->cpu;
        }
    }
    if (total.has_states)
        *total_of(totals, thread->pid, thread->tid) = total;
}

static int compare_threads(const void *first_item, const void *second_item)
{
    const struct thread_total *first = first_item;
    const struct thread_total *second = second_item;
    return COMPARE(second->state_ns[THREAD_RUNNING], first->state_ns[THREAD_RUNNING])
               ?: share_compare(first->sampled, second->sampled) ?: COMPARE(first->tid, second->tid);
}

static struct cell state_cell(const struct thread_total *total, int64_t value)
{
    return total->has_states ? cell_integer(value) : cell_null();
}

static bool fill_threads(struct model *model, const struct filter *filter, struct table *table,
                         struct error *error)
{
    uint32_t event;
    if (!cpu_view_event(model, filter, table, &event, error))
        return false;
    const struct run *run = model_run(model);
    const struct thread_histories *threads = model_threads(model);
    cpu_view_note_switches(model, table);
    AUTO(thread_totals_free) struct thread_totals totals = {0};
    FOR_EACH (thread, &threads->all)
        if (filter_has_thread(filter, thread->pid, thread->tid))
            sum_states(&totals, threads, thread, run_range(run, filter));
    struct share whole = {0};
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, event);
    while (sample_scan_next(&samples)) {
        struct thread_total *total = total_of(&totals, sample_value(&samples, SAMPLE_PID),
                                              sample_value(&samples, SAMPLE_TID));
        share_add(&total->sampled, samples.share);
        share_add(&whole, samples.share);
    }
    array_sort(&totals.all, compare_threads);
    FOR_EACH (total, &totals.all) {
        const char *name = run_thread_name(run, total->pid, total->tid);
        if (total->core_changes == NULL_INTEGER && total->switches)
            table_note(table, "core changes are unknown; give `perf record` --sample-cpu");
        if (filter_has_name(filter, name ?: "") &&
            !TABLE_ADD(table, cell_integer(total->pid), cell_integer(total->tid), cell_text(name),
                       cell_integer(total->sampled.samples),
                       state_cell(total, total->state_ns[THREAD_RUNNING]),
                       state_cell(total, total->state_ns[THREAD_READY]),
                       state_cell(total, total->state_ns[THREAD_BLOCKED]),
                       state_cell(total, total->switches), state_cell(total, total->preemptions),
                       state_cell(total, total->core_changes), share_percent(total->sampled, whole),
                       state_cell(total, total->state_ns[THREAD_UNKNOWN])))
            break;
    }
    return true;
}

const struct view threads_view = {
    .name = "threads",
    .summary = "Each thread's time running, ready and blocked",
    .columns = thread_columns,
    .column_count = LENGTH(thread_columns),
    .gap_subject = "cpu",
    .fill = fill_threads,
};
