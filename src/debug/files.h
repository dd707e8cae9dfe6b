// Between the names that a replay gives sources and those of the user's files.
#pragma once

#include "debug/debugger.h"
#include "inspection/local_files.h"
#include "record/snapshots/given_source.h"
#include "replay/replay.h"

struct files {
    struct local_files local;
    ARRAY(struct given_source) given;
};

typedef ARRAY(struct snapshot_file) kernel_file_list;

// Makes a file, or the *.cl in a folder, one that sources may turn out to be.
void files_offer(struct debugger *debugger, const char *path, bool is_named);
void files_offer_folder(struct debugger *debugger, const char *folder);

// The target's folder, and the one that it runs in.
void files_offer_surroundings(struct debugger *debugger);

// Takes the source of a program that is loaded as a binary: PROGRAM=FILE [OPTION]...
bool files_give(struct debugger *debugger, const char *setting, struct error *error);

// Puts that into a snapshot which has none.
bool files_supply(struct files *files, struct snapshot *snapshot, struct error *error);

// The user may have edited them since the last run.
void files_reload(struct debugger *debugger);

// The sources and headers of a snapshot. The caller frees it with array_free.
kernel_file_list files_of_snapshot(const struct snapshot *snapshot);

// The file here that holds this source's lines from `first_line` on, `line_count` of them.
struct file_alias {
    const char *path; // NULL for none
    int64_t first_line, line_count;
    bool is_whole;
};
struct file_alias files_alias(const struct files *files, const struct snapshot_file *source);

// From a replay's place to the user's, and back. The latter fails where the snapshot has no such
// file.
struct replay_place files_shown(const struct files *files, const struct snapshot *snapshot,
                                struct replay_place place);
bool files_replayed(const struct files *files, const struct snapshot *snapshot,
                    struct replay_place *place);

// In views/sources.c. The line where a source at hand defines a function that is no kernel; -1
// for a kernel, and 0 for none. The caller frees `file`.
int64_t sources_find_helper(struct debugger *debugger, const char *name, char **file);

// Whether `name` is the path, or its last parts.
bool files_is_named(const char *path, const char *name);

void files_free(struct files *files);
