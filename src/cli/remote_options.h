// --host, for the commands that the recorder has too.
#pragma once

#include "cli/command.h"
#include "remote/remote.h"

extern const struct option_group remote_options;

// NULL for this machine, which an empty --host= stands for too.
const char *options_host(const struct invocation *invocation);

// Runs the invocation there, less the options that stay here, and sets its exit status.
// `run` need only say where a capture goes.
bool run_on_host(const char *command_name, struct invocation *invocation, struct remote_run run,
                 struct error *error);
