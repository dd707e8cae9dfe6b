// The Debug mode: the session's status, and what can be done to it.
#include "server/request.h"

#include "base/clock.h"
#include "project/program.h"
#include "replay/replay.h"

#include <string.h>

// The page asks again at once, so a change reaches it without delay.
#define STATUS_WAIT_NS (20 * NS_PER_SECOND)
// How soon a waiting request notices that its session has been replaced.
#define SLICE_MS 100

static const char *const state_names[] = {
    [DEBUG_READY] = "ready",      [DEBUG_RUNNING] = "running", [DEBUG_AT_HOST] = "host",
    [DEBUG_IN_KERNEL] = "kernel", [DEBUG_ENDED] = "ended",
};

static const struct column status_columns[] = {
    {"session", COLUMN_INTEGER},    {"kind", COLUMN_TEXT},          {"title", COLUMN_TEXT},
    {"version", COLUMN_INTEGER},    {"stop_count", COLUMN_COUNT},   {"event_count", COLUMN_COUNT},
    {"state", COLUMN_TEXT},         {"reason", COLUMN_TEXT},        {"breakpoint", COLUMN_INTEGER},
    {"is_pausing", COLUMN_INTEGER}, {"message", COLUMN_TEXT},       {"kernel", COLUMN_TEXT},
    {"dimensions", COLUMN_COUNT},   {"global_offset", COLUMN_TEXT}, {"global_size", COLUMN_TEXT},
    {"item", COLUMN_TEXT},          {"local_id", COLUMN_TEXT},      {"group", COLUMN_TEXT},
    {"agreement", COLUMN_TEXT},     {"comparison", COLUMN_TEXT},    {"has_opengl", COLUMN_INTEGER},
};

static struct cell triple(struct reply *reply, const int64_t values[3])
{
    char text[64];
    snprintf(text, sizeof text, "%ld,%ld,%ld", values[0], values[1], values[2]);
    return cell_text(arena_copy_text(&reply->declarations, text));
}

static const char *agreement_name(int64_t agreement)
{
    return agreement == AGREEMENT_UNKNOWN ? "unknown"
           : agreement == AGREEMENT_NONE  ? "differs"
                                          : "matches";
}

// No row means no session.
static bool reply_with_status(struct request *request)
{
    struct reply *reply = &request->reply;
    struct table *table = REPLY_BEGIN(reply, status_columns);
    HELD_SESSION *session = debug_seat_hold(request->debug_seat);
    if (!session)
        return true;
    struct debug_status status = debugger_status(session->debugger);
    TABLE_ADD(table, cell_integer(session->number), cell_text(session->kind),
              cell_text(session->title), cell_integer((int64_t)status.version),
              cell_integer((int64_t)status.stop_count), cell_integer((int64_t)status.event_count),
              cell_text(state_names[status.state]), cell_text(status.reason),
              cell_integer(status.breakpoint), cell_integer(status.is_pausing),
              cell_text(status.message), cell_text(status.kernel), cell_integer(status.dimensions),
              triple(reply, status.global_offset), triple(reply, status.global_size),
              triple(reply, status.item), triple(reply, status.local_id),
              triple(reply, status.group), cell_text(agreement_name(status.agreement)),
              cell_text(status.comparison), cell_integer(session->traces_opengl));
    return true;
}

// With the `session`, `version` and `event_count` that the page has seen, waits for a change.
bool answer_debug_status(struct request *request, struct error *error)
{
    int64_t number = 0, version = 0, event_count = 0;
    if (!request_count(request, "session", INT64_MAX, &number, error) ||
        !request_count(request, "version", INT64_MAX, &version, error) ||
        !request_count(request, "event_count", INT64_MAX, &event_count, error))
        return false;
    struct debug_status seen = {.version = (uint64_t)version, .event_count = (uint64_t)event_count};
    for (int64_t deadline_ns = clock_now_ns() + STATUS_WAIT_NS; clock_now_ns() < deadline_ns;) {
        HELD_SESSION *session = debug_seat_hold(request->debug_seat);
        if (!session || session->number != number)
            break;
        struct debug_status now = debugger_await(session->debugger, &seen, SLICE_MS);
        if (now.version != seen.version || now.event_count != seen.event_count)
            break;
    }
    return reply_with_status(request);
}

