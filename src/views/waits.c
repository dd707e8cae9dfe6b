#include "base/intern.h"
#include "model/calls.h"
#include "model/threads.h"
#include "views/cpu_profile.h"
#include "views/view.h"

// No shorter call can have left its core and come back.
#define SHORTEST_WAIT_NS 1000

static const struct column wait_columns[] = {
    {"tid", COLUMN_INTEGER, "Thread"},
    {"thread", COLUMN_TEXT, "Its last name"},
    {"blocked_ns", COLUMN_DURATION, "Time that it was blocked here"},
    {"waits", COLUMN_COUNT, "Times it blocked here"},
    {"max_ns", COLUMN_DURATION, "The longest"},
    {"call", COLUMN_TEXT, "The OpenCL call that it was in; --name matches this, function and site"},
    {"function", COLUMN_TEXT, "Where it was seen while blocked; in libc, the function called"},
    {"site", COLUMN_TEXT, "The innermost place in the program's own code"},
    {"pid", COLUMN_INTEGER, "Process", true},
    {"stack_id", COLUMN_INTEGER, "The longest one's row in stacks", true},
    {"start_ns", COLUMN_TIME, "When the longest began", true},
};

struct wait_place {
    uint32_t thread;
    uint32_t call_function; // 0 outside any call
    uint32_t function;      // where it blocked, plus one; 0 where that was not seen
    uint32_t site_function, site_file, site_line;
};

struct wait_total {
    struct wait_place place;
    int64_t blocked_ns;
    int64_t count;
    struct span longest;
    uint32_t stack;      // of the longest
    uint32_t site_stack; // the same, or its call's
};

struct wait_totals {
    const struct thread_histories *threads;
    const struct stacks *stacks;
    struct span range;
    bool **is_counted; // by thread and change
    struct intern_set places;
    ARRAY(struct wait_total) all;
};

static void wait_totals_free(struct wait_totals *totals)
{
    for (size_t index = 0; index < totals->threads->all.count; index++)
        free(totals->is_counted[index]);
    free(totals->is_counted);
    intern_free(&totals->places);
    array_free(&totals->all);
}

// Inside the C library, the function that was called says more than the innermost: since glibc 2.41
// nearly every wait ends in the same one.
static uint32_t blocking_function_plus_one(const struct stacks *stacks, uint32_t stack)
{
    uint32_t innermost = 0;
    uint32_t called = 0;
    for (struct stack_walk walk = {stacks, stack}; stack_walk_next(&walk);) {
        const struct code_module *module = &stacks->modules.items[walk.frame->module];
        if (module->is_kernel)
            continue;
        innermost = innermost ?: walk.location->function + 1;
        if (strncmp(module->name, "libc.so", strlen("libc.so")) != 0)
            return called ?: innermost;
        called = walk.location->function + 1;
    }
    return innermost;
}

static void count_wait(struct wait_totals *totals, const struct thread_history *thread,
                       size_t index, const struct call *call)
{
    struct wait_place place = {thread - totals->threads->all.items};
    const struct state_change *change = &thread->changes.items[index];
    if (change->state != THREAD_BLOCKED || totals->is_counted[place.thread][index])
        return;
    totals->is_counted[place.thread][index] = true;
    struct span span = thread_span(totals->threads, thread, index);
    int64_t blocked_ns = span_overlap_ns(span, totals->range);
    if (!blocked_ns)
        return;
    const struct stacks *stacks = totals->stacks;
    uint32_t stack = stacks_checked_id(stacks, change->stack);
    uint32_t site_stack = stacks_checked_id(stacks, call ? call->stack_id : 0) ?: stack;
    const struct location *site = stacks_call_site(stacks, site_stack) ?: stacks->locations.items;
    place = (struct wait_place){place.thread,
                                call ? call->function->index : 0,
                                blocking_function_plus_one(stacks, stack),
                                site->function,
                                site->file,
                                site->line};
    size_t number = intern_bytes(&totals->places, &place, sizeof place);
    if (number == totals->all.count)
        array_push(&totals->all, (struct wait_total){place});
    struct wait_total *total = &totals->all.items[number];
    total->blocked_ns += blocked_ns;
    total->count++;
    if (blocked_ns > span_overlap_ns(total->longest, totals->range)) {
        total->longest = span;
        total->stack = stack;
        total->site_stack = site_stack;
    }
}

