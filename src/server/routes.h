// What the page may ask. A route fills the request's reply, and has a line in routes.c.
#pragma once

#include "server/request.h"

struct route {
    const char *path;
    bool (*answer)(struct request *request, struct error *error);
    enum desk desk; // where it reads the capture; DESK_NONE for a route that reads none
    bool is_action; // it takes POST
};

// NULL where there is none.
const struct route *route_find(const char *path);
bool route_answer(const struct route *route, struct request *request, struct error *error);
