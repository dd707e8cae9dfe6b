// This process's place in a parallel job, as mpirun, srun and their kin tell it.
#pragma once

#include "base/error.h"

#include <stdint.h>

struct rank {
    int64_t number; // -1 outside a job
    int64_t count;  // 0 where the launcher does not say
    char job[128];  // the same for all ranks of one launch; may be empty
};

struct rank rank_find(void);

// Replaces %r by the rank, %h by the host's name and %% by %. The caller frees the path.
bool rank_expand_path(const char *pattern, bool may_replace, char **path, struct error *error);
