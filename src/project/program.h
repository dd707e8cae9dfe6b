// What a project says about running its program. The texts last as long as the project.
#pragma once

#include "project/project.h"

// Appends the command and its arguments, and a NULL. Fails where the project has no command.
bool project_command_words(struct project *project, shell_words *words, struct error *error);

// Appends NAME=VALUE for each variable, and a NULL.
void project_environment(struct project *project, shell_words *variables);

// Whether a flag is set to yes.
bool project_is_on(const struct project *project, const char *section, const char *name);

// Fails where the project is for another machine.
bool project_check_is_local(const struct project *project, struct error *error);
