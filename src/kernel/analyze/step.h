// One target's share of a job. It runs in a process of its own, which ends with it, and leaves its
// parts (analysis/job.h) as files in the job's folder.
#pragma once

#include "analysis/job.h"

#include <llvm-c/Types.h>

struct step {
    const struct job *job;
    const char *folder;
    const char *name; // the stem of its files
    const struct target *target;
    const char *bitcode_path; // what the front end made
};

// FOLDER/NAME.PART, valid until exit.
const char *step_path(const struct step *step, const char *part);

bool step_write(const struct step *step, const char *part, const void *data, size_t size,
                struct error *error);

// Runs a program under the job's limits. Its standard output becomes `part`, unless that is NULL.
bool step_run(const struct step *step, const char *const *command, const char *part,
              struct error *error);

void step_fact(const struct step *step, const char *key, const char *kernel, int64_t number,
               const char *text);

// From LLVM's assembly, which it may cut up, to a vendor's ISA and statistics. One file each.
typedef bool step_finisher(const struct step *step, struct buffer *assembly, struct error *error);
step_finisher amd_finish, nvidia_finish, host_finish;

// Completes AMD's device libraries, and gives their settings the values for this target.
bool amd_prepare(const struct step *step, LLVMModuleRef module, struct error *error);

void nvidia_prepare(LLVMModuleRef module);

// Whole steps.
bool back_end_run(const struct step *step, struct error *error);
bool intel_run(const struct step *step, struct error *error);
bool shader_run(const struct step *step, struct error *error);
