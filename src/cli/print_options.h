// The options of every command that prints a table.
#pragma once

#include "cli/command.h"
#include "table/printer.h"

// Fills a struct print_settings.
extern const struct option_group print_options;
