// The timeline as tables, for drawing. No table grows with the number of events.
#pragma once

#include "model/filter.h"
#include "model/model.h"

// A row for each track, from the top down.
extern const struct column track_columns[8];
void timeline_fill_tracks(struct model *model, struct table *table);

// About one row a pixel for each lane of these tracks, over the filter's range, which must be
// bounded. The filter's name only sets `is_match`. A name is NULL where an earlier row has given
// it.
extern const struct column span_columns[11];
void timeline_fill_spans(struct model *model, const struct filter *filter,
                         const struct id_list *tracks, int64_t width, struct table *table);

// A row for each pixel from time 0 on: how many threads, and how many queues, were at work.
extern const struct column activity_columns[2];
void timeline_fill_activity(struct model *model, int64_t end_ns, int64_t width,
                            struct table *table);

// These give one row or none.
extern const struct column place_columns[6];

// The nearest slice with the filter's name that starts at or after the time, or at or before it.
void timeline_search(struct model *model, const struct filter *filter, int64_t at_ns,
                     bool is_backward, struct table *table);

// The slice of a row of `calls` or `commands`.
void timeline_locate(struct model *model, const char *subject, int64_t id, struct table *table);
