#include "cpu/unwinder.h"

#include "cpu/unwind/join.h"

struct unwinder {
    struct stack_store *store;
    struct address_spaces *spaces;
    struct map joiners; // struct joiner *, for the threads that have had deep stacks
    enum urgency urgency;
    struct sites sites;
    struct walk walk;
    bool was_lost;
    ARRAY(char) stopped_stack;
};

struct unwinder *unwinder_new(struct stack_store *store, struct address_spaces *spaces,
                              bool is_live)
{
    struct unwinder *unwinder = NEW(struct unwinder);
    unwinder->store = store;
    unwinder->spaces = spaces;
    unwinder->sites.code.is_live = is_live;
    unwinder->walk.sites = &unwinder->sites;
    return unwinder;
}

static void free_joiner(uint64_t value)
{
    joiner_free((struct joiner *)value);
    free((struct joiner *)value);
}

void unwinder_free(struct unwinder *unwinder)
{
    for (size_t index = 0; index < unwinder->joiners.capacity; index++)
        if (unwinder->joiners.entries[index].is_used)
            free_joiner(unwinder->joiners.entries[index].value);
    map_free(&unwinder->joiners);
    array_free(&unwinder->stopped_stack);
    sites_free(&unwinder->sites);
    free(unwinder);
}

void unwinder_forget_thread(struct unwinder *unwinder, int tid)
{
    const uint64_t *joiner = map_find(&unwinder->joiners, (uint32_t)tid);
    if (joiner)
        free_joiner(*joiner);
    map_remove(&unwinder->joiners, (uint32_t)tid);
}

enum urgency unwinder_take_urgency(struct unwinder *unwinder)
{
    enum urgency urgency = unwinder->urgency;
    unwinder->urgency = URGENCY_NONE;
    return urgency;
}

static uint32_t join(struct unwinder *unwinder, const struct thread_snapshot *snapshot)
{
    uint64_t *place = map_insert(&unwinder->joiners, (uint32_t)snapshot->tid);
    if (!*place)
        *place = (uintptr_t)NEW(struct joiner);
    struct joiner *joiner = (struct joiner *)*place;
    uint32_t stack =
        joiner_join(joiner, unwinder->store, &unwinder->walk,
                    unwinder->sites.code.is_live ? snapshot->tid : 0, snapshot->time_ns);
    enum urgency urgency = stack && !joiner->doubt ? URGENCY_DEEP : URGENCY_CHANGING;
    unwinder->urgency = GREATER(unwinder->urgency, urgency);
    return stack;
}

// The stack is that of the registers, so it goes with the sampled instruction only in the same
// function.
static bool is_same_function(struct unwinder *unwinder, const struct thread_snapshot *snapshot)
{
    const struct address_space *space = unwinder->walk.space;
    const struct site *sampled = sites_find(&unwinder->sites, space, snapshot->sampled_pc, false);
    const struct site *current =
        sites_find(&unwinder->sites, space, snapshot->registers.values[REGISTER_PC], false);
    return sampled && current && sampled->module == current->module &&
           sampled->rule.function_start == current->rule.function_start;
}

// Only the innermost frame is marked as guessed or joined, so that all stacks share outer nodes.
uint32_t unwinder_unwind(struct unwinder *unwinder, const struct thread_snapshot *snapshot)
{
    struct walk *walk = &unwinder->walk;
    walk->space = address_spaces_get(unwinder->spaces, snapshot->pid);
    walk->window = (struct stack_copy){snapshot->registers.values[REGISTER_STACK], snapshot->stack};
    unwinder->was_lost = true;
    uint64_t pc = snapshot->registers.values[REGISTER_PC];
    bool has_skid = snapshot->sampled_pc && snapshot->sampled_pc != pc;
    if ((has_skid && !is_same_function(unwinder, snapshot)) ||
        !walk_start(walk, &snapshot->registers, snapshot->is_at_return))
        return 0;
    if (has_skid)
        walk->frames[0].address += snapshot->sampled_pc - pc;
    enum walk_end end = walk_run(walk);
    unwinder->was_lost = end == WALK_LOST;
    uint32_t outer = end == WALK_OUT_OF_STACK && snapshot->time_ns ? join(unwinder, snapshot) : 0;
    if (end == WALK_COMPLETE)
        walk->frames[walk->count - 1].marks = STACK_COMPLETE;
    else if (!outer && walk->first_scan)
        walk->count = walk->first_scan;
    bool is_guessed = walk->first_guess && (outer || walk->first_guess < walk->count);
    walk->frames[0].marks |= (is_guessed ? STACK_GUESSED : 0) | (outer ? STACK_JOINED : 0);
    uint32_t stack = stack_store_add(unwinder->store, outer, walk->frames, outer ? 1 : walk->count,
                                     snapshot->is_sampled);
    const uint64_t *joiner = map_find(&unwinder->joiners, (uint32_t)snapshot->tid);
    if (joiner && end == WALK_COMPLETE)
        joiner_learn((struct joiner *)*joiner, walk, snapshot->time_ns);
    return stack;
}

bool unwinder_was_lost(const struct unwinder *unwinder)
{
    return unwinder->was_lost;
}

void unwinder_read_stack(struct unwinder *unwinder, struct thread_snapshot *snapshot,
                         size_t limit_bytes)
{
    array_reserve(&unwinder->stopped_stack, limit_bytes);
    snapshot->stack.data = unwinder->stopped_stack.items;
    snapshot->stack.size =
        code_read_process(snapshot->tid, snapshot->registers.values[REGISTER_STACK],
                          unwinder->stopped_stack.items, limit_bytes);
}
