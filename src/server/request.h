// One question from the page, past the guards, and its answer.
#pragma once

#include "model/filter.h"
#include "server/debug_seat.h"
#include "server/page_job.h"
#include "server/reply.h"
#include "server/server.h"
#include "server/shelf.h"
#include "server/workbench.h"

#define PICTURE_WIDTH_LIMIT 16384

struct request {
    struct MHD_Connection *connection;
    const struct server_settings *settings;
    struct shelf *shelf;
    struct workbench *workbench;
    struct page_job *job;
    struct debug_seat *debug_seat;
    const char *body;
    struct filter before_filter; // set by request_before
    struct reply reply;

    // Set for a route that reads a capture.
    struct model *model;
    struct filter filter;
};

// A parameter, or NULL where it is absent or empty.
const char *request_text(const struct request *request, const char *name);

// A whole number from 0 to `limit`. Where the parameter is absent, `value` stays as it is.
bool request_count(const struct request *request, const char *name, int64_t limit, int64_t *value,
                   struct error *error);

// Whole numbers between commas.
bool request_ids(const struct request *request, const char *name, struct id_list *ids,
                 struct error *error);

// The capture whose number is in this parameter. The caller holds the desk's lock.
bool request_model(const struct request *request, const char *name, enum desk desk,
                   struct model **out, struct error *error);

// The open project, as its file is now. Free it either way.
bool request_project(const struct request *request, struct project *project, struct error *error);

// This executable. The caller frees the path.
bool request_own_path(char **path, struct error *error);

// Fails where nothing is being debugged. The caller releases the session.
bool request_debug_session(const struct request *request, struct seated_session **out,
                           struct error *error);

// Reads the parameters that every route takes: the filter, and how to cut the table.
bool request_parse(struct request *request, struct error *error);
void request_free(struct request *request);

// The capture to compare with, and its `before_filter`: the same range unless `before_from` and
// `before_to` give another, and the counterparts of the chosen threads.
bool request_before(struct request *request, struct model **out, struct error *error);
