#include "server/request.h"

#include "views/flame.h"
#include "views/frames.h"
#include "views/list.h"

#define DEPTH_LIMIT 256

bool answer_tree(struct request *request, struct error *error)
{
    AUTO(array_free) struct id_list root = {0};
    struct flame_cut cut = {.is_inverted = request_text(request, "inverted"), .depth = DEPTH_LIMIT};
    if (!request_ids(request, "root", &root, error) ||
        !request_count(request, "width", PICTURE_WIDTH_LIMIT, &cut.width, error) ||
        !request_count(request, "depth", DEPTH_LIMIT, &cut.depth, error))
        return false;
    if (request_text(request, "against") && !request_before(request, &cut.before, error))
        return false;
    cut.root = root;
    cut.before_filter = &request->before_filter;
    struct table *table = REPLY_BEGIN(&request->reply, flame_columns);
    view_add_notes(view_find("tree"), request->model, table);
    return flame_fill(request->model, &request->filter, &cut, table, error);
}

bool answer_frames(struct request *request, struct error *error)
{
    int64_t stack_id = 0;
    if (!request_count(request, "stack", INT64_MAX, &stack_id, error))
        return false;
    frames_fill(request->model, stack_id, REPLY_BEGIN(&request->reply, frame_columns));
    return true;
}

bool answer_excerpt(struct request *request, struct error *error)
{
    int64_t file_id = 0;
    int64_t line = 0;
    if (!request_count(request, "file", INT64_MAX, &file_id, error) ||
        !request_count(request, "line", INT32_MAX, &line, error))
        return false;
    frames_fill_excerpt(request->model, file_id, line,
                        REPLY_BEGIN(&request->reply, excerpt_columns));
    return true;
}
