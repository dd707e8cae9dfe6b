// Read-only SQL over every view. A statement can read the capture and nothing else.
#pragma once

#include "model/filter.h"
#include "model/model.h"
#include "table/table.h"

struct query;

// Each table holds its view's rows under the filter, which may be NULL and must outlast the query;
// `whole.NAME` holds them all. `time_limit_ns` covers opening and running; 0 is no limit.
bool query_open(struct model *model, const struct filter *filter, const char *sql,
                int64_t time_limit_ns, struct query **out, struct error *error);
void query_close(struct query *query);
DEFINE_CLEANUP(struct query, query_close)

// They last as long as the query.
const struct column *query_columns(const struct query *query, size_t *count);

// Fills a table that has those columns, once, and notes what the tables that it read are missing.
bool query_run(struct query *query, struct table *table, struct error *error);
