// Source that the user gives for a snapshot of a program that has none.
#pragma once

#include "snapshot/pool.h"
#include "snapshot/snapshot.h"

struct given_source {
    const char *program; // a number, a label such as Program#3, or a pattern for a kernel in it
    const char *options; // NULL for those that the program was built with
    const char *folder;
    bool is_used;
    struct snapshot_file file;
    struct pool pool;
};

// Reads the file of PROGRAM=FILE [OPTION]...
bool given_source_parse(const char *setting, struct given_source *given, struct error *error);
void given_source_free(struct given_source *given);

// `kernels` are those of the snapshot's program, with ; between.
bool given_source_matches(const struct given_source *given, const struct snapshot *snapshot,
                          const char *kernels);

// Makes it the source of this unit, and reads the headers that it names from this machine. The text
// stays that of `given`.
void given_source_fill(struct given_source *given, const char *options, struct snapshot_unit *unit);
