// Each round has a stack of its own, two samples, a wait and a marker.
#include "crowd.h"

#include "capture/cpu_tables.h"
#include "capture/marker_tables.h"

#include <elf.h>

#define LINES_IN_FILE 100
#define LOAD_FROM_L1 0x142 // as a perf_mem_data_src

static void add_code(struct crowd *crowd)
{
    static const char code[] = "\x55\x48\x89\xe5\x01\xf7\x89\xf8\x5d\xc3";
    int64_t module_count = one_in(crowd, 1000);
    int64_t file_count = one_in(crowd, 200);
    for (int64_t id = 1; id <= module_count; id++)
        ADD_ROW(crowd, modules, {id}, TEXT(numbered("/lib/module", id)), TEXT(""), {EM_X86_64});
    AUTO(buffer_free) struct buffer source = {0};
    for (int64_t line = 1; line <= LESSER(LINES_IN_FILE, crowd->function_count); line++)
        buffer_format(&source, "int line_%ld(int a, int b) { return a + b; }\n", line);
    for (int64_t id = 1; id <= file_count; id++) {
        ADD_ROW(crowd, source_files, {id}, TEXT(numbered("/src/file", id)));
        ADD_ROW(crowd, source_texts, {id}, TEXT(buffer_text(&source)));
    }
    for (int64_t id = 1; id <= crowd->function_count; id++) {
        int64_t file = id % file_count + 1;
        int64_t line = id / file_count % LINES_IN_FILE + 1;
        ADD_ROW(crowd, code_functions, {id}, {id % module_count + 1},
                TEXT(numbered("function", id)), {file});
        ADD_ROW(crowd, frames, {id}, {id % module_count + 1}, {id * 16 + 4});
        ADD_ROW(crowd, frame_symbols, {id}, {id}, {file}, {line});
        ADD_ROW(crowd, code, {id}, {id * 16}, TEXT(code));
        ADD_ROW(crowd, code_lines, {id}, {id * 16}, {file}, {line});
    }
}

static void add_threads(struct crowd *crowd)
{
    for (int64_t tid = CROWD_PID; tid < CROWD_PID + crowd->thread_count; tid++) {
        capture_add_thread_name(crowd->writer, 0, CROWD_PID, (int)tid, numbered("thread", tid));
        ADD_ROW(crowd, tasks, {0}, {CROWD_PID}, {tid}, {TASK_STARTED});
    }
}

static void add_sample(struct crowd *crowd, int64_t time_ns, int64_t pid, int64_t tid,
                       int64_t event, int64_t round)
{
    bool is_precise = event == 2;
    ADD_ROW(crowd, samples, {time_ns}, {pid}, {tid}, {round % 64}, {event}, {20000},
            {scatter(round, crowd->round_count)},
            {is_precise ? scatter(round, crowd->round_count) * 24 : NULL_INTEGER},
            {is_precise ? 5 + round % 50 : NULL_INTEGER},
            {is_precise ? LOAD_FROM_L1 : NULL_INTEGER}, {is_precise ? TRAIT_LOAD : NULL_INTEGER});
}

// As the compilers of a build.
static void add_short_process(struct crowd *crowd, int64_t round)
{
    int64_t pid = CROWD_PID + crowd->thread_count + round;
    int64_t start_ns = round * ROUND_NS;
    ADD_ROW(crowd, tasks, {start_ns}, {pid}, {pid}, {TASK_STARTED}, {CROWD_PID});
    capture_add_thread_name(crowd->writer, start_ns, (int)pid, (int)pid, "child");
    add_sample(crowd, start_ns + 1000, pid, pid, 1, round);
    ADD_ROW(crowd, tasks, {start_ns + 2000}, {pid}, {pid}, {TASK_EXITED});
}

void crowd_add_profile(struct crowd *crowd)
{
    ADD_ROW(crowd, cpu_events, {1}, TEXT("cpu-clock"), TEXT("ns"), {20000}, {true});
    ADD_ROW(crowd, cpu_events, {2}, TEXT("mem-loads"), TEXT("events"), {20000}, {true});
    ADD_ROW(crowd, cpu_totals, {1}, {crowd->round_count * 20000}, {1}, {1});
    add_code(crowd);
    add_threads(crowd);
    for (int64_t round = 1; round <= crowd->round_count; round++) {
        int64_t start_ns = round * ROUND_NS;
        int64_t tid = thread_of(crowd, round);
        ADD_ROW(crowd, stack_nodes, {round}, {scatter(round * round, round) - 1},
                {scatter(round, crowd->function_count)}, {STACK_COMPLETE});
        ADD_ROW(crowd, switches, {start_ns}, {CROWD_PID}, {tid}, {0}, {THREAD_RUNNING});
        add_sample(crowd, start_ns + 2100, CROWD_PID, tid, 1, round);
        add_sample(crowd, start_ns + 4100, CROWD_PID, tid, 2, round);
        ADD_ROW(crowd, switches, {start_ns + 90000}, {CROWD_PID}, {tid}, {0}, {THREAD_BLOCKED});
        ADD_ROW(crowd, waits, {start_ns + 95000}, {CROWD_PID}, {tid}, {round});
        ADD_ROW(crowd, markers, {CROWD_PID}, {tid}, {start_ns}, {80000}, {0},
                TEXT(numbered("marker", round % one_in(crowd, 20))));
        if (round % 100 == 1)
            add_short_process(crowd, round);
    }
}
