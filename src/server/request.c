#include "server/request.h"

#include "model/counterparts.h"

#include <ctype.h>

const char *request_text(const struct request *request, const char *name)
{
    const char *text =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return text && *text ? text : NULL;
}

// Leaves `text` after the digits.
static bool read_count(const char **text, int64_t limit, int64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    *value = strtoll(*text, (char **)text, 10);
    return *value <= limit;
}

bool request_count(const struct request *request, const char *name, int64_t limit, int64_t *value,
                   struct error *error)
{
    const char *text = request_text(request, name);
    if (text && (!read_count(&text, limit, value) || *text))
        return fail_usage(error, "`%s` must be a whole number from 0 to %ld", name, limit);
    return true;
}

bool request_ids(const struct request *request, const char *name, struct id_list *ids,
                 struct error *error)
{
    for (const char *text = request_text(request, name); text && *text; text += *text == ',') {
        int64_t id;
        if (!read_count(&text, INT64_MAX, &id))
            return fail_usage(error, "`%s` must be whole numbers between commas", name);
        array_push(ids, id);
    }
    return true;
}

bool request_model(const struct request *request, const char *name, enum desk desk,
                   struct model **out, struct error *error)
{
    int64_t number = 0;
    return request_count(request, name, INT32_MAX, &number, error) &&
           shelf_model(request->shelf, desk, (size_t)number, out, error);
}

bool request_before(struct request *request, struct model **out, struct error *error)
{
    const struct filter *filter = &request->filter;
    struct filter *before = &request->before_filter;
    *before = (struct filter){filter->from_ns, filter->to_ns, .name = filter->name, filter->event};
    if (!request_model(request, "against", DESK_TABLES, out, error) ||
        !request_count(request, "before_from", TIME_LIMIT_NS, &before->from_ns, error) ||
        !request_count(request, "before_to", TIME_LIMIT_NS, &before->to_ns, error))
        return false;
    if (before->from_ns > model_run(*out)->duration_ns)
        return fail_with_remedy(error, "drag across its strip to choose a range in it",
                                "the run before had ended by then");
    return counterparts_find(model_run(request->model), &filter->tids, model_run(*out),
                             &before->tids, error);
}

bool request_debug_session(const struct request *request, struct seated_session **out,
                           struct error *error)
{
    *out = debug_seat_hold(request->debug_seat);
    return *out || fail_with_remedy(error, "start with `hetscope debug --view -- PROGRAM`",
                                    "nothing is being debugged");
}

bool request_parse(struct request *request, struct error *error)
{
    struct filter *filter = &request->filter;
    *filter = FILTER_ALL;
    filter->name = request_text(request, "name");
    filter->event = request_text(request, "event");
    struct reply_settings *settings = &request->reply.settings;
    settings->find = request_text(request, "find");
    settings->mentions = request_text(request, "mentions");
    settings->find_in = request_text(request, "find_in");
    settings->time_limit_ns = request->settings->time_limit_ns;
    settings->sort = request_text(request, "sort");
    settings->is_csv = request_text(request, "csv");
    settings->limit = TIME_LIMIT_NS;
    return request_count(request, "from", TIME_LIMIT_NS, &filter->from_ns, error) &&
           request_count(request, "to", TIME_LIMIT_NS, &filter->to_ns, error) &&
           request_ids(request, "pids", &filter->pids, error) &&
           request_ids(request, "tids", &filter->tids, error) &&
           request_count(request, "offset", INT32_MAX, &settings->offset, error) &&
           request_count(request, "limit", INT32_MAX, &settings->limit, error);
}

void request_free(struct request *request)
{
    array_free(&request->filter.pids);
    array_free(&request->filter.tids);
    array_free(&request->before_filter.tids);
    reply_free(&request->reply);
}
