// A capture, and what is derived from it on reading. Each derived part lives in its own file and is
// built when first asked for, so a view pays only for what it uses. One thread at a time.
#pragma once

#include "capture/reader.h"

struct model;

struct model_part {
    size_t size_bytes;
    void (*build)(struct model *model, void *part); // fills zeroed memory
    void (*free)(void *part);                       // what build allocated, not the part itself
};

struct built_part {
    const struct model_part *kind;
    void *data;
};

struct model {
    struct capture *capture;
    ARRAY(struct built_part) parts;
    struct merge *merge; // NULL unless this is many captures as one (merge.h)
};

bool model_open(const char *path, struct model **out, struct error *error);
void model_close(struct model *model);
DEFINE_CLEANUP(struct model, model_close)

// A part's file wraps this in a typed accessor, such as model_run. Building cannot fail: it skips
// rows that make no sense, and capture_check tells of damage.
void *model_get(struct model *model, const struct model_part *kind) NEVER_NULL;

// Frees the parts that were built after the first `count`.
void model_drop_parts(struct model *model, size_t count);

// Takes in what a recorder has appended. If there is any, every part is dropped, to be built anew.
bool model_follow(struct model *model, struct error *error);
