// What every replay tells, whatever its tool: totals, findings, output, and agreement.
#include "kernel/replay/findings.h"

// A thread takes so many blocks at a time.
#define SIFT_BLOCKS 64

// Most of a comparison is to read blocks that are equal, so all threads share that.
struct sifting {
    const struct compared_memory *memory;
    bool *is_equal;
    uint64_t count;
    atomic_uint_fast64_t next;
};

static void *sift(void *context)
{
    struct sifting *sifting = context;
    for (uint64_t first; (first = atomic_fetch_add(&sifting->next, SIFT_BLOCKS)) < sifting->count;)
        for (uint64_t block = first; block < LESSER(first + SIFT_BLOCKS, sifting->count); block++)
            sifting->is_equal[block] = compare_is_block_equal(sifting->memory, block);
    return NULL;
}

static void compare_on_threads(const struct run *run, struct comparison *comparison,
                               struct compared_memory memory)
{
    uint64_t count = (memory.size_bytes + COMPARE_BLOCK_BYTES - 1) / COMPARE_BLOCK_BYTES;
    AUTO_FREE bool *is_equal = count > SIFT_BLOCKS ? memory_allocate(count, sizeof(bool)) : NULL;
    if (is_equal)
        run_on_threads(run, sift, &(struct sifting){&memory, is_equal, count});
    memory.is_block_equal = is_equal;
    compare_memory(comparison, &memory);
}

static void compare_region(const struct run *run, size_t number, const struct snapshot *original,
                           struct comparison *comparison)
{
    const struct region *region = &run->regions.items[number];
    const struct snapshot_argument *argument = region->argument;
    struct element_type type = compare_type_named("");
    if (argument && argument->kind == SNAPSHOT_IMAGE)
        type = compare_type_of_image(&argument->image);
    else if (argument)
        type = run->build->parameters.items[argument - run->snapshot->arguments.items].element;
    size_t memory = (size_t)(region->memory - run->snapshot->memories.items);
    size_t offset = region_offset_in_memory(region);
    compare_on_threads(
        run, comparison,
        (struct compared_memory){
            .name = region->name,
            .type = type,
            .size_bytes = region->size_bytes,
            .found = region->memory->before + offset,
            .expected = region->memory->after + offset,
            .before = original ? original->memories.items[memory].before + offset : NULL,
        });
}

static const char *compare_output(struct run *run, struct replay_totals *totals)
{
    bool is_partial = totals->replayed_groups < totals->groups;
    if (is_partial && (!run->original || run->is_abandoned || build_has_updates(run->build)))
        return "only some of the groups were replayed";
    struct comparison comparison = {AGREEMENT_EXACT};
    for (size_t number = 0; number < run->regions.count; number++) {
        const struct region *region = &run->regions.items[number];
        if (!region->memory || !run_may_write(run, number))
            continue;
        if (!region->memory->after)
            return "the device's output was not kept";
        compare_region(run, number, is_partial ? run->original : NULL, &comparison);
    }
    totals->agreement = comparison.agreement;
    if (comparison.agreement != AGREEMENT_NONE)
        return "";
    const char *cause = build_has_updates(run->build)
                            ? "; the order of atomic operations may explain it"
                        : run->snapshot->local_size[0] || run->build->required_size[0]
                            ? ""
                            : "; the driver may have chosen another local size";
    AUTO_FREE char *text = memory_format("%s as on the device%s", comparison.text, cause);
    return arena_copy_text(&run->arena, text);
}

void run_summarize(struct run *run, struct replay_result *result)
{
    struct replay_totals *totals = &result->totals;
    const uint64_t *global_size = run->snapshot->global_size;
    totals->work_items = global_size[0] * global_size[1] * global_size[2];
    totals->groups = run->group_count;
    memcpy(totals->local_size, run->local_size, sizeof totals->local_size);
    AUTO(buffer_free) struct buffer printed = {0};
    totals->replayed_groups = 0;
    FOR_EACH (runner, &run->runners) {
        totals->replayed_groups += (*runner)->finished_groups;
        buffer_append(&printed, (*runner)->printed.data, (*runner)->printed.size);
    }
    result->printed = arena_copy_text(&run->arena, buffer_text(&printed));
    result->comparison = compare_output(run, totals);
    findings_collect(run, result);
}
