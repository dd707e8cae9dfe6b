#pragma once

#include "cli/command.h"

struct placed_option {
    const struct command_option *option;
    size_t offset; // in the command's settings
};

typedef ARRAY(struct placed_option) placed_options;

// Free it with array_free.
placed_options options_list(const struct command *command);

// Its `option` is NULL where the command has no such one.
struct placed_option options_find(const struct command *command, const char *name);

// Lists the given options and the operands, or sets `wants_help`. Free the invocation with
// options_free either way.
bool options_parse(const struct command *command, int argc, char **argv,
                   struct invocation *invocation, bool *wants_help, struct error *error);

// Puts the given options into the invocation's settings.
bool options_store(struct invocation *invocation, struct error *error);
void options_free(const struct command *command, struct invocation *invocation);

// Whether the option would take this value. A message puts `dashes` before its name.
bool options_check(const struct command_option *option, const char *text, const char *dashes,
                   struct error *error);

// The last value given, or NULL.
const char *options_given(const struct invocation *invocation, const char *name);

bool option_is_path(const struct command_option *option);

void options_print_help(const struct command *command);
