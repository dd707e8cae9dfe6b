// --folder and --env. A command need only list the group.
#pragma once

#include "cli/command.h"

extern const struct option_group program_options;

// Makes them this process's own, for the program to inherit; with --host, that is left to the other
// machine. The paths among the given options go on meaning the same files.
bool program_enter(const struct command *command, struct invocation *invocation,
                   struct error *error);

// Whether --host leaves the option to this machine.
bool option_stays_here(const char *name);
