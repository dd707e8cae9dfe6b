// One recording, from the first byte of the capture to the last.
#pragma once

#include "base/error.h"
#include "capture/output.h"
#include "record/settings.h"

struct session_result {
    char *capture_path; // owned; NULL where no capture was left that can be read back
    int exit_status;    // the program's, as a shell reports it
    int signal_number;  // that ended it, or 0
};

// The file that the settings ask for; without -o, one named after `name`.
bool session_create_output(const struct record_settings *settings, const char *name,
                           struct output *output, struct error *error);

// Sets the result whether or not it fails.
bool session_run(const struct record_settings *settings, struct session_result *result,
                 struct error *error);
