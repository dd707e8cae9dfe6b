#include "kernel/replay/count/patterns.h"

void pattern_set(struct pattern *pattern, const int64_t *offsets, unsigned lane_count,
                 uint32_t size_bytes)
{
    size_t size = lane_count * sizeof *offsets;
    if (pattern->lane_count == lane_count && memcmp(pattern->offsets, offsets, size) == 0)
        return;
    memcpy(pattern->offsets, offsets, size);
    pattern->lane_count = lane_count;
    pattern->conflict_phase = -1;

    // By insertion, since they are mostly in order already.
    int64_t sorted[WAVE_LIMIT];
    for (unsigned lane = 0; lane < lane_count; lane++) {
        unsigned slot = lane;
        for (; slot && sorted[slot - 1] > offsets[lane]; slot--)
            sorted[slot] = sorted[slot - 1];
        sorted[slot] = offsets[lane];
    }
    unsigned count = 0;
    int64_t end = INT64_MIN;
    pattern->distinct_bytes = 0;
    for (unsigned lane = 0; lane < lane_count; lane++) {
        if (sorted[lane] > end)
            end = pattern->runs[count++].start = sorted[lane];
        pattern->distinct_bytes += (uint64_t)(sorted[lane] + size_bytes - end);
        end = pattern->runs[count - 1].end = sorted[lane] + size_bytes;
    }
    pattern->run_count = count;
}

uint64_t pattern_sector_bytes(const struct pattern *pattern, int64_t address,
                              const struct replay_machine *machine)
{
    int64_t mask = -machine->sector_bytes;
    int64_t covered = INT64_MIN;
    int64_t bytes = 0;
    for (unsigned index = 0; index < pattern->run_count; index++) {
        int64_t start = GREATER((address + pattern->runs[index].start) & mask, covered);
        covered = (address + pattern->runs[index].end + ~mask) & mask;
        bytes += covered - start;
    }
    return (uint64_t)bytes;
}

uint64_t pattern_conflicts(struct pattern *pattern, int64_t address,
                           const struct replay_machine *machine)
{
    // Moving every address by whole words only renames the banks.
    int64_t phase = address & (machine->bank_bytes - 1);
    if (pattern->conflict_phase == phase)
        return pattern->conflicts;
    int shift = __builtin_ctzll((uint64_t)machine->bank_bytes);
    uint32_t depths[WAVE_LIMIT] = {0};
    uint32_t passes = 0;
    int64_t words = 0;
    int64_t word = INT64_MIN;
    for (unsigned index = 0; index < pattern->run_count; index++) {
        word = GREATER((phase + pattern->runs[index].start) >> shift, word);
        for (; word <= (phase + pattern->runs[index].end - 1) >> shift; word++, words++)
            passes = GREATER(passes, ++depths[word & (machine->bank_count - 1)]);
    }
    pattern->conflict_phase = phase;
    pattern->conflicts =
        passes - (uint64_t)((words + machine->bank_count - 1) / machine->bank_count);
    return pattern->conflicts;
}
