// Every expected number here is worked out by hand from the rows above it.
#include "support/unit.h"

#include "support/made_trace.h"

#include "model/critical_path.h"

#define TRACE AUTO(made_trace_free) struct made_trace trace = made_trace_start()

static void add_kernel(struct made_trace *trace, int64_t call_ns, int64_t start_ns,
                       int64_t duration_ns)
{
    made_command(trace, (struct made_command){KIND_KERNEL, call_ns, start_ns, duration_ns});
}

static void add_build(struct made_trace *trace, int64_t program, int64_t start_ns,
                      int64_t duration_ns, const char *options)
{
    int64_t call_id = made_call(trace, "clBuildProgram", start_ns, duration_ns, 0);
    CAPTURE_APPEND(trace->writer, &builds_table, {trace->process}, {program}, {1}, {call_id},
                   {STORED_TEXT("build")}, {start_ns}, {duration_ns}, {0}, {STORED_TEXT(options)});
}

UNIT_TEST(views_api_sums_calls_and_sets_the_unfinished_apart)
{
    TRACE;
    made_call(&trace, "clFlush", 0, 10, 0);
    made_call(&trace, "clFlush", 100, 50, -36);
    made_call(&trace, "clFlush", 200, NULL_INTEGER, NULL_INTEGER);
    made_call(&trace, "clSVMFree", 300, 140, NULL_INTEGER);
    made_call(&trace, "clFinish", 500, NULL_INTEGER, NULL_INTEGER);
    made_trace_finish(&trace, 1000);
    assert_query(&trace,
                 "SELECT name, calls, errors, total_ns, share_percent, mean_ns, min_ns, max_ns, "
                 "unfinished FROM api",
                 "clSVMFree|1|0|140|70|140|140|140|0; clFlush|3|1|60|30|30|10|50|1; "
                 "clFinish|1|0|-|-|-|-|-|1");
    assert_query(&trace,
                 "SELECT pid, start_ns, end_ns, status, status_name FROM calls WHERE id IN (2, 3)",
                 "100|100|150|-36|CL_INVALID_COMMAND_QUEUE; 100|200|-|-|-");
}

UNIT_TEST(views_kernels_give_median_and_p99_by_shape)
{
    TRACE;
    for (int64_t index = 0; index < 200; index++)
        add_kernel(&trace, index * 10000, index * 10000 + 5, (index * 77 % 200 + 1) * 10);
    made_command(&trace, (struct made_command){KIND_KERNEL, 3000000, 3000000, 9, .local_size = 64});
    made_command(&trace,
                 (struct made_command){KIND_KERNEL, 3100000, .local_size = 64, .is_untimed = true});
    made_trace_finish(&trace, 4000000);
    assert_query(
        &trace,
        "SELECT name, global_size, local_size, dispatches, timed, total_ns, mean_ns, median_ns, "
        "p99_ns, min_ns, max_ns FROM kernels",
        "scale|1024|-|200|200|201000|1005|1005|1980|10|2000; scale|1024|64|2|1|9|9|9|9|9|9");
    assert_query(&trace, "SELECT count(*), min(duration_ns), max(duration_ns) FROM top",
                 "10|1910|2000");
    assert_query(&trace, "SELECT source, start_ns, end_ns FROM commands WHERE id = 202",
                 "unavailable|-|-");
    assert_query(&trace, "SELECT subject, count FROM gaps", "opencl|1");
}

UNIT_TEST(views_kernels_of_one_name_differ_by_options_source_and_device)
{
    TRACE;
    const char *const options[] = {"-DA", "-DA", "-DB", "-DA"};
    const char *const sources[] = {"one", "one", "one", "two"};
    for (int64_t index = 0; index < 4; index++) {
        made_object(&trace, OBJECT_PROGRAM, index + 2, 1, 0, 0, "source");
        made_property(&trace, OBJECT_PROGRAM, index + 2, "source", sources[index]);
        add_build(&trace, index + 2, 0, 0, options[index]);
        made_object(&trace, OBJECT_KERNEL, index + 2, index + 2, 0, 0, "scale");
        made_command(&trace, (struct made_command){KIND_KERNEL, index * 1000, index * 1000,
                                                   100 - index, .kernel = index + 2});
    }
    made_object(&trace, OBJECT_DEVICE, 2, 0, 0, 0, "the device");
    made_object(&trace, OBJECT_QUEUE, 3, 1, 2, 0, "");
    made_command(&trace,
                 (struct made_command){KIND_KERNEL, 9000, 9000, 1, .kernel = 2, .queue = 3});
    made_trace_finish(&trace, 10000);
    assert_query(&trace, "SELECT variant, options, total_ns FROM kernels",
                 "1|-DA|199; 2|-DB|98; 3|-DA|97; 4|-DA|1");
}

