// The options that make clang read a program as its device's compiler did.
#pragma once

#include "analysis/job.h"
#include "snapshot/snapshot.h"

// Each is tried where the one before it meets an error.
enum dialect {
    // What the device and the options say, with built-in functions declared as they are met.
    DIALECT_STATED,
    // With half, and clang's whole header. That is slow to read, but it has the vendors' functions,
    // and lets a program add overloads to a built-in name.
    DIALECT_COMPLETE,
    // And as OpenCL C 3.0 where no version was asked for, which some drivers take for granted.
    DIALECT_NEWEST,
};

// Adds to a command of `clang -cc1`. The words live in the arena.
bool dialect_add_options(word_list *command, const struct snapshot_device *device,
                         const char *options, enum dialect dialect, struct arena *arena,
                         struct error *error);

bool dialect_has_option(const char *options, const char *option);
