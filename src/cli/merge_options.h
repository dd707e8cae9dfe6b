// The options of the commands that take several captures, as one or each by itself.
#pragma once

#include "cli/command.h"
#include "model/model.h"

struct merge_settings {
    bool is_together;
    bool is_apart;
};

// Fills a struct merge_settings.
extern const struct option_group merge_options;

// Merges the captures if the settings ask for it, or if they are the ranks of one job. Otherwise
// the model is NULL. `paths` ends in NULL.
bool merge_if_wanted(struct merge_settings settings, char *const *paths, struct model **out,
                     struct error *error);
