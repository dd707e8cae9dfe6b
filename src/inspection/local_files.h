// The driver gets a kernel's source as text, without a name: a replay calls it program-3.cl. Where
// a file here has the same text, the user sees and says that file's name instead.
#pragma once

#include "base/intern.h"

struct local_file {
    const char *path;
    char *text;    // as local_files_normalize leaves it
    bool is_named; // by the user, so it also counts where it is only a part of a source
};

// All zeros is none.
struct local_files {
    ARRAY(struct local_file) all;
    struct intern_set tried; // files and folders
};

// Makes a file one that sources may turn out to be. A relative path is tried in `folder` first,
// unless that is NULL.
void local_files_offer(struct local_files *files, const char *folder, const char *path,
                       bool is_named);

// The same for the *.cl in a folder.
void local_files_offer_folder(struct local_files *files, const char *folder);

// Those where the program runs, beside it and its script, and beside the sources that it was built
// from. It is a command that ends in NULL, or else a process.
void local_files_offer_program(struct local_files *files, char *const *command, pid_t pid);

// The path of a file with just this text, from the current folder if it lies there; or NULL.
const char *local_files_find(const struct local_files *files, const char *text);

// A copy without a byte-order mark, carriage returns and blanks at the end, which programs add and
// drop.
char *local_files_normalize(const char *text);

void local_files_free(struct local_files *files);
