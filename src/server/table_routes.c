// The tables that the command line prints too.
#include "server/request.h"

#include "exchange/diff.h"
#include "query/query.h"
#include "views/list.h"

// Every row before the wanted one is made, so further down it is better to narrow the range.
#define POSITION_LIMIT 500000

static bool request_view(const struct request *request, const struct view **out,
                         struct error *error)
{
    const char *name = request_text(request, "view");
    *out = name ? view_find(name) : NULL;
    return *out || fail_usage(error, "there is no such view");
}

bool answer_view(struct request *request, struct error *error)
{
    const struct view *view;
    if (!request_view(request, &view, error))
        return false;
    struct table *table = reply_begin(&request->reply, view->columns, view->column_count);
    return view_run(view, request->model, &request->filter, table, error);
}

struct seeker {
    struct table table;
    int64_t id;
    int64_t position;
    bool is_found;
};

static bool seek_on(struct table *table, const struct cell *cells)
{
    struct seeker *seeker = (struct seeker *)table;
    seeker->is_found = cells[0].kind == CELL_INTEGER && cells[0].integer == seeker->id;
    return !seeker->is_found && ++seeker->position < POSITION_LIMIT;
}

// How many of a view's rows come before the one whose first cell is `id`; no row if it is not
// found.
bool answer_position(struct request *request, struct error *error)
{
    static const struct column columns[] = {{"position", COLUMN_COUNT}};
    const struct view *view;
    if (!request_view(request, &view, error))
        return false;
    struct seeker seeker = {{view->columns, view->column_count, seek_on}};
    bool succeeded = request_count(request, "id", INT64_MAX, &seeker.id, error) &&
                     view_run(view, request->model, &request->filter, &seeker.table, error);
    table_free_notes(&seeker.table);
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    if (seeker.is_found)
        TABLE_ADD(table, cell_integer(seeker.position));
    return succeeded;
}

bool answer_diff(struct request *request, struct error *error)
{
    struct model *before;
    AUTO(diff_free_at_exit) struct diff *diff = diff_new((struct diff_settings)DIFF_DEFAULTS);
    if (!request_before(request, &before, error) ||
        !diff_add(diff, DIFF_BEFORE, before, &request->before_filter, error) ||
        !diff_add(diff, DIFF_AFTER, request->model, &request->filter, error))
        return false;
    diff_fill(diff, REPLY_BEGIN(&request->reply, diff_columns));
    return true;
}

bool answer_sql(struct request *request, struct error *error)
{
    AUTO(query_close_at_exit) struct query *query = NULL;
    int64_t time_limit_ns = request->settings->time_limit_ns;
    if (!query_open(request->model, &request->filter, request->body, time_limit_ns, &query, error))
        return false;
    size_t column_count;
    const struct column *columns = query_columns(query, &column_count);
    return query_run(query, reply_begin(&request->reply, columns, column_count), error);
}
