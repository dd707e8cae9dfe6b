#include "model/profile.h"

bool profile_build(struct model *model, const struct filter *filter, struct profile *profile,
                   struct error *error)
{
    uint32_t event;
    if (!samples_choose_event(model, filter, &event, error))
        return false;
    *profile =
        (struct profile){model_stacks(model), &model_sampled_events(model)->all.items[event]};
    profile->by_stack = memory_allocate(profile->stacks->nodes.count, sizeof *profile->by_stack);
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, event);
    while (sample_scan_next(&samples)) {
        share_add(&profile->by_stack[samples.stack], samples.share);
        share_add(&profile->whole, samples.share);
    }
    return true;
}

void profile_free(struct profile *profile)
{
    free(TAKE(profile->by_stack));
}

// A depth-first walk of the stack tree. A key's total grows by what the walk gathers between the
// key's outermost entry and its exit, so recursion counts once.
struct tally_walk {
    const struct profile *profile;
    tally_key *key;
    void *context;
    struct tally tally;
    struct map entry_by_key;
    ARRAY(uint32_t) open_counts; // by entry
    ARRAY(struct opening {
        uint32_t node;
        uint32_t entry;
        struct share gathered;
    }) path;
    struct share gathered;
};

static uint32_t entry_of(struct tally_walk *walk, uint64_t key)
{
    uint64_t *entry_plus_one = map_insert(&walk->entry_by_key, key);
    if (!*entry_plus_one) {
        array_push(&walk->tally, (struct tally_entry){key});
        array_push(&walk->open_counts, 0);
        *entry_plus_one = walk->tally.count;
    }
    return (uint32_t)*entry_plus_one - 1;
}

static void enter(struct tally_walk *walk, uint32_t node)
{
    const struct stacks *stacks = walk->profile->stacks;
    uint32_t parent = stacks->nodes.items[node].parent;
    const struct location *caller = parent ? stacks_innermost(stacks, parent) : NULL;
    const struct location *innermost = stacks_innermost(stacks, node);
    const struct location *location = stacks_locations(stacks, stacks_frame(stacks, node));
    for (; location <= innermost; caller = location++) {
        uint64_t key = walk->key(walk->context, caller, location);
        if (key == TALLY_SKIP)
            continue;
        uint32_t entry = entry_of(walk, key);
        walk->open_counts.items[entry]++;
        array_push(&walk->path, (struct opening){node, entry, walk->gathered});
        if (location == innermost)
            share_add(&walk->tally.items[entry].self, walk->profile->by_stack[node]);
    }
    share_add(&walk->gathered, walk->profile->by_stack[node]);
}

static void leave(struct tally_walk *walk, uint32_t node)
{
    while (walk->path.count && walk->path.items[walk->path.count - 1].node == node) {
        const struct opening *opening = &walk->path.items[--walk->path.count];
        if (!--walk->open_counts.items[opening->entry])
            share_add(&walk->tally.items[opening->entry].total,
                      (struct share){walk->gathered.samples - opening->gathered.samples,
                                     walk->gathered.weight - opening->gathered.weight});
    }
}

static void walk_sampled_nodes(struct tally_walk *walk)
{
    const struct stack_node *nodes = walk->profile->stacks->nodes.items;
    size_t count = walk->profile->stacks->nodes.count;
    AUTO_FREE struct {
        uint32_t child;
        uint32_t sibling;
    } *links = memory_allocate(count, sizeof *links);
    for (uint32_t node = count - 1; node; node--) {
        if (links[node].child || walk->profile->by_stack[node].samples) {
            links[node].sibling = links[nodes[node].parent].child;
            links[nodes[node].parent].child = node;
        }
    }
    if (walk->profile->by_stack[0].samples) {
        enter(walk, 0);
        leave(walk, 0);
    }
    for (uint32_t node = 0; node || links[0].child;) {
        uint32_t child = links[node].child;
        if (child) {
            links[node].child = links[child].sibling;
            enter(walk, child);
        } else {
            leave(walk, node);
        }
        node = child ?: nodes[node].parent;
    }
}

static int compare_entries(const void *first_item, const void *second_item)
{
    const struct tally_entry *first = first_item;
    const struct tally_entry *second = second_item;
    return share_compare(first->self, second->self)
               ?: share_compare(first->total, second->total) ?: COMPARE(first->key, second->key);
}

struct tally profile_tally(const struct profile *profile, tally_key *key, void *context)
{
    struct tally_walk walk = {profile, key, context};
    walk_sampled_nodes(&walk);
    map_free(&walk.entry_by_key);
    array_free(&walk.open_counts);
    array_free(&walk.path);
    array_sort(&walk.tally, compare_entries);
    return walk.tally;
}

static uint64_t function_key(UNUSED void *context, UNUSED const struct location *caller,
                             const struct location *location)
{
    return location->function;
}

struct tally profile_tally_functions(const struct profile *profile)
{
    return profile_tally(profile, function_key, NULL);
}

bool *profile_choose_functions(const struct profile *profile, const struct filter *filter)
{
    const struct stacks *stacks = profile->stacks;
    bool *is_chosen = memory_allocate(stacks->functions.count, sizeof *is_chosen);
    bool has_exact = false;
    for (size_t index = 0; filter->name && index < stacks->functions.count; index++) {
        is_chosen[index] = strcmp(filter->name, stacks_function_name(stacks, index)) == 0;
        has_exact |= is_chosen[index];
    }
    for (size_t index = 0; !has_exact && index < stacks->functions.count; index++)
        is_chosen[index] = filter_has_name(filter, stacks_function_name(stacks, index));
    return is_chosen;
}
