#include "kernel/analyze/trace_memory.h"

#include "base/memory.h"

#include <math.h>

#define SECTOR_SHIFT 5
#define GRANULE_BYTES 64 // what main memory moves at least
#define LINE_SHIFT 7
#define BANK_COUNT 32
#define SECTOR_LIMIT (1 << 21) // remembered for one group

// Fitted on the H100, like the constants in analysis/estimate.c.
#define NEAR_CYCLES 33
#define FAR_CYCLES 320
#define PART_WRITE_WEIGHT 3.5 // a sector that is written only in part costs this many whole ones

struct trace_memory trace_memory_make(const struct trace_code *code)
{
    return (struct trace_memory){
        code, memory_allocate(code->accesses.count + 1, sizeof(struct access_samples))};
}

void trace_memory_free(struct trace_memory *memory)
{
    free(memory->samples);
    map_free(&memory->group_sectors);
    map_free(&memory->atomic_lines);
    map_free(&memory->regions_by_key);
    array_free(&memory->regions);
}

static void note_new_sector(struct trace_memory *memory, uint64_t key, int64_t address, bool writes)
{
    struct region_use *region = MAP_ITEM(&memory->regions_by_key, &memory->regions,
                                         (uint64_t)address >> REGION_SHIFT << 1 | writes,
                                         (struct region_use){address, address});
    region->lowest = LESSER(region->lowest, address);
    region->highest = GREATER(region->highest, address);
    region->granules += !map_find(&memory->group_sectors, key ^ 2);
    memory->new_sectors += !writes;
    if (memory->group_sectors.count < SECTOR_LIMIT)
        map_insert(&memory->group_sectors, key);
}

uint64_t trace_memory_touch(struct trace_memory *memory, int lane, int access, int64_t address)
{
    struct access_samples *samples = &memory->samples[access];
    uint32_t run = samples->runs[lane]++;
    if (run < SAMPLED_RUNS)
        samples->addresses[run][lane] = address;
    if (address >> SPACE_SHIFT != SPACE_GLOBAL)
        return NEAR_CYCLES * CHAIN_CYCLE;
    int code = memory->code->accesses.items[access].code;
    if (code == LLVMAtomicRMW && memory->atomic_lines.count < SECTOR_LIMIT)
        map_insert(&memory->atomic_lines, address >> LINE_SHIFT);
    uint64_t key = (uint64_t)address >> SECTOR_SHIFT << 1 | (code != LLVMLoad);
    bool is_new = !map_find(&memory->group_sectors, key);
    if (is_new)
        note_new_sector(memory, key, address, code != LLVMLoad);
    return is_new || code == LLVMAtomicRMW ? FAR_CYCLES * CHAIN_CYCLE + CHAIN_MISS
                                           : NEAR_CYCLES * CHAIN_CYCLE;
}

// Leaves the distinct values of `address >> shift` in `out`.
static int keep_distinct(const int64_t *addresses, int count, int shift, int64_t *out)
{
    int distinct = 0;
    for (int index = 0; index < count; index++) {
        int known = 0;
        while (known < distinct && out[known] != addresses[index] >> shift)
            known++;
        out[known] = addresses[index] >> shift;
        distinct += known == distinct;
    }
    return distinct;
}

// Lanes that read one word share it; atomic operations on it take turns.
static int bank_cycles(const int64_t *addresses, int count, const struct memory_access *access)
{
    int64_t words[LANE_LIMIT];
    int loads[BANK_COUNT] = {0};
    int most = 0;
    int word_count = keep_distinct(addresses, count, 2, words);
    bool is_atomic = access->code == LLVMAtomicRMW;
    for (int index = 0; index < (is_atomic ? count : word_count); index++) {
        int64_t word = is_atomic ? addresses[index] >> 2 : words[index];
        for (int64_t part = 0; part < LESSER((access->size_bytes + 3) / 4, BANK_COUNT); part++)
            most = GREATER(most, ++loads[(uint64_t)(word + part) % BANK_COUNT]);
    }
    return most;
}

