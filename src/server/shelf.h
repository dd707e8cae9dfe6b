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
    DESK_COUNT,
    DESK_NONE = DESK_COUNT,
};

struct shelved {
    struct model *model; // NULL until asked for
    int64_t follow_at_ns;
};

struct shelf {
    bool lists_folder;
    pthread_mutex_t paths_lock;
    ARRAY(char *) paths; // only grows, so a number keeps its meaning
    struct {
        pthread_mutex_t lock;
        ARRAY(struct shelved) models; // by number
    } desks[DESK_COUNT];
};

// Fails where one of the files is no capture. With none, the shelf lists the current folder.
bool shelf_open(struct shelf *shelf, char *const *paths, size_t path_count, struct error *error);
void shelf_close(struct shelf *shelf);

// Takes in captures that have appeared in the folder, if the shelf lists it.
void shelf_refresh(struct shelf *shelf);

// Gives the path's number.
size_t shelf_add(struct shelf *shelf, const char *path);

// NULL past the last. The text lasts as long as the shelf.
const char *shelf_path(struct shelf *shelf, size_t number);

// The caller holds the desk's lock. A growing capture is followed, but no more often than keeps
// rebuilding what is derived from it a small part of the time.
bool shelf_model(struct shelf *shelf, enum desk desk, size_t number, struct model **out,
                 struct error *error);
