// The call tree cut to what a picture can show.
#pragma once

#include "model/filter.h"
#include "model/model.h"

struct flame_cut {
    bool is_inverted;
    struct id_list root;  // the functions from the top of the tree down to the first row's
    int64_t width;        // leaves out nodes under 1/width of the first row; 0 keeps all
    int64_t depth;        // levels below the first row
    struct model *before; // the capture to compare with, or NULL; it may be the same
    const struct filter *before_filter;
};

// Depth first, the heaviest child first; no rows where the root is not in the tree. The filter's
// name only sets `is_match`. The model keeps the last tree, so another cut of it costs only its
// rows.
extern const struct column flame_columns[13];
bool flame_fill(struct model *model, const struct filter *filter, const struct flame_cut *cut,
                struct table *table, struct error *error);
