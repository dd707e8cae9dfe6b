#pragma once

#include "base/error.h"
#include "record/settings.h"

// Checks that what is to be recorded exists and is ours to look at, before any file is made. Gives
// a name for its capture, which the caller frees. Where a shell would have a status, sets that.
bool subject_check(const struct record_settings *settings, char **name, int *exit_status,
                   struct error *error);
