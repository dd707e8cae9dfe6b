// A snapshot's file: a header, a description in 64-bit words, and the pieces that it points to.
// This code neither allocates nor fails, so that the agent can use it.
#pragma once

#include "snapshot/snapshot.h"

#define SNAPSHOT_MAGIC UINT64_C(0x3170616e73746568) // "hetsnap1"

struct snapshot_header {
    uint64_t magic;
    uint64_t word_count; // of the description, which follows
    int64_t command_id;
    uint64_t lacks_result; // there is room for the contents after the dispatch, but none in it yet
};

// One walk over a snapshot's fields serves writing and reading.
struct snapshot_walk {
    void (*word)(struct snapshot_walk *walk, uint64_t *word);
    // The length of any ARRAY. A reader makes room for the items.
    void (*count)(struct snapshot_walk *walk, void *array, size_t item_bytes);
    void (*text)(struct snapshot_walk *walk, const char **text);
    void (*file)(struct snapshot_walk *walk, const char **text, size_t *size);
    void (*contents)(struct snapshot_walk *walk, const uint8_t **contents, uint64_t size_bytes);
    void (*value)(struct snapshot_walk *walk, const void **value, uint64_t size_bytes);
    // A reader's: an older file ends sooner.
    bool (*is_at_end)(struct snapshot_walk *walk);
};

// The walk itself changes nothing.
void snapshot_walk(struct snapshot_walk *walk, struct snapshot *snapshot);

struct snapshot_piece {
    uint64_t offset_bytes;
    const void *data;
    size_t size_bytes;
    const uint8_t **contents; // the field that points to it, if it is a memory's contents
};

struct snapshot_layout {
    uint64_t description_bytes; // with the header
    uint64_t file_bytes;
};

struct snapshot_layout snapshot_measure(const struct snapshot *snapshot);

// Fills in the header and the description, and hands over every other piece of the file, in order.
// What lies between the pieces is zeros.
void snapshot_lay_out(const struct snapshot *snapshot, uint64_t *description,
                      void (*take)(void *context, const struct snapshot_piece *piece),
                      void *context);

// Like snapshot_write, at this place in a file that holds several. The agent cannot use it.
bool snapshot_write_at(const struct snapshot *snapshot, int fd, uint64_t offset_bytes,
                       struct error *error);
