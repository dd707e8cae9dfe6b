#include "analysis/flow.h"

#include "base/cleanup.h"

#include <math.h>

typedef ARRAY(size_t) index_list;

// Where a block lies in the depth-first walk. A block's descendants entered from it up to `left`.
struct visit {
    size_t entered; // from 1
    size_t left;
    int next_successor;
    index_list predecessors;
};

static void split_blocks(struct routine *routine)
{
    struct basic_block *block = NULL;
    for (size_t index = 0; index < routine->instructions.count; index++) {
        struct statement *instruction = &routine->instructions.items[index];
        if (!block || instruction->label || instruction[-1].flow != FLOW_NEXT)
            block = array_push(&routine->blocks, (struct basic_block){.first = index,
                                                                      .loop = NO_INDEX,
                                                                      .outer_loop = NO_INDEX,
                                                                      .rank = NO_INDEX});
        block->end = index + 1;
        instruction->block = routine->blocks.count - 1;
    }
    FOR_EACH (each, &routine->blocks) {
        const struct statement *last = &routine->instructions.items[each->end - 1];
        bool goes_on = last->flow == FLOW_NEXT || last->flow == FLOW_BRANCH || last->is_predicated;
        each->successors[0] =
            goes_on && each->end < routine->instructions.count ? last->block + 1 : NO_INDEX;
        each->successors[1] = last->destination == NO_INDEX
                                  ? NO_INDEX
                                  : routine->instructions.items[last->destination].block;
    }
}

static void walk(struct routine *routine, struct visit *visits)
{
    AUTO(array_free) index_list path = {0};
    AUTO(array_free) index_list finished = {0};
    size_t entered_count = visits[0].entered = 1;
    for (array_push(&path, 0); path.count;) {
        size_t current = path.items[path.count - 1];
        if (visits[current].next_successor == 2) {
            visits[current].left = entered_count;
            array_push(&finished, path.items[--path.count]);
            continue;
        }
        size_t next = routine->blocks.items[current].successors[visits[current].next_successor++];
        if (next == NO_INDEX)
            continue;
        array_push(&visits[next].predecessors, current);
        if (!visits[next].entered) {
            visits[next].entered = ++entered_count;
            array_push(&path, next);
        }
    }
    while (finished.count) {
        size_t block = finished.items[--finished.count];
        routine->blocks.items[block].rank = routine->order.count;
        array_push(&routine->order, block);
    }
}

// A loop is what leads back to its header from among the header's descendants.
static void mark_loop(struct routine *routine, const struct visit *visits, size_t header)
{
    struct basic_block *blocks = routine->blocks.items;
    size_t outer_loop = blocks[header].loop;
    AUTO(array_free) index_list pending = {0};
    for (array_push(&pending, header); pending.count;) {
        size_t current = pending.items[--pending.count];
        FOR_EACH (from, &visits[current].predecessors) {
            if (visits[*from].entered < visits[header].entered ||
                visits[*from].entered > visits[header].left || blocks[*from].loop == header)
                continue;
            blocks[*from].loop = header;
            blocks[*from].loop_depth++;
            array_push(&pending, *from);
        }
    }
    if (blocks[header].loop == header)
        blocks[header].outer_loop = outer_loop;
}

void flow_build(struct routine *routine)
{
    split_blocks(routine);
    if (!routine->blocks.count)
        return;
    AUTO_FREE struct visit *visits = memory_allocate(routine->blocks.count, sizeof *visits);
    walk(routine, visits);
    // An outer header has the lower rank, so the inner loops overwrite what it marks.
    FOR_EACH (header, &routine->order)
        mark_loop(routine, visits, *header);
    for (size_t index = 0; index < routine->blocks.count; index++)
        array_free(&visits[index].predecessors);
}

int64_t flow_block_cycles(const struct routine *routine, const struct basic_block *block)
{
    int64_t cycles = 0;
    for (size_t index = block->first; index < block->end; index++)
        cycles += routine->instructions.items[index].cycles;
    return cycles;
}

// The share of a block's runs that go on to a successor. Whichever way a loop's test goes at first,
// in the end both the body and what follows the loop have run.
static double share_of_edge(const struct routine *routine, const struct basic_block *block)
{
    const struct statement *last = &routine->instructions.items[block->end - 1];
    for (int side = 0; side < 2; side++) {
        if (block->successors[side] == NO_INDEX)
            return last->flow == FLOW_END ? 0.5 : 1;
        const struct basic_block *next = &routine->blocks.items[block->successors[side]];
        if (next->rank <= block->rank || next->loop_depth < block->loop_depth)
            return 1;
    }
    return 0.5;
}

struct path_cycles flow_path_cycles(const struct routine *routine, int64_t trips)
{
    struct path_cycles cycles = {.none = INFINITY};
    AUTO_FREE double *chances = memory_allocate(routine->blocks.count + 1, sizeof *chances);
    AUTO_FREE double *cheapest = memory_allocate(routine->blocks.count + 1, sizeof *cheapest);
    for (size_t index = 1; index < routine->blocks.count; index++)
        cheapest[index] = INFINITY;
    chances[0] = 1;
    FOR_EACH (index, &routine->order) {
        const struct basic_block *block = &routine->blocks.items[*index];
        double cost = flow_block_cycles(routine, block) * pow(trips, block->loop_depth);
        double chance = fmin(chances[*index], 1);
        cycles.all += cost;
        cycles.typical += chance * cost;
        cycles.loop_count += block->loop == *index;
        if (block->successors[1] == NO_INDEX &&
            routine->instructions.items[block->end - 1].flow >= FLOW_JUMP)
            cycles.none = fmin(cycles.none, cheapest[*index] + cost);
        for (int side = 0; side < 2; side++) {
            size_t next = block->successors[side];
            if (next != NO_INDEX && routine->blocks.items[next].rank > block->rank) {
                chances[next] += chance * share_of_edge(routine, block);
                cheapest[next] = fmin(cheapest[next], cheapest[*index] + cost);
            }
        }
    }
    return cycles;
}
