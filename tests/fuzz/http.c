// A request past the guards, as ROUTE&NAME=VALUE&... and then a line break and the body. There is
// no socket: libmicrohttpd parses HTTP itself, and this stands in for its table of parameters.
#include "fuzz/driver/target.h"

#include "base/clock.h"
#include "server/routes.h"
#include "support/fuzz_stage.h"

#include <string.h>

struct MHD_Connection {
    ARRAY(char *) parameters;
};

const char *MHD_lookup_connection_value(struct MHD_Connection *connection,
                                        UNUSED enum MHD_ValueKind kind, const char *key)
{
    size_t length = strlen(key);
    FOR_EACH (parameter, &connection->parameters)
        if (strncmp(*parameter, key, length) == 0 && (*parameter)[length] == '=')
            return *parameter + length + 1;
    return NULL;
}

// Actions that start a program or change a file stay out, and so does the one that waits.
static const struct route *find_harmless_route(const char *name)
{
    AUTO_FREE char *path = memory_format("/api/%s", name);
    AUTO_FREE char *word = memory_format(" %s ", name);
    const struct route *route = route_find(path);
    if (!route || strcmp(name, "debug_status") == 0)
        return NULL;
    bool is_listed = strstr(" follow sql debug_action debug_view debug_memory ", word);
    return !route->is_action || is_listed ? route : NULL;
}

static struct shelf *stocked_shelf(void)
{
    static struct shelf shelf;
    static char *paths[2];
    if (paths[0])
        return &shelf;
    paths[0] = stage_path("matmul.hets");
    paths[1] = stage_path("blur.hets");
    if (!shelf_open(&shelf, paths, LENGTH(paths), NULL, &(struct error){0}))
        abort();
    return &shelf;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer text = {0};
    memcpy(buffer_extend(&text, size), data, size);
    char *body = text.data;
    char *address = strsep(&body, "\n");
    const struct route *route = find_harmless_route(strsep(&address, "&"));
    if (!route || !stage_admits(data, size))
        return 0;
    struct MHD_Connection connection = {0};
    while (address)
        array_push(&connection.parameters, strsep(&address, "&"));
    struct seated_session session = {NULL, 1, "capture", "", .holder_count = 1};
    if (strstr(route->path, "debug"))
        session.debugger = stage_debugger();
    AUTO(request_free)
    struct request request = {
        .connection = &connection,
        .settings = &(struct server_settings){.time_limit_ns = 200 * NS_PER_MS},
        .shelf = stocked_shelf(),
        .job = &(struct page_job){PTHREAD_MUTEX_INITIALIZER},
        .debug_seat = &(struct debug_seat){PTHREAD_MUTEX_INITIALIZER, &session},
        .body = body ?: "",
    };
    struct MHD_Response *response;
    struct error error;
    if (route_answer(route, &request, &error) && reply_finish(&request.reply, &response, &error))
        MHD_destroy_response(response);
    array_free(&connection.parameters);
    return 0;
}
