// The recorder's end of its line to `hetscope debug`, which runs it as a child.
#pragma once

#include "record/trace/drain.h"

enum debugger_news_kind {
    // To the debugger.
    NEWS_STARTED = 1, // the capture can be read; a launched program waits for NEWS_GO
    NEWS_FAILED,
    NEWS_STOP, // brings the connection of protocol/stop.h
    NEWS_FLUSHED,
    // From it. When it shuts its end, the recording ends and the program runs on.
    NEWS_GO,
    NEWS_FLUSH, // asks for all that the agents have written so far to be in the capture
};

struct debugger_news {
    int32_t kind;
    int32_t pid;
    int32_t own_pid; // as the process sees itself
    struct error error;
};

struct debugger_link {
    struct recording *recording;
    struct drains *drains;
    pthread_t thread;
    bool has_thread;
};

// Fails where the debugger went away before the program could start.
bool debugger_link_start(struct debugger_link *link, struct recording *recording,
                         struct drains *drains, struct error *error);

// Before the drains finish. Does nothing to one that is all zeros.
void debugger_link_stop(struct debugger_link *link);

// `passed_fd` may be -1.
void debugger_link_tell(const struct record_settings *settings, const struct debugger_news *news,
                        int passed_fd);
