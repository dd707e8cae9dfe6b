// What /proc tells of another process.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// The value of a line of /proc/PID/status, such as "TracerPid". PID may be any thread's id.
bool process_status_field(pid_t pid, const char *name, char *value, size_t size);

// False for one that has exited, whether or not it has been waited for.
bool process_is_running(pid_t pid);

struct pid_list {
    pid_t *items;
    size_t count;
    size_t capacity;
};

// Free these with array_free.
struct pid_list process_threads(pid_t pid);
struct pid_list process_descendants(pid_t pid); // without us

// Changes when the process calls exec. 0 where it cannot be read.
uint64_t process_image_id(pid_t pid);

bool process_shares_namespace(pid_t pid, const char *kind);

// Our id for a thread that has these ids in its own namespace; its own id where it has gone.
pid_t process_outer_tid(pid_t pid, pid_t own_pid, pid_t own_tid);

// A path by which we reach the file that the process knows by this one. The caller frees it.
char *process_outer_path(pid_t pid, const char *path);
