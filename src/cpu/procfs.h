// What /proc tells of running threads.
#pragma once

#include "base/process.h"
#include "cpu/tasks.h"

// The process, and its descendants if asked. Free it with array_free.
struct pid_list procfs_list_family(int pid, bool has_children);

struct thread_status {
    char name[16];
    bool is_runnable;
};

// False where the thread has ended.
bool procfs_read_status(int pid, int tid, struct thread_status *status);

// Tells `tasks` of the process's mappings, and of its threads with their names.
void procfs_discover(struct tasks *tasks, int64_t time_ns, int pid, bool with_states);

// The same for every process that it knows of, after a time in which records were not kept.
void procfs_rediscover(struct tasks *tasks, int64_t time_ns, bool with_states);

// Stores the stacks of the threads that are blocked now, once for each wait. The kernel gives only
// privileged users a stack at a switch, and copying one at every switch would slow the program.
void procfs_look_at_waits(struct tasks *tasks);
