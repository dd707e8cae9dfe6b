// Tables of an analysis that people know in another shape: a compiler's messages, and a listing.
#pragma once

#include "analysis/views.h"

#include <stdio.h>

// FILE:LINE:COLUMN: SEVERITY: MESSAGE, which editors can jump to. Returns the number of rows.
size_t analyze_print_annotations(const struct analysis_view *view, struct analysis *analysis,
                                 const struct analysis_query *query, FILE *stream);

// The instructions under the source lines that they came from, and the table's notes.
void analyze_print_listing(const struct analysis_view *view, struct analysis *analysis,
                           const struct analysis_query *query, size_t row_limit);