static struct traffic price_request(const int64_t *addresses, int count,
                                    const struct memory_access *access)
{
    int64_t distinct[LANE_LIMIT];
    int64_t space = addresses[0] >> SPACE_SHIFT;
    if (space == SPACE_LOCAL)
        return (struct traffic){bank_cycles(addresses, count, access)};
    if (space != SPACE_GLOBAL) // the lanes' private words lie side by side
        return (struct traffic){ceil(count * access->size_bytes / 128.0)};
    struct traffic traffic = {keep_distinct(addresses, count, LINE_SHIFT, distinct)};
    int places = keep_distinct(addresses, count, 0, distinct);
    if (access->code == LLVMAtomicRMW)
        traffic.atomics = places;
    if (access->code == LLVMLoad)
        return traffic;
    double sectors = keep_distinct(addresses, count, SECTOR_SHIFT, distinct);
    double filled = places * access->size_bytes / 32.0;
    traffic.sectors =
        2 * filled < sectors + 1 ? sectors * PART_WRITE_WEIGHT : fmax(sectors, filled);
    return traffic;
}

// Code generators join loads from neighbouring local words into one of up to 16 bytes.
static bool joins_earlier_load(const struct trace_memory *memory, size_t index)
{
    const struct memory_access *accesses = memory->code->accesses.items;
    const struct access_samples *own = &memory->samples[index];
    if (!own->runs[0] || own->addresses[0][0] >> SPACE_SHIFT != SPACE_LOCAL ||
        own->addresses[0][0] % 16 == 0 || accesses[index].code != LLVMLoad)
        return false;
    for (size_t other = index; other-- > 0 && index - other <= 8;)
        if (accesses[other].block == accesses[index].block && accesses[other].code == LLVMLoad &&
            accesses[other].base == accesses[index].base &&
            memory->samples[other].addresses[0][0] + accesses[other].size_bytes ==
                own->addresses[0][0])
            return true;
    return false;
}

static void add_access(const struct trace_memory *memory, size_t index, struct traffic *total)
{
    const struct access_samples *samples = &memory->samples[index];
    uint32_t runs = 0;
    for (int lane = 0; lane < LANE_LIMIT; lane++)
        runs = GREATER(runs, samples->runs[lane]);
    uint32_t sampled = LESSER(runs, (uint32_t)SAMPLED_RUNS);
    for (uint32_t run = 0; run < sampled; run++) {
        int64_t addresses[LANE_LIMIT] = {0};
        int count = 0;
        for (int lane = 0; lane < LANE_LIMIT; lane++)
            if (run < samples->runs[lane])
                addresses[count++] = samples->addresses[run][lane];
        struct traffic one = price_request(addresses, count, &memory->code->accesses.items[index]);
        total->near_cycles += one.near_cycles * runs / sampled;
        total->sectors += one.sectors * runs / sampled;
        total->atomics += one.atomics * runs / sampled;
    }
}

struct traffic trace_memory_end_wave(struct trace_memory *memory)
{
    struct traffic total = {.sectors = (double)memory->new_sectors};
    for (size_t index = 0; index < memory->code->accesses.count; index++)
        if (!joins_earlier_load(memory, index))
            add_access(memory, index, &total);
    for (size_t index = 0; index < memory->code->accesses.count; index++)
        memset(memory->samples[index].runs, 0, sizeof memory->samples[index].runs);
    memory->new_sectors = 0;
    return total;
}

void trace_memory_end_group(struct trace_memory *memory)
{
    map_free(&memory->group_sectors);
}

// Groups that share data find it in the cache, so no region moves more than its extent.
double trace_memory_footprint(const struct trace_memory *memory, double scale)
{
    double bytes = 0;
    FOR_EACH (region, &memory->regions)
        bytes += fmin((double)(region->highest - region->lowest + GRANULE_BYTES),
                      region->granules * GRANULE_BYTES * scale);
    return bytes;
}
