// The captures that the page may ask for, by number: those named on the command line, or else
// those of the current folder. No path ever comes from a request.
#pragma once

#include "model/model.h"

#include <pthread.h>

// A model serves one thread at a time. Each desk has its own models and lock, so that a slow query
// never holds up the timeline.
enum desk {
    DESK_TIMELINE,
    DESK_TABLES,
    DESK_DEVICE,
    DESK_COUNT,
    DESK_NONE = DESK_COUNT,
};

struct shelved {
    struct model *model;   // NULL until asked for
    uint64_t follow_count; // the shelf's, when it last caught up
};

struct shelf {
    bool lists_folder;
    atomic_uint_fast64_t follow_count;
    bool is_warming;
    pthread_t warmer;
    pthread_mutex_t paths_lock;
    ARRAY(char *) paths; // only grows, so a number keeps its meaning
    struct {
        pthread_mutex_t lock;
        ARRAY(struct shelved) models; // by number
    } desks[DESK_COUNT];
};

// Fails where one of the files is no capture. With none, the shelf lists the current folder.
// It takes `merged`, which is NULL or all the files as one, and offers that first.
bool shelf_open(struct shelf *shelf, char *const *paths, size_t path_count, struct model *merged,
                struct error *error);
void shelf_close(struct shelf *shelf);

// Takes in captures that have appeared in the folder, unless captures were named.
void shelf_refresh(struct shelf *shelf, const char *folder);

// Gives the path's number.
size_t shelf_add(struct shelf *shelf, const char *path);

// NULL past the last. The text lasts as long as the shelf.
const char *shelf_path(struct shelf *shelf, size_t number);

// Has growing captures catch up with their files when they are next used. That rebuilds all that is
// derived from them, so the page sets the pace.
void shelf_follow(struct shelf *shelf);

// The caller holds the desk's lock.
bool shelf_model(struct shelf *shelf, enum desk desk, size_t number, struct model **out,
                 struct error *error);
