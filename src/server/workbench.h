// The last source that was compiled, kept because the page asks for several views of each.
#pragma once

#include "analysis/analysis.h"

#include <pthread.h>

struct workbench {
    pthread_mutex_t lock;
    struct buffer question; // all that the analysis was made from
    bool is_compiled;       // else `error` says why
    struct error error;
    struct analysis analysis;
};

static inline void workbench_clear(struct workbench *workbench)
{
    buffer_free(&workbench->question);
    analysis_free(&workbench->analysis);
    workbench->analysis = (struct analysis){0};
}
