// --project: a command that has this group takes from the project file what its command line does
// not say. No other command reads that file.
#pragma once

#include "cli/command.h"
#include "project/project.h"

extern const struct option_group project_options;

// Those of [record] are the options of `record`. They last as long as the process.
const project_keys *project_all_keys(void);

// Adds to the invocation's given options and operands, if it has --project.
bool project_apply(const struct command *command, struct invocation *invocation,
                   struct error *error);
