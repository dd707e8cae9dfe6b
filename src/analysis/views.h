// The tables of an analysis.
#pragma once

#include "analysis/analysis.h"
#include "analysis/card.h"

struct analysis_query {
    const char *kernel;      // a name or a shell pattern; NULL for all
    const struct card *card; // for the estimate; NULL for each target's first
};

struct analysis_view {
    const char *name;
    const char *summary;
    const struct column *columns;
    size_t column_count;
    bool needs_il; // the job's `wants_il`, which also brings NVIDIA's live registers
    void (*fill)(struct analysis *analysis, const struct analysis_query *query,
                 struct table *table);
};

extern const struct analysis_view analysis_summary_view, analysis_isa_view, analysis_il_view,
    analysis_lines_view, analysis_blocks_view, analysis_occupancy_view, analysis_advice_view,
    analysis_estimate_view, analysis_messages_view, analysis_targets_view;

// Those that show a source, ending in NULL.
extern const struct analysis_view *const analysis_views[];

const struct analysis_view *analysis_view_find(const char *name);

// Fills a table that has the view's columns, and notes what failed or was left out.
void analysis_view_run(const struct analysis_view *view, struct analysis *analysis,
                       const struct analysis_query *query, struct table *table);

void analysis_add_notes(const struct analysis *analysis, const struct analysis_query *query,
                        struct table *table);

// Asks a job for what this view shows.
void analysis_view_request(const struct analysis_view *view, struct job_settings *settings);

bool analysis_query_has(const struct analysis_query *query, const char *kernel);

// The control-flow graphs, in Graphviz's language.
void analysis_write_dot(struct analysis *analysis, const struct analysis_query *query,
                        struct buffer *out);

// For the views' own files: 0 and below, which stand for "none", become NULL.
static inline struct cell cell_positive(int64_t value)
{
    return value > 0 ? cell_integer(value) : cell_null();
}

// clang-format off
#define KERNEL_COLUMNS                                                                             \
    {"kernel", COLUMN_TEXT, "Kernel function"}, {"target", COLUMN_TEXT, "Processor"}
// clang-format on
