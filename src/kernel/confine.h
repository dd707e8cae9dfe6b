// Child processes under limits on time and memory. None outlives its parent.
#pragma once

#include "analysis/job.h"

#include <sys/types.h>

// For building a command.
#define ADD_WORDS(list, ...) confine_add_words(list, (const char *[]){__VA_ARGS__, NULL})

static inline void confine_add_words(word_list *list, const char *const *words)
{
    while (*words)
        array_push(list, *words++);
}

// Like fork. The child reads nothing, and appends both of its outputs to the log.
pid_t confine_fork(const struct job_settings *limits, const char *log_path);

// Turns a confined child into this program.
_Noreturn void confine_execute(const struct job_settings *limits, const char *const *command);

// Whether a child succeeded; if not, which limit it met, or its first error. `who` names it.
bool confine_check(const struct job_settings *limits, const char *who, int wait_status,
                   const char *log_path, struct error *error);

// Runs a program to its end. Its standard output goes to `output_path` unless that is NULL.
bool confine_run(const struct job_settings *limits, const char *const *command,
                 const char *output_path, const char *log_path, struct error *error);
