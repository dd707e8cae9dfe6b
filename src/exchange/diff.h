// Compares the runs before a change with those after it. docs/diff.md explains the statistics.
#pragma once

#include "model/filter.h"
#include "model/model.h"

enum diff_side {
    DIFF_BEFORE,
    DIFF_AFTER,
};

// In the order of the rows, and of the words of DIFF_KIND_NAMES.
enum diff_kind {
    DIFF_EVERY_KIND,
    DIFF_TOTAL,
    DIFF_KERNEL,
    DIFF_TRANSFER,
    DIFF_CALL,
    DIFF_FUNCTION,
    DIFF_KIND_COUNT,
};
#define DIFF_KIND_NAMES "all|total|kernel|transfer|call|function"

struct diff_settings {
    enum diff_kind kind;
    int64_t warm_up_count; // of each kernel's dispatches, or transfers, of each size
    bool hides_small;      // calls and functions with under 1% of their kind's time
};

#define DIFF_DEFAULTS                                                                              \
    {                                                                                              \
        .warm_up_count = 1                                                                         \
    }

enum {
    DIFF_COLUMN_COUNT = 16
};
extern const struct column diff_columns[DIFF_COLUMN_COUNT];

struct diff;

struct diff *diff_new(struct diff_settings settings) NEVER_NULL;
void diff_free(struct diff *diff);
DEFINE_CLEANUP(struct diff, diff_free)

// Takes what it needs of one run; the model may be closed afterwards.
bool diff_add(struct diff *diff, enum diff_side side, struct model *model,
              const struct filter *filter, struct error *error);

// These need a run on each side.
void diff_fill(struct diff *diff, struct table *table);

// Fails, and says why, unless the runs show that nothing got slower by more than this. Notes
// what is too noisy to tell.
bool diff_judge(struct diff *diff, double limit_percent, struct table *notes, struct error *error);
