// One stack, and the source that it points into.
#pragma once

#include "model/model.h"

// A row for each of a stack's functions, from the innermost outwards.
extern const struct column frame_columns[6];
void frames_fill(struct model *model, int64_t stack_id, struct table *table);

// The lines around one of a file that the capture holds, whether or not they have samples.
extern const struct column excerpt_columns[3];
void frames_fill_excerpt(struct model *model, int64_t file_id, int64_t line, struct table *table);
