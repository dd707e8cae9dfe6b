// The recording that the page has started: at most one at a time.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <pthread.h>
#include <sys/types.h>

struct page_job {
    pthread_mutex_t lock; // held by whoever uses the rest, or changes the project file
    pid_t pid;            // 0 unless it is running
    int stop_count;
    int exit_status; // of the last one
    int output_fd;   // 0 until one has started
};

// `command` ends in NULL.
bool page_job_start(struct page_job *job, const char *const *command, struct error *error);

// The first asks the program to end, and the second makes it.
void page_job_stop(struct page_job *job);

// Notices its end, and appends the last of its output.
void page_job_look(struct page_job *job, struct buffer *output);

// Asks one that is still running to end.
void page_job_free(struct page_job *job);
