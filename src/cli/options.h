#pragma once

#include "cli/command.h"

// Fills the invocation, or sets `wants_help`. Free it with options_free either way.
bool options_parse(const struct command *command, int argc, char **argv,
                   struct invocation *invocation, bool *wants_help, struct error *error);
void options_free(const struct command *command, struct invocation *invocation);

void options_print_help(const struct command *command);
