#include "model/threads.h"
#include "views/view.h"

enum {
    STATE_PID,
    STATE_TID,
    STATE_START,
    STATE_END,
    STATE_NAME,
    STATE_CPU,
    STATE_STACK
};

static const struct column state_columns[] = {
    [STATE_PID] = {"pid", COLUMN_INTEGER, "Process"},
    [STATE_TID] = {"tid", COLUMN_INTEGER, "Thread"},
    [STATE_START] = {"start_ns", COLUMN_TIME, "When the state began"},
    [STATE_END] = {"end_ns", COLUMN_TIME, "When it ended"},
    [STATE_NAME] = {"state", COLUMN_TEXT, "running, ready, blocked, exited or unknown; for --name"},
    [STATE_CPU] = {"cpu", COLUMN_INTEGER, "The core that it ran on, or had left"},
    [STATE_STACK] = {"stack_id", COLUMN_INTEGER, "Where it was seen blocked: a row in stacks"},
};

// The rows are each thread's changes in turn.
struct state_cursor {
    const struct thread_histories *threads;
    const struct thread_history *thread;
    uint64_t first_row; // of that thread
};

static uint64_t open_states(void *state, struct model *model)
{
    struct state_cursor *cursor = state;
    cursor->threads = model_threads(model);
    cursor->thread = cursor->threads->all.items;
    uint64_t count = 0;
    FOR_EACH (thread, &cursor->threads->all)
        count += thread->changes.count;
    return count;
}

static size_t seek(struct state_cursor *cursor, uint64_t row)
{
    while (row < cursor->first_row)
        cursor->first_row -= (--cursor->thread)->changes.count;
    while (row - cursor->first_row >= cursor->thread->changes.count)
        cursor->first_row += (cursor->thread++)->changes.count;
    return row - cursor->first_row;
}

static struct cell state_cell(void *state, uint64_t row, size_t column)
{
    struct state_cursor *cursor = state;
    size_t index = seek(cursor, row);
    const struct state_change *change = &cursor->thread->changes.items[index];
    const struct cell cells[] = {
        [STATE_PID] = cell_integer(cursor->thread->pid),
        [STATE_TID] = cell_integer(cursor->thread->tid),
        [STATE_START] = cell_integer(change->time_ns),
        [STATE_END] = cell_integer(thread_span(cursor->threads, cursor->thread, index).end_ns),
        [STATE_NAME] = cell_text(thread_state_name(change->state)),
        [STATE_CPU] = change->cpu < 0 ? cell_null() : cell_integer(change->cpu),
        [STATE_STACK] = change->stack ? cell_integer(change->stack) : cell_null(),
    };
    return cells[column];
}

static bool state_matches(void *state, uint64_t row, const struct filter *filter)
{
    struct state_cursor *cursor = state;
    size_t index = seek(cursor, row);
    const struct thread_history *thread = cursor->thread;
    struct span span = thread_span(cursor->threads, thread, index);
    return filter_has_span(filter, span.start_ns, span.end_ns) &&
           filter_has_thread(filter, thread->pid, thread->tid) &&
           filter_has_name(filter, thread_state_name(thread->changes.items[index].state));
}

const struct view thread_states_view = {
    .name = "thread-states",
    .table_name = "thread_states",
    .summary = "Every stretch that a thread spent running, ready or blocked",
    .columns = state_columns,
    .column_count = LENGTH(state_columns),
    .gap_subject = "cpu",
    .rows = &(const struct row_reader){sizeof(struct state_cursor), open_states, NULL, state_cell,
                                       state_matches},
};
