// The options of every command that looks at a part of a capture.
#pragma once

#include "cli/command.h"
#include "model/filter.h"

struct filter_settings {
    int64_t from_ns;
    int64_t to_ns;
    struct text_list pids;
    struct text_list tids;
    const char *name;
    const char *event;
};

// A command's defaults must hold these.
#define FILTER_DEFAULTS                                                                            \
    {                                                                                              \
        .to_ns = INT64_MAX                                                                         \
    }

// Fills a struct filter_settings.
extern const struct option_group filter_options;

// Free the filter with filter_free either way.
bool filter_from_settings(const struct filter_settings *settings, struct filter *filter,
                          struct error *error);
void filter_free(struct filter *filter);
