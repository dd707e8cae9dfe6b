#include "server/server.h"

#include "server/assets.h"
#include "server/guard.h"
#include "server/routes.h"
#include "table/escape.h"

#include <arpa/inet.h>

#define BODY_LIMIT_BYTES (1 << 20)
#define HEADER_LIMIT_BYTES ((size_t)64 << 10)
#define CONNECTION_LIMIT 64U
#define IDLE_LIMIT_SECONDS 60U

struct server {
    struct MHD_Daemon *daemon;
    struct guard guard;
    struct shelf shelf;
    struct workbench workbench;
    struct page_job job;
    struct debug_seat debug_seat;
    struct server_settings settings;
    char url[128];
};

// A request that has passed the guards, while its body arrives.
struct admitted {
    const struct asset *asset;
    const struct route *route;
    struct buffer body;
};

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     const char *content_type, struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    guard_add_headers(response);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_error(struct MHD_Connection *connection, unsigned status,
                                  const struct error *error)
{
    struct buffer json = {0};
    buffer_append_text(&json, "{\"message\":");
    escape_json(&json, error->message);
    buffer_append_text(&json, ",\"remedy\":");
    escape_json(&json, error->remedy);
    buffer_append_byte(&json, '}');
    return send_response(connection, status, "application/json", reply_take_buffer(&json));
}

static unsigned refuse(unsigned status, const char *reason, struct error *error)
{
    error_set(error, true, "", "%s", reason);
    return status;
}

// Decides from the headers alone, so a refused request's body is never read.
static unsigned admit(struct server *server, struct MHD_Connection *connection, const char *path,
                      const char *method, struct admitted *admitted, struct error *error)
{
    if (!guard_check_site(&server->guard, connection, error))
        return MHD_HTTP_FORBIDDEN;
    admitted->asset = asset_find(path);
    if (!admitted->asset && !guard_check_token(&server->guard, connection, error))
        return MHD_HTTP_UNAUTHORIZED;
    admitted->route = route_find(path);
    if (!admitted->asset && !admitted->route)
        return refuse(MHD_HTTP_NOT_FOUND, "there is nothing at this address", error);
    if (strcmp(method, admitted->route && admitted->route->is_action ? "POST" : "GET") != 0)
        return refuse(MHD_HTTP_METHOD_NOT_ALLOWED, "actions take POST, and all else GET", error);
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (length && strtoull(length, NULL, 10) > BODY_LIMIT_BYTES)
        return refuse(MHD_HTTP_CONTENT_TOO_LARGE, "a request may hold at most 1 MiB", error);
    return MHD_HTTP_OK;
}

static enum MHD_Result answer(struct server *server, struct MHD_Connection *connection,
                              const struct admitted *admitted)
{
    const struct asset *asset = admitted->asset;
    if (asset)
        return send_response(connection, MHD_HTTP_OK, asset->content_type,
                             MHD_create_response_from_buffer((size_t)(asset->end - asset->start),
                                                             (void *)asset->start,
                                                             MHD_RESPMEM_PERSISTENT));
    AUTO(request_free)
    struct request request = {
        .connection = connection,
        .shelf = &server->shelf,
        .body = buffer_text(&admitted->body),
        .workbench = &server->workbench,
        .job = &server->job,
        .debug_seat = &server->debug_seat,
        .settings = &server->settings,
    };
    struct MHD_Response *response;
    struct error error;
    if (!route_answer(admitted->route, &request, &error) ||
        !reply_finish(&request.reply, &response, &error))
        return send_error(connection,
                          error.is_usage ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_UNPROCESSABLE_CONTENT,
                          &error);
    return send_response(connection, MHD_HTTP_OK, reply_content_type(&request.reply), response);
}

// Called for the headers, for each piece of the body, and once more at the end.
static enum MHD_Result take_request(void *server, struct MHD_Connection *connection,
                                    const char *path, const char *method,
                                    UNUSED const char *version, const char *piece,
                                    size_t *piece_bytes, void **state)
{
    struct admitted *admitted = *state;
    if (!admitted) {
        *state = NEW(struct admitted);
        struct error error;
        unsigned status = admit(server, connection, path, method, *state, &error);
        return status == MHD_HTTP_OK ? MHD_YES : send_error(connection, status, &error);
    }
    if (!*piece_bytes)
        return answer(server, connection, admitted);
    if (admitted->body.size + *piece_bytes > BODY_LIMIT_BYTES)
        return MHD_NO;
    buffer_append(&admitted->body, piece, *piece_bytes);
    *piece_bytes = 0;
    return MHD_YES;
}

static void end_request(UNUSED void *closure, UNUSED struct MHD_Connection *connection,
                        void **state, UNUSED enum MHD_RequestTerminationCode reason)
{
    struct admitted *admitted = TAKE(*state);
    if (admitted)
        buffer_free(&admitted->body);
    free(admitted);
}

static bool listen_on_loopback(struct server *server, int64_t port, struct error *error)
{
    if (port > UINT16_MAX)
        return fail_usage(error, "--port must be at most %d", UINT16_MAX);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        return fail_with_remedy(error, "give another --port, or none to have a free one chosen",
                                "cannot listen on 127.0.0.1:%ld: %m", port);
    if (!guard_make(ntohs(address.sin_port), &server->guard, error))
        return false;
    // clang-format off
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
        0, NULL, NULL, take_request, server,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_LIMIT_BYTES,
        MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_LIMIT_SECONDS,
        MHD_OPTION_END);
    // clang-format on
    if (!server->daemon)
        return fail(error, "cannot start the web server: %m");
    fd = -1; // NOLINT(clang-analyzer-deadcode.DeadStores): the daemon closes it
    return true;
}

bool server_start(char *const *paths, size_t path_count, const struct server_settings *settings,
                  struct server **out, struct error *error)
{
    AUTO(server_stop_at_exit) struct server *server = NEW(struct server);
    server->settings = *settings;
    debug_seat_init(&server->debug_seat);
    if (settings->debugger)
        debug_seat_take(&server->debug_seat, settings->debugger, settings->debug_target);
    pthread_mutex_init(&server->workbench.lock, NULL);
    pthread_mutex_init(&server->job.lock, NULL);
    if (!shelf_open(&server->shelf, paths, path_count, settings->merged, error) ||
        !listen_on_loopback(server, settings->port, error))
        return false;
    if (!settings->project_path)
        shelf_refresh(&server->shelf, ".");
    const char *mode = settings->debugger                      ? "&mode=debug"
                       : settings->project_path && !path_count ? "&mode=project"
                                                               : "";
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/#token=%s%s", server->guard.port,
             server->guard.token, mode);
    *out = TAKE(server);
    return true;
}

void server_stop(struct server *server)
{
    // Before, so that no request goes on waiting for the session; after, in case one opened
    // another.
    debug_seat_vacate(&server->debug_seat);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    debug_seat_vacate(&server->debug_seat);
    page_job_free(&server->job);
    workbench_clear(&server->workbench);
    shelf_close(&server->shelf);
    free(server);
}

const char *server_url(const struct server *server)
{
    return server->url;
}
