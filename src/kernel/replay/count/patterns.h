// What one access by a wave costs global and local memory.
#pragma once

#include "replay/replay.h"

#include <stdbool.h>

#define WAVE_LIMIT 64

// Where the lanes' addresses lie, from the first lane's. An instruction mostly repeats its pattern
// at another address, so the work of sorting it is kept. All zeros is an empty one.
struct pattern {
    unsigned lane_count;
    unsigned run_count;
    uint64_t distinct_bytes;
    int64_t conflict_phase; // the first address modulo a bank's width, or -1
    uint64_t conflicts;
    int64_t offsets[WAVE_LIMIT];
    struct {
        int64_t start;
        int64_t end;
    } runs[WAVE_LIMIT];
};

void pattern_set(struct pattern *pattern, const int64_t *offsets, unsigned lane_count,
                 uint32_t size_bytes);

uint64_t pattern_sector_bytes(const struct pattern *pattern, int64_t address,
                              const struct replay_machine *machine);
uint64_t pattern_conflicts(struct pattern *pattern, int64_t address,
                           const struct replay_machine *machine);
