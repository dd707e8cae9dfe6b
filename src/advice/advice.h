// What a program should change, and what it stands to gain. docs/advice.md describes each rule.
#pragma once

#include "model/run.h"

enum severity {
    SEVERITY_NONE, // too small to tell
    SEVERITY_INFO,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

const char *severity_name(enum severity severity);

struct finding {
    const char *rule;
    enum severity severity;
    int64_t time_ns; // at stake, estimated; NULL where the fault is not one of speed
    int64_t count;   // of the repeats that it stands for
    int64_t call_id; // the worst or the first of them; may be NULL
    const char *message;
    const char *remedy;

    // Where that call was made; each may be NULL.
    const char *site;
    const char *file;
    int64_t line;
    const char *kernel; // where set, the place is in its source
};

struct advice {
    ARRAY(struct finding) findings; // the most time first
    struct arena texts;
};

// The filter's name chooses rules.
struct advice advice_find(struct model *model, const struct filter *filter);
void advice_free(struct advice *advice);

// A row for each rule: its name, and what it finds.
void advice_list_rules(struct table *table);
