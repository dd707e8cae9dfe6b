// What describes a run, whatever was measured in it.
#pragma once

#include "base/intern.h"
#include "model/amounts.h"
#include "model/filter.h"
#include "model/model.h"

// The subject of a gap that affects every view, such as a file that was cut short.
#define GAP_OF_CAPTURE "capture"

struct gap {
    const char *subject;
    const char *reason;
    const char *remedy;
    int64_t count; // NULL where the loss cannot be counted
};

struct fact {
    const char *name;
    const char *value;
};

struct span {
    int64_t start_ns;
    int64_t end_ns;
};

struct run {
    int64_t duration_ns;
    int64_t start_real_time_ns; // since 1970, or NULL
    ARRAY(struct fact) facts;
    ARRAY(struct span) pauses; // in order, apart, and within the duration
    ARRAY(struct gap) gaps;    // one for each subject and reason

    struct intern_set texts;
    struct map thread_names; // by pid and tid: a number in `texts`
};

const struct run *model_run(struct model *model) NEVER_NULL;

// These give NULL where the capture does not say. A thread's name is its last; a process's is that
// of the thread whose tid is the pid.
const char *run_fact(const struct run *run, const char *name);
const char *run_thread_name(const struct run *run, int64_t pid, int64_t tid);

// A bounded amount, or NULL where the fact is missing or no such number.
int64_t run_fact_number(const struct run *run, const char *name);

// Whether the pauses stand for what --keep-last did not keep.
static inline bool run_keeps_last(const struct run *run)
{
    return run_fact(run, "keep_last_ns");
}

// The filter's range, cut to the run.
struct span run_range(const struct run *run, const struct filter *filter);

// The time in the filter's range during which recording was not paused.
int64_t run_recorded_ns(const struct run *run, const struct filter *filter);

void gap_note(const struct gap *gap, struct table *table);

static inline int64_t span_overlap_ns(struct span first, struct span second)
{
    int64_t start_ns = GREATER(first.start_ns, second.start_ns);
    int64_t end_ns = LESSER(first.end_ns, second.end_ns);
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

// From stored values. The start is never NULL; the end is where the duration is.
static inline struct span span_from(int64_t start_ns, int64_t duration_ns)
{
    start_ns = GREATER(amount_bounded(start_ns), 0);
    duration_ns = amount_bounded(duration_ns);
    return (struct span){start_ns,
                         duration_ns == NULL_INTEGER ? duration_ns : start_ns + duration_ns};
}
