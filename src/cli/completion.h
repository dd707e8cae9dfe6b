// What a shell offers on Tab. The scripts in completion/ only pass the words on.
#pragma once

#include "cli/command.h"

// Prints the candidates for the last word, which may be empty; none leaves it to the shell's file
// names. The words are those after the program's name, split at blanks alone.
void completion_print(const struct command *const *commands, size_t command_count, char **words,
                      size_t word_count);
