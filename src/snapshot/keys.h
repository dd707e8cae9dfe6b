// What tells whether something that was compiled for one snapshot serves another.
#pragma once

#include "snapshot/snapshot.h"

// Equal for snapshots whose programs compile alike.
uint64_t snapshot_program_key(const struct snapshot *snapshot);

// And which run the same kernel of it.
uint64_t snapshot_kernel_key(const struct snapshot *snapshot);
