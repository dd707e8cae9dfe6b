// Runs one of the recorder's commands on another machine, as if it ran here: with our input, output
// and signals. A capture arrives as it grows.
#pragma once

#include "capture/output.h"
#include "record/settings.h"
#include "remote/connection.h"

struct remote_run {
    char *const *arguments; // of the recorder, from the command's name to a NULL
    int exit_status;

    // For `record`; otherwise NULL.
    const struct record_settings *recording;
    struct output *capture; // starts as NO_OUTPUT, and is the caller's to close
};

bool remote_run(const struct remote_settings *settings, struct remote_run *run,
                struct error *error);

// The far end, on stdin and stdout.
bool remote_relay(struct error *error);
