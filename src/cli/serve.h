#pragma once

#include "base/clock.h"
#include "cli/command.h"
#include "server/server.h"

struct serve_settings {
    struct server_settings server;
    bool skips_browser;
};

#define SERVE_DEFAULTS                                                                             \
    {                                                                                              \
        .server.time_limit_ns = 20 * NS_PER_SECOND                                                 \
    }

// Over a struct serve_settings.
extern const struct option_group serve_options;

// Prints the page's address, opens the browser, and returns at Ctrl-C.
bool serve_page(char *const *paths, size_t path_count, const struct serve_settings *settings,
                struct error *error);
