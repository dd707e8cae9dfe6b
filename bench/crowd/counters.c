// Sensors, hardware counters, and replays of one dispatch in twenty.
#include "crowd.h"

#include "capture/replay_tables.h"
#include "capture/sensor_tables.h"
#include "capture/snapshot_tables.h"
#include "inspection/ceilings.h"
#include "inspection/metrics.h"
#include "sensors/counters.h"

#define SAMPLE_NS 20000

// Both the sensors and the length of the run grow, so each is read a fixed number of times. Two
// components have energy and power; the rest are cores.
static void add_sensors(struct crowd *crowd)
{
    static const char *const kinds[][2] = {{"energy", UNIT_JOULES},
                                           {"power", UNIT_WATTS},
                                           {"clock", UNIT_MEGAHERTZ},
                                           {"throttle", UNIT_THROTTLED}};
    int64_t reading_count = LESSER(crowd->round_count, 1000);
    for (int64_t id = 0; id < 4 * one_in(crowd, 2000); id++) {
        if (id >= 8 && id % 4 < 2)
            continue;
        ADD_ROW(crowd, sensors, {id + 1}, TEXT(id < 4 ? "gpu0" : numbered("cpu", id / 4)),
                TEXT(kinds[id % 4][0]), TEXT(kinds[id % 4][1]), TEXT("hwmon"),
                TEXT(id < 4 ? "gpu" : "cpu"));
        for (int64_t step = 0; step <= reading_count; step++) {
            int64_t values[] = {step, 50 + step % 7, 1000 + step % 5 * 100, step / 3 % 2};
            ADD_ROW(crowd, readings, {crowd->round_count * ROUND_NS / reading_count * step},
                    {id + 1}, {.real = (double)values[id % 4]});
        }
    }
    ADD_ROW(crowd, sensor_faults, {2}, TEXT("it stalled"), TEXT("try again"));
}

static void add_hardware_counters(struct crowd *crowd)
{
    static const char *const names[] = {
        COUNTER_ELAPSED_CYCLES, COUNTER_BUSY_CYCLES, COUNTER_SM_CYCLES, COUNTER_WARP_CYCLES,
        COUNTER_INSTRUCTIONS,   COUNTER_DRAM_READ,   COUNTER_DRAM_WRITE};
    ADD_ROW(crowd, counter_devices, {1}, TEXT("gfx1100"), TEXT(""), {SAMPLE_NS}, {48}, {64},
            {1000000000000});
    for (int64_t slot = 0; slot < (int64_t)LENGTH(names); slot++)
        ADD_ROW(crowd, counter_slots, {1}, {0}, {slot}, TEXT(names[slot]), TEXT(names[slot]),
                TEXT("events"), {true});
    for (int64_t time_ns = 0; time_ns < (crowd->round_count + 1) * ROUND_NS; time_ns += SAMPLE_NS) {
        int64_t phase = time_ns % ROUND_NS / SAMPLE_NS;
        union stored_value busy = {.real = phase == 1 || phase == 2 ? SAMPLE_NS : 0};
        ADD_ROW(crowd, counter_samples, {1}, {0}, {time_ns}, {SAMPLE_NS}, {time_ns},
                {.real = SAMPLE_NS}, busy, busy, busy, busy, busy, busy);
    }
}

static void add_replay(struct crowd *crowd, int64_t id, int64_t round, int64_t file)
{
    const char *kernel = numbered("kernel", scatter(round, crowd->kernel_count));
    bool is_check = id % 4 == 0;
    ADD_ROW(crowd, snapshots, {1}, {2 * round}, TEXT(kernel), {id}, {false}, {4096}, {true});
    ADD_ROW(crowd, replays, {id}, {1}, {2 * round}, TEXT(kernel), {id},
            {is_check}, [STORED_REPLAY_WAVE_SIZE] = {32}, {64}, {32}, {1024}, {32}, {16}, {16},
            TEXT(""), {4096}, TEXT("exact"));
    if (is_check)
        ADD_ROW(crowd, kernel_faults, {id}, TEXT("data-race"), TEXT("two writes"), TEXT("a"), {1},
                {file}, {1}, TEXT("0"), {file}, {2}, TEXT("1"));
    for (int64_t counter = 0; !is_check && counter < REPLAY_COUNTER_COUNT; counter++)
        ADD_ROW(crowd, line_counts, {id}, {file}, {counter % 3 + 1},
                TEXT(metric_kinds[counter].name), {1000 + counter});
}

void crowd_add_counters(struct crowd *crowd)
{
    add_sensors(crowd);
    add_hardware_counters(crowd);
    for (int64_t ceiling = 0; ceiling < CEILING_COUNT; ceiling++)
        ADD_ROW(crowd, ceilings, TEXT("gfx1100"), {48}, TEXT(ceiling_names[ceiling]),
                {.real = 1e9});
    int64_t file_count = one_in(crowd, 2000);
    for (int64_t id = 1; id <= file_count; id++)
        ADD_ROW(crowd, replay_files, {id}, TEXT(numbered("program", id)), TEXT("a\nb\nc\n"));
    for (int64_t id = 1; id < one_in(crowd, 20) + 3; id++) {
        int64_t round = (id - 1) * 20 % crowd->round_count + 1;
        add_replay(crowd, id, round, scatter(round, crowd->kernel_count) % file_count + 1);
    }
}
