#include "server/guard.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <string.h>
#include <sys/random.h>

bool guard_make(int port, struct guard *guard, struct error *error)
{
    uint8_t secret[GUARD_TOKEN_BYTES];
    if (getentropy(secret, sizeof secret) != 0)
        return fail(error, "cannot get random bytes for the page's token: %m");
    guard->port = port;
    for (size_t index = 0; index < sizeof secret; index++)
        snprintf(guard->token + 2 * index, 3, "%02x", secret[index]);
    return true;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool is_our_host(const struct guard *guard, const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t index = 0; host && index < LENGTH(names); index++) {
        AUTO_FREE char *ours = memory_format("%s:%d", names[index], guard->port);
        if (strcmp(host, ours) == 0 || (guard->port == 80 && strcmp(host, names[index]) == 0))
            return true;
    }
    return false;
}

bool guard_check_site(const struct guard *guard, struct MHD_Connection *connection,
                      struct error *error)
{
    const char *host = header(connection, MHD_HTTP_HEADER_HOST);
    if (!is_our_host(guard, host))
        return fail_with_remedy(error, "through ssh, forward the same port number at both ends",
                                "this server answers only as 127.0.0.1:%d", guard->port);
    const char *origin = header(connection, MHD_HTTP_HEADER_ORIGIN);
    AUTO_FREE char *ours = memory_format("http://%s", host);
    if (origin && strcmp(origin, ours) != 0)
        return fail(error, "this server answers only its own page");
    return true;
}

// Takes the same time wherever the first difference lies.
static bool is_same_secret(const char *given, const char *secret)
{
    size_t length = strlen(secret);
    if (strlen(given) != length)
        return false;
    volatile unsigned difference = 0;
    for (size_t index = 0; index < length; index++)
        difference |= (unsigned char)(given[index] ^ secret[index]);
    return !difference;
}

bool guard_check_token(const struct guard *guard, struct MHD_Connection *connection,
                       struct error *error)
{
    const char *given = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    AUTO_FREE char *expected = memory_format("Bearer %s", guard->token);
    if (given && is_same_secret(given, expected))
        return true;
    return fail_with_remedy(error, "open the address that `hetscope view` printed",
                            "this browser does not hold the server's token");
}

void guard_add_headers(struct MHD_Response *response)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    for (size_t index = 0; index < LENGTH(headers); index++)
        MHD_add_response_header(response, headers[index][0], headers[index][1]);
}
