// What the worker carries from one replay to the next, because no snapshot can hold it: the values
// of program-scope variables, and the parts of buffers that kernels have left unwritten. It counts
// only where the snapshot shows that no dispatch in between went unreplayed.
#pragma once

#include "kernel/replay/build.h"

// What a replay leaves. It is shared with the child that runs that.
struct legacy {
    bool *is_whole;      // every group ran, and nothing went wrong
    struct holes *holes; // for each memory
    uint8_t *variables;
    size_t size_bytes;
};

// One that the kernel reads and whose value is not known, or NULL.
const struct variable *history_find_unknown(const struct build *build,
                                            const struct snapshot *snapshot);

// Before the child starts. Takes what kernels have filled out of the snapshot's holes, and fails
// where a variable is not known.
bool history_recall(const struct build *build, struct snapshot *snapshot, struct legacy *legacy,
                    struct error *error);

// In the child, before and after the run.
void history_set_variables(const struct build *build, const struct snapshot *snapshot);
void history_leave_variables(const struct build *build, const struct legacy *legacy);

// After the child has ended. Frees the legacy.
void history_keep(const struct build *build, const struct snapshot *snapshot,
                  struct legacy *legacy);
