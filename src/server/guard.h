// Who may ask. Other users of this machine reach loopback too, and so does any site that the
// browser has open, so being local proves nothing.
#pragma once

#include "base/error.h"

#include <microhttpd.h>

#define GUARD_TOKEN_BYTES 16

struct guard {
    int port;
    char token[2 * GUARD_TOKEN_BYTES + 1];
};

bool guard_make(int port, struct guard *guard, struct error *error);

// Host must name this server, which defeats DNS rebinding, and Origin, if any, must be that host.
bool guard_check_site(const struct guard *guard, struct MHD_Connection *connection,
                      struct error *error);

// The token comes in a header. A cookie would go to every other port of this machine as well.
bool guard_check_token(const struct guard *guard, struct MHD_Connection *connection,
                       struct error *error);

// Keeps a response from being framed, cached, sniffed or embedded, and the page from loading or
// sending anything elsewhere.
void guard_add_headers(struct MHD_Response *response);
