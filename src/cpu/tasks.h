// The threads of a recording: writes their lives, names and states, and keeps their processes'
// address spaces in step. Times are the records'; the rows count from `origin_ns`.
#pragma once

#include "cpu/unwinder.h"

struct task {
    int pid, tid;
    char name[16];
    enum thread_state state;
    bool is_listed; // in `blocked`
};

// Set the first four, and leave the rest zero.
struct tasks {
    struct capture_writer *writer;
    struct address_spaces *spaces;
    struct unwinder *unwinder;
    int64_t origin_ns;

    struct map by_tid;         // struct task *
    struct map counts_by_pid;  // of its threads that are known to live
    ARRAY(int) blocked;        // those that have blocked since their waits were last looked at
    ARRAY(int) ended, expired; // processes whose last samples may be yet to come
    int last_ended[16];
    size_t ended_count;
    struct batch switches;
    struct codec codec;
};

void tasks_free(struct tasks *tasks);
void tasks_flush(struct tasks *tasks);

int64_t tasks_capture_time(const struct tasks *tasks, int64_t time_ns);

void tasks_start(struct tasks *tasks, int64_t time_ns, int pid, int tid, int parent_pid,
                 int parent_tid);
void tasks_rename(struct tasks *tasks, int64_t time_ns, int pid, int tid, const char *name);
void tasks_execute(struct tasks *tasks, int64_t time_ns, int pid);
void tasks_end(struct tasks *tasks, int64_t time_ns, int pid, int tid);
void tasks_set_state(struct tasks *tasks, int64_t time_ns, int pid, int tid, int64_t cpu,
                     enum thread_state state);

// At a pause.
void tasks_forget_states(struct tasks *tasks, int64_t time_ns);

// Whether it is one of the last few to have ended, which still run for a moment.
bool tasks_has_ended(const struct tasks *tasks, int tid);

// NULL where the thread is not known to live.
struct task *tasks_find(const struct tasks *tasks, int tid);
