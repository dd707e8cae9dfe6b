#pragma once

#include "base/error.h"

// Opens the user's browser at `url`, where there is a desktop or BROWSER is set. The address holds
// the token and a command line is public, so the browser is given a private file that leads there.
// `launch_path` is that file, for browser_clean_up, or NULL.
bool browser_open(const char *url, char **launch_path, struct error *error);
void browser_clean_up(char **launch_path);
