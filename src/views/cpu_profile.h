// What the views of CPU samples share.
#pragma once

#include "model/profile.h"

// Chooses the event, and notes which it is where there is a choice.
bool cpu_view_event(struct model *model, const struct filter *filter, struct table *table,
                    uint32_t *event, struct error *error);

// The same, and builds its profile.
bool cpu_view_profile(struct model *model, const struct filter *filter, struct table *table,
                      struct profile *profile, struct error *error);

// For views that rest on callers: notes how many of the stacks are short or doubtful.
void cpu_view_note_stacks(const struct profile *profile, struct table *table);

// Notes that the filter's name chose nothing.
void cpu_view_note_no_match(const struct profile *profile, const struct filter *filter,
                            struct table *table);

// Notes that the capture has no thread states, if so.
void cpu_view_note_switches(struct model *model, struct table *table);

// Notes that a file's lines may have moved since it was compiled, if so.
void cpu_view_note_source(struct model *model, uint32_t file, struct table *table);

// "matmul.c:42" in `text`, which is emptied first; NULL without a line.
struct cell cpu_view_place(const struct stacks *stacks, uint32_t file, uint32_t line,
                           struct buffer *text);
