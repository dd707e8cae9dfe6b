#pragma once

#include "views/view.h"

// For a view's `add_notes`: that counters took turns, or were never asked for.
void counters_add_notes(struct model *model, struct table *table);
