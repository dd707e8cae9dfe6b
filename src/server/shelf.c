#include "server/shelf.h"

#include "model/merge.h"
#include "model/timeline.h"

#include <dirent.h>
#include <fnmatch.h>

// Builds the first capture's timeline while the browser starts.
static void *warm_up(void *context)
{
    struct shelf *shelf = context;
    pthread_mutex_lock(&shelf->desks[DESK_TIMELINE].lock);
    model_timeline(shelf->desks[DESK_TIMELINE].models.items[0].model);
    pthread_mutex_unlock(&shelf->desks[DESK_TIMELINE].lock);
    return NULL;
}

static bool add_merged(struct shelf *shelf, char *const *paths, size_t path_count,
                       struct model *merged, struct error *error)
{
    shelf_add(shelf, merged->capture->path);
    array_push(&shelf->desks[0].models, (struct shelved){merged});
    for (enum desk desk = 1; desk < DESK_COUNT; desk++) {
        AUTO(members_close) member_list members = {0};
        if (!members_open(paths, path_count, &members, error) ||
            !model_merge(&members, &merged, error))
            return false;
        array_push(&shelf->desks[desk].models, (struct shelved){merged});
    }
    return true;
}

bool shelf_open(struct shelf *shelf, char *const *paths, size_t path_count, struct model *merged,
                struct error *error)
{
    *shelf = (struct shelf){.lists_folder = !path_count};
    pthread_mutex_init(&shelf->paths_lock, NULL);
    for (size_t desk = 0; desk < DESK_COUNT; desk++)
        pthread_mutex_init(&shelf->desks[desk].lock, NULL);
    if (merged && !add_merged(shelf, paths, path_count, merged, error))
        return false;
    // At every desk now, so that all show the same run even if the file is replaced later.
    for (size_t index = 0; index < path_count; index++) {
        size_t number = shelf_add(shelf, paths[index]);
        for (enum desk desk = 0; !merged && desk < DESK_COUNT; desk++)
            if (!shelf_model(shelf, desk, number, &(struct model *){NULL}, error))
                return false;
    }
    shelf->is_warming = path_count && pthread_create(&shelf->warmer, NULL, warm_up, shelf) == 0;
    return true;
}

void shelf_close(struct shelf *shelf)
{
    if (shelf->is_warming)
        pthread_join(shelf->warmer, NULL);
    for (size_t desk = 0; desk < DESK_COUNT; desk++) {
        FOR_EACH (shelved, &shelf->desks[desk].models)
            model_close_at_exit(&shelved->model);
        array_free(&shelf->desks[desk].models);
    }
    FOR_EACH (path, &shelf->paths)
        free(*path);
    array_free(&shelf->paths);
}

static int is_capture_name(const struct dirent *entry)
{
    return fnmatch("*.hets", entry->d_name, FNM_PERIOD) == 0;
}

void shelf_refresh(struct shelf *shelf, const char *folder)
{
    AUTO_FREE struct dirent **entries = NULL;
    int count = shelf->lists_folder ? scandir(folder, &entries, is_capture_name, versionsort) : 0;
    for (int index = 0; index < count; index++) {
        AUTO_FREE char *path = memory_format("%s/%s", folder, entries[index]->d_name);
        shelf_add(shelf, strcmp(folder, ".") == 0 ? entries[index]->d_name : path);
        free(entries[index]);
    }
}

size_t shelf_add(struct shelf *shelf, const char *path)
{
    pthread_mutex_lock(&shelf->paths_lock);
    size_t number = 0;
    while (number < shelf->paths.count && strcmp(shelf->paths.items[number], path) != 0)
        number++;
    if (number == shelf->paths.count)
        array_push(&shelf->paths, memory_copy_text(path));
    pthread_mutex_unlock(&shelf->paths_lock);
    return number;
}

const char *shelf_path(struct shelf *shelf, size_t number)
{
    pthread_mutex_lock(&shelf->paths_lock);
    const char *path = number < shelf->paths.count ? shelf->paths.items[number] : NULL;
    pthread_mutex_unlock(&shelf->paths_lock);
    return path;
}

void shelf_follow(struct shelf *shelf)
{
    shelf->follow_count++;
}

bool shelf_model(struct shelf *shelf, enum desk desk, size_t number, struct model **out,
                 struct error *error)
{
    const char *path = shelf_path(shelf, number);
    if (!path)
        return fail_usage(error, "there is no such capture");
    __auto_type models = &shelf->desks[desk].models;
    while (models->count <= number)
        array_push(models, (struct shelved){0});
    struct shelved *shelved = &models->items[number];
    if (!shelved->model && !model_open(path, &shelved->model, error))
        return false;
    *out = shelved->model;
    uint64_t follow_count = shelf->follow_count;
    if (shelved->follow_count == follow_count || shelved->model->capture->is_whole)
        return true;
    shelved->follow_count = follow_count;
    return model_follow(shelved->model, error);
}
