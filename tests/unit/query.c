#include "support/unit.h"

#include "support/made_trace.h"

#include "query/query.h"

static struct made_trace make_kernels(int64_t count)
{
    struct made_trace trace = made_trace_start();
    for (int64_t index = 0; index < count; index++) {
        made_call(&trace, "clFlush", index * 2000, index % 7, 0);
        made_command(&trace,
                     (struct made_command){KIND_KERNEL, index * 2000 + 10, index * 2000 + 20, 5});
    }
    made_trace_finish(&trace, count * 2000);
    return trace;
}

// Were they quadratic, each of these would take minutes.
UNIT_TEST(query_joins_large_tables_across_chunks)
{
    AUTO(made_trace_free) struct made_trace trace = make_kernels(50000);
    assert_query(&trace,
                 "SELECT count(*), sum(c.start_ns - calls.start_ns) FROM commands c LEFT JOIN "
                 "calls ON calls.id = c.call_id",
                 "50000|500000");
    assert_query(&trace,
                 "SELECT count(c.id) FROM calls LEFT JOIN commands c ON c.call_id = calls.id",
                 "50000");
    assert_query(&trace,
                 "SELECT count(*) FROM calls a JOIN calls b ON b.start_ns = a.start_ns + 10 WHERE "
                 "b.pid = 100",
                 "50000");
    assert_query(&trace,
                 "SELECT count(*) FROM commands c WHERE EXISTS (SELECT 1 FROM calls WHERE id = "
                 "c.call_id - 1 AND duration_ns = 0)",
                 "7143");
}

// A unary plus hides a column from our look-up, which leaves the comparing to SQLite alone.
UNIT_TEST(query_look_ups_find_what_sqlite_finds)
{
    AUTO(made_trace_free) struct made_trace trace = make_kernels(20);
    static const char *const columns[] = {"id", "name", "duration_ns", "stack_id"};
    static const char *const values[] = {"(3), (3.0), (3.5), (NULL), (0), (-1), (1e300)",
                                         "('clFlush'), ('CLFLUSH'), (''), (x'00')"};
    for (size_t column = 0; column < LENGTH(columns); column++) {
        for (size_t list = 0; list < LENGTH(values); list++) {
            const char *format = "SELECT column1, count(id) FROM (VALUES %s) LEFT JOIN calls ON "
                                 "%s%s = column1 GROUP BY 1";
            AUTO_FREE char *looked_up = memory_format(format, values[list], "", columns[column]);
            AUTO_FREE char *scanned = memory_format(format, values[list], "+", columns[column]);
            AUTO_FREE char *expected = memory_copy_text(made_query(&trace, scanned));
            assert_null(strstr(expected, "error"));
            assert_query(&trace, looked_up, expected);
        }
    }
    assert_query(&trace, "SELECT count(*) FROM calls WHERE id = '3'", "1");
    assert_query(&trace, "SELECT count(*) FROM calls WHERE name = 'CLFLUSH' COLLATE NOCASE", "20");
    assert_query(&trace, "SELECT count(*) FROM commands WHERE global_size = 1024", "20");
}

UNIT_TEST(query_stops_at_its_time_limit)
{
    AUTO(made_trace_free) struct made_trace trace = make_kernels(1);
    struct query *query;
    struct error error;
    assert_false(query_open(
        trace.model, NULL,
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n",
        1000000, &query, &error));
    assert_non_null(strstr(error.message, "limit of 1.00 ms"));
}
