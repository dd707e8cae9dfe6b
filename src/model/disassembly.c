#include "model/disassembly.h"

#include <elf.h>

struct hit {
    uint32_t function;
    uint64_t address;
    struct share share;
};

struct walk {
    const struct stacks *stacks;
    const struct code *code;
    instruction_visitor *visit;
    void *context;
    ARRAY(struct hit) hits;
    struct share *by_function;
    bool *is_shown;
    struct map function_by_entry;
    struct share undecoded;
};

static uint64_t entry_key(const struct walk *walk, uint32_t function, uint64_t address)
{
    return (uint64_t)walk->stacks->functions.items[function].module << 48 ^ address;
}

static void collect_hits(struct walk *walk, const struct profile *profile, const bool *is_chosen)
{
    const struct stacks *stacks = walk->stacks;
    AUTO_FREE struct share *by_frame = memory_allocate(stacks->frames.count, sizeof *by_frame);
    for (size_t stack = 0; stack < stacks->nodes.count; stack++)
        share_add(&by_frame[stacks->nodes.items[stack].frame], profile->by_stack[stack]);
    FOR_EACH (frame, &stacks->frames) {
        struct share share = by_frame[frame - stacks->frames.items];
        if (!share.samples)
            continue;
        const struct location *locations = stacks_locations(stacks, frame);
        array_push(&walk->hits, (struct hit){locations->function, frame->address, share});
        share_add(&walk->by_function[locations->function], share);
        for (size_t index = 0; index < frame->location_count; index++)
            walk->is_shown[locations->function] |= is_chosen[locations[index].function];
    }
}

static int compare_hits(const void *first_item, const void *second_item, void *by_function)
{
    const struct hit *first = first_item;
    const struct hit *second = second_item;
    const struct share *shares = by_function;
    return share_compare(shares[first->function], shares[second->function])
               ?: COMPARE(first->function, second->function)
                      ?: COMPARE(first->address, second->address);
}

// Takes the hits that fall in the range off the front of [*next, end).
static bool walk_range(struct walk *walk, const struct code_range *range, const struct hit **next,
                       const struct hit *end)
{
    for (; *next < end && (*next)->address < range->address; ++*next)
        share_add(&walk->undecoded, (*next)->share);
    for (size_t offset = 0; offset < range->bytes.size;) {
        struct sampled_instruction sampled = {range->function, walk->by_function[range->function],
                                              .bytes = (const uint8_t *)range->bytes.data + offset};
        struct instruction *instruction = &sampled.instruction;
        disassembler_decode(sampled.bytes, range->bytes.size - offset, range->address + offset,
                            instruction);
        offset += instruction->size_bytes;
        for (; *next < end && (*next)->address - range->address < offset; ++*next)
            share_add(&sampled.share, (*next)->share);
        const uint64_t *target = map_find(&walk->function_by_entry,
                                          entry_key(walk, range->function, instruction->target));
        if (instruction->target && target)
            sampled.target_function = (uint32_t)*target;
        if (!walk->visit(walk->context, &sampled))
            return false;
    }
    return true;
}

static bool walk_function(struct walk *walk, const struct hit *next, const struct hit *end)
{
    size_t count;
    const struct code_range *ranges = code_ranges_of(walk->code, next->function, &count);
    if (stacks_module_of(walk->stacks, next->function)->machine != EM_X86_64)
        count = 0;
    for (size_t index = 0; index < count; index++)
        if (!walk_range(walk, &ranges[index], &next, end))
            return false;
    for (; next < end; next++)
        share_add(&walk->undecoded, next->share);
    return true;
}

bool disassembly_walk(struct model *model, const struct profile *profile, const bool *is_chosen,
                      instruction_visitor *visit, void *context, struct share *undecoded)
{
    struct walk walk = {profile->stacks, model_code(model), visit, context};
    walk.by_function = memory_allocate(walk.stacks->functions.count, sizeof *walk.by_function);
    walk.is_shown = memory_allocate(walk.stacks->functions.count, sizeof *walk.is_shown);
    FOR_EACH (range, &walk.code->ranges)
        *map_insert(&walk.function_by_entry, entry_key(&walk, range->function, range->address)) =
            range->function;
    collect_hits(&walk, profile, is_chosen);
    struct hit *hits = walk.hits.items;
    if (hits)
        qsort_r(hits, walk.hits.count, sizeof *hits, compare_hits, walk.by_function);
    bool has_any = false;
    for (size_t first = 0, end = 0; first < walk.hits.count; first = end) {
        while (end < walk.hits.count && hits[end].function == hits[first].function)
            end++;
        has_any |= walk.is_shown[hits[first].function];
        if (walk.is_shown[hits[first].function] && !walk_function(&walk, hits + first, hits + end))
            break;
    }
    share_add(undecoded, walk.undecoded);
    array_free(&walk.hits);
    free(walk.by_function);
    free(walk.is_shown);
    map_free(&walk.function_by_entry);
    return has_any;
}