UNIT_TEST(views_transfers_queues_and_memory)
{
    TRACE;
    made_command(&trace, (struct made_command){KIND_WRITE, 0, 1000, 1000, 4000});
    made_command(&trace, (struct made_command){KIND_WRITE, 1000, 1500, 1000, 2000});
    made_command(&trace, (struct made_command){KIND_WRITE, 2000, .bytes = 300, .is_untimed = true});
    made_command(&trace, (struct made_command){KIND_READ, 3000, 4500, 500, 250});
    CAPTURE_APPEND(trace.writer, &releases_table, {1}, {OBJECT_MEMORY}, {1}, {6000});
    CAPTURE_APPEND(trace.writer, &objects_table, {1}, {OBJECT_MEMORY}, {3}, {7000}, {0}, {1}, {0},
                   {2048}, {0}, {STORED_TEXT("Image")});
    made_object(&trace, OBJECT_MEMORY, 4, 1, 1, 512, "Buffer");
    made_trace_finish(&trace, 10000);
    assert_query(
        &trace,
        "SELECT kind, transfers, bytes, total_ns, bandwidth_bytes_per_second FROM transfers",
        "write|3|6300|2000|3000000000; read|1|250|500|500000000");
    assert_query(&trace,
                 "SELECT id, commands, busy_ns, idle_ns, busy_percent, mean_wait_ns, max_wait_ns "
                 "FROM queues",
                 "1|4|2000|2000|50|1000|1500; 2|0|0|-|-|-|-");
    assert_query(
        &trace, "SELECT object, released_ns, written_bytes, read_bytes, part_of FROM memory",
        "Buffer#1|6000|6300|250|-; Image#3|-|0|0|-; Buffer#2|-|0|0|-; Buffer#4|-|0|0|Buffer#1");
    assert_query(&trace,
                 "SELECT queues, buffers, peak_bytes, transfer_ns, moved_bytes FROM contexts",
                 "2|4|5120|2500|6550");
}

UNIT_TEST(views_keep_processes_apart_and_order_commands_by_call)
{
    TRACE;
    made_command(&trace, (struct made_command){KIND_KERNEL, 2000, 2500, 10, .event = 1});
    made_command(&trace, (struct made_command){KIND_KERNEL, 4000, 4500, 10, .awaited_event = 1});
    made_process(&trace, 2);
    trace.command_count = 0;
    trace.device_ahead_ns = 12345;
    made_command(&trace, (struct made_command){KIND_KERNEL, 1000, 1100, 20, .event = 1});
    made_command(&trace, (struct made_command){KIND_KERNEL, 3000, 3100, 20, .awaited_event = 1});
    made_command(
        &trace, (struct made_command){KIND_KERNEL, 5000, 5100, 20, .awaited_event = 9, .queue = 7});
    made_trace_finish(&trace, 10000);
    assert_query(&trace,
                 "SELECT c.id, calls.pid, queue_id, queued_ns, c.start_ns, c.end_ns FROM commands "
                 "c JOIN calls ON calls.id = call_id ORDER BY 1",
                 "1|200|3|1000|1100|1120; 2|100|1|2000|2500|2510; 3|200|3|3000|3100|3120; "
                 "4|100|1|4000|4500|4510; 5|200|5|5000|5100|5120");
    assert_query(&trace, "SELECT * FROM wait_lists", "3|1|1; 4|1|2; 5|9|-");
}

