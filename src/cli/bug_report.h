#pragma once

#include "base/error.h"
#include "table/table.h"

// The rows of `info`, with how hetscope was built and the kernel's settings that bear on it, and
// without the names of the host, the user or the user's files.
bool bug_report_fill(struct table *table, struct error *error);
