// Serves the page and its data on loopback, from threads of its own.
#pragma once

#include "base/cleanup.h"
#include "base/error.h"
#include "project/project.h"

#include <stdint.h>

struct debug_target;
struct debugger;
struct model;
struct server;

struct server_settings {
    int64_t port;                       // 0 picks a free one
    int64_t time_limit_ns;              // for one table, query, or step of compiling
    const char *const *include_folders; // for the kernels that the page compiles
    size_t include_folder_count;
    const char *project_path; // NULL, and then the page can run no program but the sample
    const project_keys *project_keys;
    struct model *merged;                    // the paths as one, or NULL; the server takes it
    struct debugger *debugger;               // for the Debug mode, or NULL; the server takes it too
    const struct debug_target *debug_target; // what that was opened on
};

// With no paths, the page offers the current folder's captures.
bool server_start(char *const *paths, size_t path_count, const struct server_settings *settings,
                  struct server **out, struct error *error);

// Waits for the requests that are being answered.
void server_stop(struct server *server);
DEFINE_CLEANUP(struct server, server_stop)

// Holds the token, after a `#`, which browsers never send.
const char *server_url(const struct server *server);
