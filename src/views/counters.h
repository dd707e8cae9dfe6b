#pragma once

#include "views/view.h"

#define MODELLED_GAP_SUBJECTS "counters snapshots"

// For a view's `add_notes`: whether hardware or modelled counters were recorded, or the latter.
void counters_add_notes(struct model *model, struct table *table);
void modelled_counters_add_notes(struct model *model, struct table *table);