bool answer_debug_open(struct request *request, struct error *error)
{
    int64_t number = 0;
    if (!request_count(request, "capture", INT32_MAX, &number, error))
        return false;
    struct debug_target target = {.capture_path = shelf_path(request->shelf, (size_t)number)};
    if (!target.capture_path)
        return fail_usage(error, "there is no such capture");
    return debug_seat_open(request->debug_seat, &target, error) && reply_with_status(request);
}

bool answer_debug_project(struct request *request, struct error *error)
{
    AUTO(project_free) struct project project = {0};
    AUTO(array_free) shell_words command = {0};
    AUTO(array_free) shell_words environment = {0};
    if (!request_project(request, &project, error) || !project_check_is_local(&project, error) ||
        !project_command_words(&project, &command, error))
        return false;
    project_environment(&project, &environment);
    const struct project_entry *folder = project_find(&project, "program", "folder");
    struct debug_target target = {
        .command = command.items,
        .folder = project_resolve(&project, folder ? folder->value : ""),
        .environment = environment.items,
        .traces_opengl = project_is_on(&project, "record", "opengl"),
    };
    return debug_seat_open(request->debug_seat, &target, error) && reply_with_status(request);
}

// Most steps end at once, and then the page need never draw the session as running.
static bool move(struct debugger *debugger, enum debug_action action, struct error *error)
{
    // A pause also ends a search or a multi-watch, during which the session counts as stopped.
    if (!debugger_act(debugger, action, error))
        return action == DEBUG_PAUSE;
    int64_t deadline_ns = clock_now_ns() + SLICE_MS * NS_PER_MS;
    struct debug_status status = debugger_status(debugger);
    while (status.state == DEBUG_RUNNING && clock_now_ns() < deadline_ns)
        status = debugger_await(debugger, &status, SLICE_MS);
    return true;
}

static bool select_item(const struct request *request, struct debugger *debugger,
                        struct error *error)
{
    AUTO(array_free) struct id_list ids = {0};
    if (!request_ids(request, "item", &ids, error))
        return false;
    if (ids.count != 3)
        return fail_usage(error, "`item` must be three numbers");
    return debugger_select_item(debugger, ids.items, error);
}

// The body is the place, expression or subject of an action that takes one.
static bool act(const struct request *request, struct debugger *debugger, struct error *error)
{
    const char *name = request_text(request, "action") ?: "";
    int64_t id = 0, frame = 0, count = 0;
    if (!request_count(request, "id", INT32_MAX, &id, error) ||
        !request_count(request, "frame", INT32_MAX, &frame, error) ||
        !request_count(request, "count", INT32_MAX, &count, error))
        return false;
    if (strcmp(name, "break") == 0)
        return debugger_break(debugger, request->body, &id, error);
    if (strcmp(name, "watch") == 0)
        return debugger_watch(debugger, frame, request->body, &id, error);
    if (strcmp(name, "display") == 0)
        return debugger_display(debugger, request->body, &id, error);
    if (strcmp(name, "delete") == 0)
        return debugger_delete(debugger, id, error);
    if (strcmp(name, "enable") == 0 || strcmp(name, "disable") == 0)
        return debugger_enable(debugger, id, strcmp(name, "enable") == 0, error);
    if (strcmp(name, "ignore") == 0)
        return debugger_ignore(debugger, id, count, error);
    if (strcmp(name, "item") == 0)
        return select_item(request, debugger, error);
    if (strcmp(name, "who") == 0)
        return debugger_find_writer(debugger, frame, request->body, error);
    if (strcmp(name, "dispatch") == 0)
        return debugger_select_dispatch(debugger, id, error);
    enum debug_action action = debug_action_named(name);
    if (action == DEBUG_ACTION_COUNT)
        return fail_usage(error, "there is no such action");
    return move(debugger, action, error);
}

// A multi-watch of a large range takes seconds, and is of no use once the session has moved.
static void abandon_grids(const struct request *request, struct seated_session *session)
{
    const char *name = request_text(request, "action") ?: "";
    bool moves = debug_action_named(name) != DEBUG_ACTION_COUNT || strcmp(name, "item") == 0;
    if (moves && session->grid_count && debugger_status(session->debugger).state == DEBUG_IN_KERNEL)
        debugger_act(session->debugger, DEBUG_PAUSE, &(struct error){0});
}

bool answer_debug_action(struct request *request, struct error *error)
{
    HELD_SESSION *session = NULL;
    if (!request_debug_session(request, &session, error))
        return false;
    abandon_grids(request, session);
    return act(request, session->debugger, error) && reply_with_status(request);
}
