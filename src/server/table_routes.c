// The tables that the command line prints too.
#include "server/request.h"

#include "exchange/diff.h"
#include "query/query.h"
#include "views/list.h"

bool answer_view(struct request *request, struct error *error)
{
    const char *name = request_text(request, "view");
    const struct view *view = name ? view_find(name) : NULL;
    if (!view)
        return fail_usage(error, "there is no such view");
    struct table *table = reply_begin(&request->reply, view->columns, view->column_count);
    return view_run(view, request->model, &request->filter, table, error);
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
