// clang, from OpenCL C to unoptimized bitcode with the built-in functions linked in.
//
// Targets of one vendor share a run where the source cannot tell them apart. Such a run is for no
// processor in particular and has every macro that differs poisoned, so a source that does tell
// them apart fails in it, and is then compiled for each.
#pragma once

#include "kernel/analyze/step.h"

// Writes the source, and the files that every run needs, as parts of `common`.
bool front_end_prepare(const struct step *common, struct error *error);

bool front_end_can_share(const struct target *first, const struct target *second);

// Becomes clang, which writes the step's `bitcode_path`.
_Noreturn void front_end_execute(const struct step *step, const struct step *common,
                                 bool is_shared);

// Whether a shared run that left this log failed because it was shared.
bool front_end_needs_target(const char *log);

// 0 to 3.
int front_end_optimization(const struct job *job);
