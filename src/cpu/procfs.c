#include "cpu/procfs.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>

#define WAITS_AT_A_TIME 64
#define WAIT_STACK_BYTES (64 << 10)

// Without a stream, since this is called often.
static bool read_thread_file(int pid, int tid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : read(fd, text, size - 1);
    text[count > 0 ? count : 0] = '\0';
    return count > 0;
}

struct pid_list procfs_list_family(int pid, bool has_children)
{
    struct pid_list pids = has_children ? process_descendants(pid) : (struct pid_list){0};
    array_push(&pids, pid);
    return pids;
}

bool procfs_read_status(int pid, int tid, struct thread_status *status)
{
    char text[128];
    read_thread_file(pid, tid, "stat", text, sizeof text);
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    if (!open || !close || close < open || strlen(close) < 3 || strchr("ZX", close[2]))
        return false;
    snprintf(status->name, sizeof status->name, "%.*s", (int)(close - open - 1), open + 1);
    status->is_runnable = close[2] == 'R';
    return true;
}

void procfs_discover(struct tasks *tasks, int64_t time_ns, int pid, bool with_states)
{
    AUTO(array_free) struct pid_list tids = process_threads(pid);
    if (tids.count)
        address_spaces_read_process(tasks->spaces, pid);
    FOR_EACH (tid, &tids) {
        struct thread_status status;
        if (!procfs_read_status(pid, *tid, &status))
            continue;
        const struct task *known = tasks_find(tasks, *tid);
        if (!known || strcmp(known->name, status.name) != 0)
            tasks_rename(tasks, time_ns, pid, *tid, status.name);
        if (with_states && (!known || known->state == THREAD_UNKNOWN))
            tasks_set_state(tasks, time_ns, pid, *tid, NULL_INTEGER,
                            status.is_runnable ? THREAD_RUNNING : THREAD_BLOCKED);
    }
}

void procfs_rediscover(struct tasks *tasks, int64_t time_ns, bool with_states)
{
    AUTO(array_free) struct pid_list pids = {0};
    for (size_t index = 0; index < tasks->counts_by_pid.capacity; index++)
        if (tasks->counts_by_pid.entries[index].is_used)
            array_push(&pids, (int)tasks->counts_by_pid.entries[index].key);
    FOR_EACH (pid, &pids)
        procfs_discover(tasks, time_ns, *pid, with_states);
}

// The file ends in the stack pointer and the program counter, or says "running".
static void look_at_wait(struct tasks *tasks, struct task *task)
{
    char before[256], after[sizeof before];
    read_thread_file(task->pid, task->tid, "syscall", before, sizeof before);
    const char *pc = strrchr(before, ' ');
    const char *stack_pointer = pc ? memrchr(before, ' ', (size_t)(pc - before)) : NULL;
    if (!stack_pointer)
        return;
    struct thread_snapshot snapshot = {task->pid, task->tid, clock_now_ns()};
    snapshot.registers.values[REGISTER_PC] = strtoull(pc, NULL, 16);
    snapshot.registers.values[REGISTER_STACK] = strtoull(stack_pointer, NULL, 16);
    snapshot.registers.known = 1u << REGISTER_PC | 1u << REGISTER_STACK;
    unwinder_read_stack(tasks->unwinder, &snapshot, WAIT_STACK_BYTES);
    read_thread_file(task->pid, task->tid, "syscall", after, sizeof after);
    uint32_t stack = strcmp(before, after) == 0 ? unwinder_unwind(tasks->unwinder, &snapshot) : 0;
    if (stack)
        CAPTURE_APPEND(tasks->writer, &waits_table, {tasks_capture_time(tasks, snapshot.time_ns)},
                       {task->pid}, {task->tid}, {stack});
}

void procfs_look_at_waits(struct tasks *tasks)
{
    size_t done = 0;
    for (size_t looked = 0; done < tasks->blocked.count && looked < WAITS_AT_A_TIME; done++) {
        struct task *task = tasks_find(tasks, tasks->blocked.items[done]);
        if (!task)
            continue;
        task->is_listed = false;
        if (task->state == THREAD_BLOCKED) {
            look_at_wait(tasks, task);
            looked++;
        }
    }
    tasks->blocked.count -= done;
    if (done)
        memmove(tasks->blocked.items, tasks->blocked.items + done,
                tasks->blocked.count * sizeof *tasks->blocked.items);
}
