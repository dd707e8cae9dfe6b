// What the programs in tests/programs/advice cannot show on a CPU device: a GPU behind a bus, and
// the exact time at stake.
#include "support/unit.h"

#include "support/made_trace.h"

#define MS INT64_C(1000000)

static struct made_trace start_on_gpu(void)
{
    struct made_trace trace = made_trace_start();
    made_property(&trace, OBJECT_DEVICE, 1, "CL_DEVICE_HOST_UNIFIED_MEMORY", "0");
    made_property(&trace, OBJECT_DEVICE, 1, "CL_DEVICE_MAX_COMPUTE_UNITS", "80");
    made_property(&trace, OBJECT_KERNEL, 1, "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", "32");
    made_property(&trace, OBJECT_KERNEL, 1, "CL_KERNEL_WORK_GROUP_SIZE", "1024");
    return trace;
}

#define FINDINGS(rule)                                                                             \
    "SELECT severity, time_ns, count, call_id FROM findings WHERE rule = '" rule "'"

UNIT_TEST(advice_judges_work_groups_by_the_device)
{
    AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
    const int64_t sizes[][2] = {
        {1 << 20, 16}, // half of 32 lanes
        {20480, 1024}, // 20 groups for 80 units
        {1000003, 0},  // a prime, so groups of 1
        {1 << 20, 0},  {1 << 20, 64}, {1000000, 250}, {64, 1},
    };
    for (int64_t index = 0; index < (int64_t)LENGTH(sizes); index++)
        made_command(&trace, (struct made_command){KIND_KERNEL, index * 32 * MS, index * 32 * MS,
                                                   32 * MS, .global_size = sizes[index][0],
                                                   .local_size = sizes[index][1]});
    made_trace_finish(&trace, 300 * MS);
    assert_query(&trace, FINDINGS("work-group-size"),
                 "warning|31000000|1|3; warning|24000000|1|2; warning|16000000|1|1");
}

UNIT_TEST(advice_finds_transfers_far_slower_than_the_bus_has_been)
{
    AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
    const int64_t durations_ms[] = {8, 2, 3, 8};
    for (int64_t index = 0; index < 4; index++)
        made_command(&trace,
                     (struct made_command){KIND_WRITE, index * 8 * MS, index * 8 * MS + 5000,
                                           durations_ms[index] * MS, 1 << 25});
    made_command(&trace,
                 (struct made_command){KIND_READ, 40 * MS, 40 * MS + 5000, 8 * MS, 1 << 25});
    made_trace_finish(&trace, 50 * MS);
    assert_query(&trace, FINDINGS("host-memory"), "warning|12000000|2|1");
}

UNIT_TEST(advice_prices_overlap_at_the_shorter_of_the_two)
{
    AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
    for (int64_t round = 0; round < 11; round++) {
        made_command(&trace, (struct made_command){KIND_WRITE, round * 4000, (1 + round * 5) * MS,
                                                   2 * MS, 1 << 25});
        made_command(&trace, (struct made_command){KIND_KERNEL, round * 4000 + 2000,
                                                   (3 + round * 5) * MS, 3 * MS});
    }
    made_trace_finish(&trace, 60 * MS);
    assert_query(&trace, FINDINGS("overlap"), "warning|20000000|10|3");
}

// Ten rounds of 1 ms: a write blocks for the first 500 us, of which it runs 300; a kernel is
// enqueued 100 us later, and starts 100 us after that.
static void add_blocking_rounds(struct made_trace *trace, int64_t stall_ns)
{
    for (int64_t start_ns = 0; start_ns < 10 * MS; start_ns += MS) {
        made_command(trace, (struct made_command){KIND_WRITE, start_ns, start_ns + 100000, 300000,
                                                  64, 500000, .is_blocking = true});
        CAPTURE_APPEND(trace->writer, &stalls_table, {1}, {100}, {start_ns + 500000}, {stall_ns});
        made_command(trace, (struct made_command){KIND_KERNEL, start_ns + 600000, start_ns + 700000,
                                                  300000});
    }
    made_trace_finish(trace, 10 * MS);
}

UNIT_TEST(advice_leaves_our_own_time_out_of_what_is_at_stake)
{
    AUTO(made_trace_free) struct made_trace plain = start_on_gpu();
    add_blocking_rounds(&plain, 0);
    assert_query(&plain, FINDINGS("blocking-write"), "warning|3000000|10|1");
    AUTO(made_trace_free) struct made_trace stalled = start_on_gpu();
    add_blocking_rounds(&stalled, 100000);
    assert_query(&stalled, FINDINGS("blocking-write"), "warning|2000000|10|1");
}

