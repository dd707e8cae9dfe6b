// The comparison itself: from the figures of the runs on both sides to a row for each item.
#pragma once

#include "exchange/diff_run.h"

typedef ARRAY(struct diff_run) diff_run_list;

enum diff_verdict {
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_LIKELY_SLOWER, // by one run a side
    VERDICT_LIKELY_FASTER,
    VERDICT_UNSURE, // nothing tells how large the noise is
    VERDICT_ADDED,
    VERDICT_MISSING,
    VERDICT_UNAVAILABLE,
};

struct diff_row {
    enum diff_kind kind;
    const char *name;
    struct diff_figure sides[2]; // means over the runs
    double run_counts[2];        // that have a value
    double noise_ns;             // the largest change that chance explains; may be NaN
    double stake_ns;             // what the change comes to in a whole run
    bool is_small;
    enum diff_verdict verdict;
};

typedef ARRAY(struct diff_row) diff_row_list;

// By kind, then by stake. Free it with array_free.
diff_row_list diff_rows(const diff_run_list sides[2], const struct intern_set *items);

static inline bool diff_is_by_command(enum diff_kind kind)
{
    return kind == DIFF_KERNEL || kind == DIFF_TRANSFER;
}

static inline double diff_change_ns(const struct diff_row *row)
{
    return row->sides[DIFF_AFTER].value_ns - row->sides[DIFF_BEFORE].value_ns;
}

static inline double diff_percent(const struct diff_row *row, double amount_ns)
{
    return 100 * amount_ns / row->sides[DIFF_BEFORE].value_ns;
}