// A call made inside another is stored first, so a wait goes to the innermost.
static void count_waits_in_calls(struct wait_totals *totals, struct model *model,
                                 const struct filter *filter)
{
    struct filter any_name = *filter;
    any_name.name = NULL;
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &any_name);
    while (call_reader_advance(&reader)) {
        int64_t duration_ns = call_reader_duration_ns(&reader);
        if (duration_ns != NULL_INTEGER && duration_ns < SHORTEST_WAIT_NS)
            continue;
        struct call call = call_reader_call(&reader);
        const struct thread_history *thread =
            threads_find(totals->threads, call.process->pid, call.tid);
        if (!thread)
            continue;
        int64_t end_ns = call.end_ns == NULL_INTEGER ? INT64_MAX : call.end_ns;
        for (size_t index = thread_change_at(thread, call.start_ns);
             index < thread->changes.count && thread->changes.items[index].time_ns < end_ns;
             index++)
            if (thread->changes.items[index].time_ns >= call.start_ns)
                count_wait(totals, thread, index, &call);
    }
}

static int compare_waits(const void *first_item, const void *second_item)
{
    const struct wait_total *first = first_item;
    const struct wait_total *second = second_item;
    return COMPARE(second->blocked_ns, first->blocked_ns)
               ?: COMPARE(first->longest.start_ns, second->longest.start_ns);
}

static bool add_wait(struct model *model, const struct wait_totals *totals,
                     const struct wait_total *total, const struct filter *filter,
                     struct table *table)
{
    struct wait_place place = total->place;
    const struct thread_history *thread = &totals->threads->all.items[place.thread];
    const char *call =
        place.call_function ? model_functions(model)->all.items[place.call_function].name : NULL;
    const char *function =
        place.function ? stacks_function_name(totals->stacks, place.function - 1) : NULL;
    AUTO(buffer_free) struct buffer label = {0};
    const char *site = stacks_call_site_label(totals->stacks, total->site_stack, &label);
    if (!filter_has_name(filter, call ?: "") && !filter_has_name(filter, function ?: "") &&
        !filter_has_name(filter, site ?: ""))
        return true;
    if (!function)
        table_note(table, "a wait has no function where it ended before its thread was looked at");
    return TABLE_ADD(table, cell_integer(thread->tid),
                     cell_text(run_thread_name(model_run(model), thread->pid, thread->tid)),
                     cell_integer(total->blocked_ns), cell_integer(total->count),
                     cell_integer(span_overlap_ns(total->longest, totals->range)), cell_text(call),
                     cell_text(function), cell_text(site), cell_integer(thread->pid),
                     total->stack ? cell_integer(total->stack) : cell_null(),
                     cell_integer(total->longest.start_ns));
}

static bool fill_waits(struct model *model, const struct filter *filter, struct table *table,
                       UNUSED struct error *error)
{
    cpu_view_note_switches(model, table);
    const struct thread_histories *threads = model_threads(model);
    AUTO(wait_totals_free)
    struct wait_totals totals = {threads, model_stacks(model), run_range(model_run(model), filter),
                                 memory_allocate(threads->all.count, sizeof(bool *))};
    FOR_EACH (thread, &threads->all)
        totals.is_counted[thread - threads->all.items] =
            memory_allocate(thread->changes.count, sizeof(bool));
    count_waits_in_calls(&totals, model, filter);
    FOR_EACH (thread, &threads->all)
        if (filter_has_thread(filter, thread->pid, thread->tid))
            for (size_t index = 0; index < thread->changes.count; index++)
                count_wait(&totals, thread, index, NULL);
    array_sort(&totals.all, compare_waits);
    FOR_EACH (total, &totals.all)
        if (!add_wait(model, &totals, total, filter, table))
            break;
    return true;
}

const struct view waits_view = {
    .name = "waits",
    .summary = "Where threads were blocked, and in which OpenCL call",
    .columns = wait_columns,
    .column_count = LENGTH(wait_columns),
    .gap_subject = "cpu",
    .fill = fill_waits,
};