UNIT_TEST(advice_does_not_blame_the_host_for_a_gap_that_we_made)
{
    for (int64_t is_ours = 0; is_ours <= 1; is_ours++) {
        AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
        made_command(&trace, (struct made_command){KIND_KERNEL, 0, 0, MS});
        made_command(&trace, (struct made_command){KIND_KERNEL, 9 * MS, 9 * MS, MS});
        CAPTURE_APPEND(trace.writer, &stalls_table, {1}, {100}, {MS}, {is_ours * 7 * MS});
        made_trace_finish(&trace, 10 * MS);
        assert_query(&trace, FINDINGS("device-idle"), is_ours ? "" : "warning|8000000|1|2");
    }
}

UNIT_TEST(advice_calls_nothing_a_leak_unless_the_program_was_seen_to_end_well)
{
    for (int ending = 0; ending < 4; ending++) {
        AUTO(made_trace_free) struct made_trace trace = made_trace_start();
        int64_t call_id = made_call(&trace, "clCreateSampler", 0, 10, 0);
        CAPTURE_APPEND(trace.writer, &objects_table, {1}, {OBJECT_SAMPLER}, {1}, {10}, {call_id});
        if (ending != 1)
            capture_add_fact(trace.writer, "exit_status", "0");
        if (ending == 2)
            capture_add_fact(trace.writer, "exit_signal", "Killed");
        if (ending == 3)
            capture_add_gap(trace.writer, "opencl", "records were dropped", "", 5);
        made_trace_finish(&trace, MS);
        assert_query(&trace, FINDINGS("leak"), ending ? "" : "warning|-|1|1");
    }
}

// Kernels of 1 ms run back to back, but for a hole from 10 to 90 ms.
static void add_kernels_around_a_hole(struct made_trace *trace)
{
    for (int64_t time_ns = 0; time_ns < 100 * MS; time_ns += MS)
        if (time_ns < 10 * MS || time_ns >= 90 * MS)
            made_command(trace, (struct made_command){KIND_KERNEL, time_ns, time_ns, MS});
}

#define PARTS_OVER_1_MS "SELECT part, time_ns FROM critical_path WHERE time_ns > 1000000"

UNIT_TEST(advice_blames_the_program_for_no_call_that_was_dropped)
{
    for (int has_drops = 0; has_drops < 2; has_drops++) {
        AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
        add_kernels_around_a_hole(&trace);
        CAPTURE_APPEND(trace.writer, &stalls_table, {1}, {100}, {10 * MS}, {5 * MS}, {true});
        if (has_drops)
            capture_add_gap(trace.writer, "opencl", "calls were dropped, because", "", 75);
        made_trace_finish(&trace, 100 * MS);
        assert_query(&trace, FINDINGS("device-idle"), has_drops ? "" : "warning|75000000|1|11");
        assert_query(&trace, "SELECT busy_ns, idle_ns FROM queues WHERE id = 1",
                     has_drops ? "20000000|5000000" : "20000000|80000000");
        assert_query(&trace, PARTS_OVER_1_MS,
                     has_drops ? "lost|75000000; host work|19980000; overhead|5000000"
                               : "host work|94980000; overhead|5000000");
    }
}

UNIT_TEST(advice_blames_the_program_for_nothing_that_keep_last_left_out)
{
    AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
    capture_add_fact(trace.writer, "keep_last_ns", "50000000");
    made_command(&trace, (struct made_command){KIND_KERNEL, 0, 0, MS});
    CAPTURE_APPEND(trace.writer, &pauses_table, {MS}, {true});
    CAPTURE_APPEND(trace.writer, &pauses_table, {50 * MS}, {false});
    // It waits for a kernel that was enqueued before the window.
    made_call(&trace, "clFinish", 50 * MS, 49 * MS, 0);
    made_command(&trace, (struct made_command){KIND_KERNEL, 99 * MS, 99 * MS, MS / 2});
    made_trace_finish(&trace, 99 * MS + MS / 2);
    assert_query(&trace, FINDINGS("device-idle"), "");
    assert_query(&trace, PARTS_OVER_1_MS " AND part != 'host work'",
                 "not kept|49000000; untimed commands|49000000");
}

UNIT_TEST(advice_names_no_device_times_only_where_it_was_given)
{
    for (int is_off = 0; is_off < 2; is_off++) {
        AUTO(made_trace_free) struct made_trace trace = start_on_gpu();
        if (is_off)
            capture_add_fact(trace.writer, "device_times", "off");
        made_command(&trace, (struct made_command){KIND_KERNEL, 0, .is_untimed = true});
        made_trace_finish(&trace, MS);
        assert_query(&trace, "SELECT count, remedy LIKE '%--no-device-times%' FROM gaps",
                     is_off ? "1|1" : "1|0");
    }
}
