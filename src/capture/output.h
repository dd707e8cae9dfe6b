// A file that we write for the user: private (0600), and never in place of an existing one unless
// that was asked for and the new work is under way.
#pragma once

#include "base/error.h"

struct output {
    int fd;
    char *path;
    char *temporary_path; // where it is written until output_keep replaces `path`
    bool is_kept;
};

bool output_create(const char *path, bool may_replace, struct output *output, struct error *error);

// STEM-N.SUFFIX in the current folder, with an N that no other run has taken or will take.
bool output_create_numbered(const char *stem, const char *suffix, struct output *output,
                            struct error *error);

// From here on the file stays, under its name. Writing may go on.
bool output_keep(struct output *output, struct error *error);

// Removes the file unless it was kept. Serves as a cleanup function; start from NO_OUTPUT.
void output_close(struct output *output);

#define NO_OUTPUT ((struct output){.fd = -1})
