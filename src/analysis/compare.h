// Two versions of the same kernels, and conditions that a build in CI can be held to.
#pragma once

#include "analysis/views.h"

extern const struct column compare_columns[];
extern const size_t compare_column_count;

// A row for each kernel, target and figure. A kernel that only one side has is NULL on the other.
void compare_fill(const struct analysis *before, const struct analysis *after,
                  const struct analysis_query *query, struct table *table);

struct conditions {
    bool forbids_spills;
    bool forbids_scratch;
    bool forbids_regression;
    double least_occupancy_percent; // 0 for any
};

// Adds those of a comma-separated list: spills, scratch, regression, occupancy<N.
bool conditions_parse(const char *text, struct conditions *conditions, struct error *error);

// Appends a line for each breach. A figure that is not available breaches its condition. `before`
// may be NULL.
void conditions_check(const struct conditions *conditions, const struct analysis *before,
                      const struct analysis *after, const struct analysis_query *query,
                      struct buffer *breaches);
