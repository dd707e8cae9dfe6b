#pragma once

#include "table/printer.h"
#include "views/view.h"

bool show_model(const struct view *view, struct model *model, const struct filter *filter,
                struct print_settings settings, FILE *stream, struct error *error);

// Prints a view of each capture in `paths`, which ends in NULL. Several make one table, with a
// first column that names the capture.
bool show_view(const struct view *view, char *const *paths, const struct filter *filter,
               struct print_settings settings, FILE *stream, struct error *error);
