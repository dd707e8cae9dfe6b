// `record --view`. The page is served by a `hetscope view` of its own, so that the recorder links
// no server and a slow query cannot hold it up.
#pragma once

#include "base/error.h"
#include "record/settings.h"

#include <sys/types.h>

struct live_view {
    char *hetscope_path;
    pid_t pid; // 0 until it is started
};

// Has the recording start the page once its capture exists.
bool live_view_prepare(struct live_view *view, struct record_settings *settings,
                       struct error *error);

// Keeps the page up until Ctrl-C, unless the recording itself was told to end.
void live_view_linger(const struct live_view *view, int exit_status);
void live_view_free(struct live_view *view);
