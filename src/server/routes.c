#include "server/routes.h"

// ROUTE(x, ...) is /api/x, answered by the `answer_x` of some file in this folder.
// clang-format off
#define EACH_ROUTE(ROUTE) \
    ROUTE(captures, DESK_NONE) \
    ROUTE(views, DESK_NONE) \
    ROUTE(path_parts, DESK_NONE) \
    ROUTE(machine, DESK_NONE, .is_action = true) \
    ROUTE(sample, DESK_NONE, .is_action = true) \
    ROUTE(follow, DESK_NONE, .is_action = true) \
    ROUTE(project, DESK_NONE) \
    ROUTE(setting, DESK_NONE, .is_action = true) \
    ROUTE(recording, DESK_NONE) \
    ROUTE(start, DESK_NONE, .is_action = true) \
    ROUTE(stop, DESK_NONE, .is_action = true) \
    ROUTE(targets, DESK_NONE) \
    ROUTE(analysis, DESK_NONE, .is_action = true) \
    ROUTE(debug_status, DESK_NONE) \
    ROUTE(debug_open, DESK_NONE, .is_action = true) \
    ROUTE(debug_project, DESK_NONE, .is_action = true) \
    ROUTE(debug_action, DESK_NONE, .is_action = true) \
    ROUTE(debug_views, DESK_NONE) \
    ROUTE(debug_view, DESK_NONE, .is_action = true) \
    ROUTE(debug_memory, DESK_NONE, .is_action = true) \
    ROUTE(run, DESK_TIMELINE) \
    ROUTE(tracks, DESK_TIMELINE) \
    ROUTE(spans, DESK_TIMELINE) \
    ROUTE(activity, DESK_TIMELINE) \
    ROUTE(search, DESK_TIMELINE) \
    ROUTE(locate, DESK_TIMELINE) \
    ROUTE(tree, DESK_TABLES) \
    ROUTE(frames, DESK_TABLES) \
    ROUTE(excerpt, DESK_TABLES) \
    ROUTE(kernel_names, DESK_TABLES) \
    ROUTE(object_kinds, DESK_TABLES) \
    ROUTE(objects, DESK_TABLES) \
    ROUTE(view, DESK_TABLES) \
    ROUTE(position, DESK_TABLES) \
    ROUTE(diff, DESK_TABLES) \
    ROUTE(snapshot_source, DESK_TABLES) \
    ROUTE(replay, DESK_DEVICE, .is_action = true) \
    ROUTE(sql, DESK_TABLES, .is_action = true)
// clang-format on

#define DECLARE(name, ...) bool answer_##name(struct request *request, struct error *error);
#define DESCRIBE(name, ...) {"/api/" #name, answer_##name, __VA_ARGS__},

EACH_ROUTE(DECLARE)

static const struct route routes[] = {EACH_ROUTE(DESCRIBE)};

const struct route *route_find(const char *path)
{
    for (size_t index = 0; index < LENGTH(routes); index++)
        if (strcmp(routes[index].path, path) == 0)
            return &routes[index];
    return NULL;
}

bool route_answer(const struct route *route, struct request *request, struct error *error)
{
    if (!request_parse(request, error))
        return false;
    if (route->desk == DESK_NONE)
        return route->answer(request, error);
    pthread_mutex_t *lock = &request->shelf->desks[route->desk].lock;
    pthread_mutex_lock(lock);
    bool succeeded = request_model(request, "capture", route->desk, &request->model, error) &&
                     route->answer(request, error) && capture_check(request->model->capture, error);
    pthread_mutex_unlock(lock);
    return succeeded;
}
