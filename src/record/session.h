// One recording, from the first byte of the capture to the last.
#pragma once

#include "base/error.h"
#include "record/settings.h"

struct session_result {
    char *capture_path; // owned; NULL where no capture was left that can be read back
    int exit_status;    // the program's, as a shell reports it
};

// Sets the result whether or not it fails.
bool session_run(const struct record_settings *settings, struct session_result *result,
                 struct error *error);