UNIT_TEST(views_commands_say_how_good_a_drivers_odd_stamps_are)
{
    TRACE;
    const int64_t ahead = 1000000;
    // QUEUED, then each stamp less the one before.
    const int64_t stamps[][4] = {
        {ahead + 10000, 0, 50, 7},  {0, 0, ahead + 20050, 7},      {0, 0, 0, 0},
        {ahead + 40000, 0, 50, -7}, {ahead + 50000, 900, -850, 7}, {ahead + 60000, 0, -10, 7},
    };
    for (int64_t index = 0; index < (int64_t)LENGTH(stamps); index++) {
        made_command(&trace,
                     (struct made_command){KIND_KERNEL, (index + 1) * 10000, .is_untimed = true});
        const int64_t *row = stamps[index];
        CAPTURE_APPEND(trace.writer, &timings_table, {1}, {index + 1}, {0}, {0}, {row[0]}, {row[1]},
                       {row[2]}, {row[3]});
    }
    made_command(&trace, (struct made_command){KIND_KERNEL, 70000, .is_untimed = true});
    CAPTURE_APPEND(trace.writer, &timings_table, {1}, {7}, {TIMING_FAILED}, {-5});
    made_trace_finish(&trace, 100000);
    // The sixth started 10 ns before its call by the others' offset, which moves all by that much.
    assert_query(&trace,
                 "SELECT queued_ns, submit_ns, start_ns, duration_ns, source, status FROM commands",
                 "10010|10010|10060|7|measured|-; -|-|20060|7|measured|-; -|-|-|-|unavailable|-; "
                 "-|-|-|-|unavailable|-; 50010|50060|50060|7|measured|-; "
                 "60000|60000|60000|7|measured|-; -|-|-|-|unavailable|-5");
}

UNIT_TEST(views_commands_have_no_times_where_the_stamps_count_from_zero_to_three)
{
    TRACE;
    made_command(&trace, (struct made_command){KIND_KERNEL, 1000, .is_untimed = true});
    CAPTURE_APPEND(trace.writer, &timings_table, {1}, {1}, {0}, {0}, {0}, {1}, {1}, {1});
    made_trace_finish(&trace, 10000);
    assert_query(&trace, "SELECT duration_ns, source FROM commands", "-|unavailable");
}

UNIT_TEST(views_commands_are_estimated_where_queued_is_never_stamped)
{
    TRACE;
    made_command(&trace, (struct made_command){KIND_KERNEL, 1000, .is_untimed = true});
    CAPTURE_APPEND(trace.writer, &timings_table, {1}, {1}, {0}, {0}, {0}, {0}, {777777}, {42});
    made_trace_finish(&trace, 10000);
    assert_query(&trace, "SELECT start_ns, duration_ns, source FROM commands", "1000|42|estimated");
}

#define MS 1000000

UNIT_TEST(views_critical_path_adds_up_and_leaves_hidden_work_to_the_host)
{
    TRACE;
    add_build(&trace, 1, 10 * MS, 20 * MS, "");
    // Hidden: it is over before the host asks.
    add_kernel(&trace, 40 * MS, 41 * MS, 5 * MS);
    // Awaited, though the host works beside its first 9 ms.
    add_kernel(&trace, 50 * MS, 51 * MS, 19 * MS);
    made_call(&trace, "clFinish", 60 * MS, 11 * MS, 0);
    made_command(&trace, (struct made_command){KIND_READ, 80 * MS, 82 * MS, 3 * MS, 100, 6 * MS,
                                               .is_blocking = true});
    CAPTURE_APPEND(trace.writer, &stalls_table, {1}, {100}, {87 * MS}, {2 * MS});
    CAPTURE_APPEND(trace.writer, &pauses_table, {95 * MS}, {true});
    made_trace_finish(&trace, 100 * MS);
    assert_query(&trace, "SELECT part, time_ns FROM critical_path",
                 "host work|46998000; build|20000000; kernel|19000000; paused|5000000; "
                 "launch delay|4000000; transfer|3000000; overhead|2000000; other calls|2000");
    struct critical_path part = critical_path_find(trace.model, &(struct filter){25 * MS, 65 * MS});
    assert_int_equal(part.wall_ns, 40 * MS);
    assert_int_equal(part.part_ns[PATH_BUILD], 5 * MS);
    assert_int_equal(part.part_ns[PATH_KERNEL], 14 * MS);
    assert_int_equal(part.part_ns[PATH_HOST], 21 * MS - 2000);
}

UNIT_TEST(views_critical_path_blames_neither_launching_nor_the_program_unfairly)
{
    TRACE;
    made_command(&trace, (struct made_command){KIND_KERNEL, 0, .is_untimed = true});
    // The two calls are 50 ns apart, and only the first is no wait.
    made_call(&trace, "clFinish", 1050, 8000, 0);
    made_trace_finish(&trace, 10000);
    assert_query(
        &trace, "SELECT part, time_ns, source FROM critical_path WHERE time_ns IS NOT 0",
        "untimed commands|8000|measured; other calls|1000|measured; host work|950|estimated; "
        "overhead|50|estimated; kernel|-|unavailable; transfer|-|unavailable; launch "
        "delay|-|unavailable");
}
