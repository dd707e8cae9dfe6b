// The Debug mode: the debugger's tables, and its memory as files.
#include "server/request.h"

#include "debug/view.h"

#include <string.h>

#define WINDOW_ROW_LIMIT 1024
#define ELEMENT_LIMIT (INT64_C(1) << 48)

bool answer_debug_views(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {{"name", COLUMN_TEXT}, {"summary", COLUMN_TEXT}};
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    for (size_t index = 0; index < debug_view_count; index++)
        TABLE_ADD(table, cell_text(debug_view_list[index]->name),
                  cell_text(debug_view_list[index]->summary));
    return true;
}

static bool read_question(const struct request *request, struct debug_question *question,
                          struct error *error)
{
    *question = (struct debug_question){
        .subject = request_text(request, "subject"),
        .format = request_text(request, "hexadecimal") ? 'x' : 0,
        .is_whole_range = request_text(request, "whole_range"),
        .layout = {.type = request_text(request, "type"),
                   .channels = request_text(request, "channels")},
    };
    struct debug_layout *layout = &question->layout;
    return request_count(request, "frame", INT32_MAX, &question->frame, error) &&
           request_count(request, "first", ELEMENT_LIMIT, &question->first, error) &&
           request_count(request, "count", INT32_MAX, &question->count, error) &&
           request_count(request, "offset_bytes", ELEMENT_LIMIT, &layout->offset_bytes, error) &&
           request_count(request, "stride_bytes", INT32_MAX, &layout->stride_bytes, error) &&
           request_count(request, "width", INT32_MAX, &layout->width, error) &&
           request_count(request, "slice", INT32_MAX, &layout->slice, error);
}

// With `rows` and `pitch` the view is asked again, `pitch` further on each time: a window on a
// grid.
bool answer_debug_view(struct request *request, struct error *error)
{
    HELD_SESSION *session = NULL;
    struct debug_view view;
    struct debug_question question;
    int64_t rows = 1, pitch = 0;
    if (!request_debug_session(request, &session, error) ||
        !debug_view_find(request_text(request, "view") ?: "", &view, error) ||
        !read_question(request, &question, error) ||
        !request_count(request, "rows", WINDOW_ROW_LIMIT, &rows, error) ||
        !request_count(request, "pitch", ELEMENT_LIMIT, &pitch, error))
        return false;
    struct table *table = reply_begin(&request->reply, view.columns, view.column_count);
    bool is_grid = strcmp(view.name, "grid") == 0;
    bool succeeded = true;
    session->grid_count += is_grid;
    for (int64_t row = 0; row < rows && succeeded; row++, question.first += pitch)
        succeeded = debugger_view(session->debugger, &view, &question, table, error);
    session->grid_count -= is_grid;
    return succeeded;
}

bool answer_debug_memory(struct request *request, struct error *error)
{
    HELD_SESSION *session = NULL;
    struct debug_question question;
    FILE *stream;
    return request_debug_session(request, &session, error) &&
           read_question(request, &question, error) &&
           reply_begin_file(&request->reply, &stream, error) &&
           debugger_export(session->debugger, &question, request_text(request, "format") ?: "raw",
                           stream, error);
}
