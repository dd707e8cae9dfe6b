#pragma once

#include "snapshot/snapshot.h"

// Checks that a snapshot's sizes, indexes and views agree with each other. Gives what is wrong, or
// NULL.
const char *snapshot_find_fault(const struct snapshot *snapshot);
