#pragma once

#include <stdbool.h>
#include <stddef.h>

// The data is a project file, then a NUL, then lines to set each key to in turn. Aborts where an
// edit changes the value of another key. Gives the number of edits that were accepted.
size_t project_edits_check(const char *data, size_t size);
