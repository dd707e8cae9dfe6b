#include "cpu/tasks.h"

#include "base/memory.h"
#include "capture/run_tables.h"

static struct task *thread_at(const struct tasks *tasks, size_t index)
{
    const struct map_entry *entry = &tasks->by_tid.entries[index];
    return entry->is_used ? (struct task *)entry->value : NULL;
}

void tasks_free(struct tasks *tasks)
{
    for (size_t index = 0; index < tasks->by_tid.capacity; index++)
        free(thread_at(tasks, index));
    map_free(&tasks->by_tid);
    map_free(&tasks->counts_by_pid);
    array_free(&tasks->blocked);
    array_free(&tasks->ended);
    array_free(&tasks->expired);
    batch_free(&tasks->switches);
    codec_free(&tasks->codec);
}

void tasks_flush(struct tasks *tasks)
{
    capture_write_batch(tasks->writer, &tasks->switches, &tasks->codec);
    FOR_EACH (pid, &tasks->expired)
        if (!map_find(&tasks->counts_by_pid, (uint32_t)*pid))
            address_spaces_forget(tasks->spaces, *pid);
    tasks->expired.count = 0;
    FOR_EACH (pid, &tasks->ended)
        array_push(&tasks->expired, *pid);
    tasks->ended.count = 0;
}

struct task *tasks_find(const struct tasks *tasks, int tid)
{
    const uint64_t *found = map_find(&tasks->by_tid, (uint32_t)tid);
    return found ? (struct task *)*found : NULL;
}

// A file's times may be anything.
int64_t tasks_capture_time(const struct tasks *tasks, int64_t time_ns)
{
    return GREATER((int64_t)((uint64_t)time_ns - (uint64_t)tasks->origin_ns), 0);
}

static void add_change(struct tasks *tasks, int64_t time_ns, int pid, int tid,
                       enum task_change change, int parent_pid)
{
    CAPTURE_APPEND(tasks->writer, &tasks_table, {tasks_capture_time(tasks, time_ns)}, {pid}, {tid},
                   {change}, {parent_pid});
}

static void remove_thread(struct tasks *tasks, int tid)
{
    AUTO_FREE struct task *thread = tasks_find(tasks, tid);
    if (!thread)
        return;
    if (!--*map_insert(&tasks->counts_by_pid, (uint32_t)thread->pid)) {
        map_remove(&tasks->counts_by_pid, (uint32_t)thread->pid);
        array_push(&tasks->ended, thread->pid);
    }
    unwinder_forget_thread(tasks->unwinder, tid);
    map_remove(&tasks->by_tid, (uint32_t)tid);
}

static struct task *add_thread(struct tasks *tasks, int pid, int tid)
{
    remove_thread(tasks, tid);
    struct task *thread = NEW(struct task);
    *thread = (struct task){pid, tid};
    *map_insert(&tasks->by_tid, (uint32_t)tid) = (uintptr_t)thread;
    ++*map_insert(&tasks->counts_by_pid, (uint32_t)pid);
    return thread;
}

void tasks_rename(struct tasks *tasks, int64_t time_ns, int pid, int tid, const char *name)
{
    struct task *thread = tasks_find(tasks, tid);
    if (!thread) {
        thread = add_thread(tasks, pid, tid);
        add_change(tasks, time_ns, pid, tid, TASK_FOUND, 0);
    }
    snprintf(thread->name, sizeof thread->name, "%s", name);
    capture_add_thread_name(tasks->writer, tasks_capture_time(tasks, time_ns), pid, tid, name);
}

void tasks_start(struct tasks *tasks, int64_t time_ns, int pid, int tid, int parent_pid,
                 int parent_tid)
{
    if (pid == tid)
        address_spaces_fork(tasks->spaces, parent_pid, pid);
    add_thread(tasks, pid, tid);
    add_change(tasks, time_ns, pid, tid, TASK_STARTED, parent_pid);
    const struct task *parent = tasks_find(tasks, parent_tid);
    if (parent && parent_tid != tid && *parent->name)
        tasks_rename(tasks, time_ns, pid, tid, parent->name);
}

void tasks_execute(struct tasks *tasks, int64_t time_ns, int pid)
{
    address_spaces_forget(tasks->spaces, pid);
    unwinder_forget_thread(tasks->unwinder, pid);
    if (!tasks_find(tasks, pid))
        add_thread(tasks, pid, pid);
    add_change(tasks, time_ns, pid, pid, TASK_EXECUTED, 0);
}

void tasks_end(struct tasks *tasks, int64_t time_ns, int pid, int tid)
{
    const struct task *thread = tasks_find(tasks, tid);
    if (thread && thread->state != THREAD_UNKNOWN)
        tasks_set_state(tasks, time_ns, pid, tid, NULL_INTEGER, THREAD_EXITED);
    if (thread)
        add_change(tasks, time_ns, pid, tid, TASK_EXITED, 0);
    remove_thread(tasks, tid);
    tasks->last_ended[tasks->ended_count++ % LENGTH(tasks->last_ended)] = tid;
}

bool tasks_has_ended(const struct tasks *tasks, int tid)
{
    for (size_t index = 0; index < LENGTH(tasks->last_ended); index++)
        if (tasks->last_ended[index] == tid)
            return true;
    return false;
}

void tasks_set_state(struct tasks *tasks, int64_t time_ns, int pid, int tid, int64_t cpu,
                     enum thread_state state)
{
    struct task *thread = tasks_find(tasks, tid);
    // A thread is still switched a few times after its end has been told.
    if (!thread || thread->state == state)
        return;
    thread->state = state;
    if (state == THREAD_BLOCKED && !thread->is_listed) {
        thread->is_listed = true;
        array_push(&tasks->blocked, tid);
    }
    if (!tasks->switches.table)
        tasks->switches = batch_make(&switches_table);
    batch_add(&tasks->switches,
              (const union stored_value[]){
                  {tasks_capture_time(tasks, time_ns)}, {pid}, {tid}, {cpu}, {state}});
    if (batch_is_full(&tasks->switches))
        capture_write_batch(tasks->writer, &tasks->switches, &tasks->codec);
}

void tasks_forget_states(struct tasks *tasks, int64_t time_ns)
{
    for (size_t index = 0; index < tasks->by_tid.capacity; index++) {
        const struct task *thread = thread_at(tasks, index);
        if (thread)
            tasks_set_state(tasks, time_ns, thread->pid, thread->tid, NULL_INTEGER, THREAD_UNKNOWN);
    }
}
