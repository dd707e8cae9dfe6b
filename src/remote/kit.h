// The files that record on another machine.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

#define KIT_FILE_COUNT 2

struct kit_file {
    const char *name;
    struct buffer contents;
};

struct kit {
    struct kit_file files[KIT_FILE_COUNT]; // the recorder first
    uint64_t hash;
    char oldest_glibc[16]; // that runs them, as in 2.34
};

// Start from all zeros.
bool kit_load(struct kit *kit, struct error *error);
void kit_free(struct kit *kit);
