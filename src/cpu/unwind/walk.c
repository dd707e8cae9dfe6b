#include "cpu/unwind/walk.h"

#include "base/processor.h"

#define SCAN_LIMIT_BYTES 16384
#define PREFETCH_BYTES 4096

#define BIT(number) (1u << (number))

enum step {
    STEP_DONE,
    STEP_OUT_OF_STACK,
    STEP_FAILED
};

static bool read_word(const struct walk *walk, uint64_t address, uint64_t *word)
{
    return LIKELY(stack_copy_read(&walk->window, address, word)) ||
           stack_copy_read(&walk->outer, address, word);
}

static inline void add_frame(struct walk *walk, struct site *site)
{
    const uint64_t *values = walk->registers.values;
    walk->site = site;
    walk->frames[walk->count] = (struct stack_frame){site->module, site->address};
    walk->positions[walk->count++] = (struct position){values[REGISTER_PC], values[REGISTER_STACK]};
}

bool walk_start(struct walk *walk, const struct registers *registers, bool is_return)
{
    walk->outer = (struct stack_copy){0};
    walk->registers = *registers;
    walk->is_interrupted = !is_return;
    walk->count = walk->first_guess = walk->first_scan = 0;
    struct site *site =
        sites_find(walk->sites, walk->space, registers->values[REGISTER_PC], is_return);
    if ((walk->first_site = site))
        add_frame(walk, site);
    return site;
}

static enum step evaluate(const struct walk *walk, struct place place, uint64_t frame,
                          uint64_t *value)
{
    if (place.kind == PLACE_UNDEFINED ||
        (place.kind != PLACE_AT_FRAME && !(walk->registers.known & BIT(place.base))))
        return STEP_FAILED;
    uint64_t base = place.kind == PLACE_AT_FRAME ? frame : walk->registers.values[place.base];
    *value = base + (uint64_t)place.offset;
    return place.kind == PLACE_IS_BASE || read_word(walk, *value, value) ? STEP_DONE
                                                                         : STEP_OUT_OF_STACK;
}

// Compilers leave a register's rule in force after they have popped it.
static bool is_popped(const struct registers *registers, struct place place, uint64_t frame)
{
    uint64_t base = place.kind == PLACE_AT_FRAME ? frame : registers->values[place.base];
    return (place.kind == PLACE_AT_FRAME || place.kind == PLACE_AT_BASE) &&
           base + (uint64_t)place.offset < registers->values[REGISTER_STACK];
}

static void restore(struct walk *walk, uint64_t frame, uint64_t pc)
{
    struct registers out = walk->registers;
    out.known &= PRESERVED_REGISTERS;
    for (int number = 0; number < REGISTER_PC; number++) {
        struct place place = walk->site->rule.registers[number];
        if (place.kind == PLACE_SAME || is_popped(&walk->registers, place, frame))
            continue;
        bool is_read = evaluate(walk, place, frame, &out.values[number]) == STEP_DONE;
        out.known = is_read ? out.known | BIT(number) : out.known & ~BIT(number);
    }
    out.values[REGISTER_STACK] = frame;
    out.values[REGISTER_PC] = pc;
    out.known |= BIT(REGISTER_STACK) | BIT(REGISTER_PC);
    walk->registers = out;
}

// A signal's handler returns to code that follows no call, and so does generated code that an
// interpreter has entered.
static bool can_return_to(struct walk *walk, struct site *caller)
{
    return caller->rule.is_signal_frame || caller->kind == SITE_FIRST ||
           (caller->module->kind == MODULE_GENERATED &&
            walk->site->module->kind == MODULE_GENERATED) ||
           sites_read_call(walk->sites, caller) != CALL_NONE;
}

static enum step step_by_rule(struct walk *walk)
{
    const struct site *site = walk->site;
    const struct unwind_rule *rule = &site->rule;
    uint64_t frame, pc;
    enum step result = evaluate(walk, rule->frame, 0, &frame);
    if (result != STEP_DONE)
        return result;
    frame += (uint64_t)rule->frame_extra;
    // Only a signal changes stacks. The innermost function may hold its caller in a register.
    if (frame < walk->registers.values[REGISTER_STACK] + (walk->count > 1) &&
        !rule->is_signal_frame)
        return STEP_FAILED;
    if ((result = evaluate(walk, rule->registers[REGISTER_PC], frame, &pc)) != STEP_DONE)
        return result;
    struct site *caller = sites_find(walk->sites, walk->space, pc, !rule->is_signal_frame);
    bool is_trusted = site->kind == SITE_RULED && !walk->outer.bytes.size;
    if (!caller || !(is_trusted || rule->is_signal_frame || can_return_to(walk, caller)))
        return STEP_FAILED;
    restore(walk, frame, pc);
    add_frame(walk, caller);
    return STEP_DONE;
}

// What step_by_rule does, for as many frames as have quick rules and lie well inside the copy.
static void step_quickly(struct walk *walk, const struct stack_copy *copy)
{
    struct registers *registers = &walk->registers;
    uint64_t *values = registers->values, version = walk->space->version;
    uint64_t fetched = LESSER(values[REGISTER_STACK] - copy->start, copy->bytes.size);
    for (struct site *site = walk->site; site->quick.is_usable && walk->count < FRAME_LIMIT;) {
        const struct quick_rule *rule = &site->quick;
        uint64_t frame = values[rule->base] + (uint64_t)rule->distance, pc;
        uint64_t offset = frame - copy->start;
        if (!(registers->known & BIT(rule->base)) || frame <= values[REGISTER_STACK] ||
            offset < QUICK_REACH_BYTES || offset > copy->bytes.size)
            return;
        const char *top = (const char *)copy->bytes.data + offset;
        // The copy was written by another core, long enough ago to be in no near cache.
        for (; fetched < offset + PREFETCH_BYTES; fetched += CACHE_LINE_BYTES)
            __builtin_prefetch((const char *)copy->bytes.data + fetched);
        memcpy(&pc, top - 8, sizeof pc);
        if (site->caller.key != pc || site->caller.version != version || !site->caller.site)
            site->caller =
                (struct recent_site){pc, version, sites_find(walk->sites, walk->space, pc, true)};
        site = site->caller.site;
        if (!site || (copy == &walk->outer && site->call_kind < CALL_DIRECT))
            return;
        for (size_t index = 0; index < FOLLOWED_COUNT; index++)
            if (rule->saved_at[index])
                memcpy(&values[followed_registers[index]], top + rule->saved_at[index], sizeof pc);
        registers->known = (registers->known & rule->kept) | rule->restored;
        values[REGISTER_STACK] = frame;
        values[REGISTER_PC] = pc;
        add_frame(walk, site);
    }
}

static void step_to(struct walk *walk, struct site *caller, uint64_t slot, bool has_frame_pointer)
{
    struct registers *registers = &walk->registers;
    read_word(walk, slot, &registers->values[REGISTER_PC]);
    registers->values[REGISTER_STACK] = slot + 8;
    registers->known = BIT(REGISTER_STACK) | BIT(REGISTER_PC);
    if (has_frame_pointer && read_word(walk, slot - 8, &registers->values[REGISTER_FRAME]))
        registers->known |= BIT(REGISTER_FRAME);
    add_frame(walk, caller);
}

static enum step step_by_frame_pointer(struct walk *walk)
{
    const uint64_t *values = walk->registers.values;
    uint64_t slot = values[REGISTER_FRAME] + 8, pc;
    if (!(walk->registers.known & BIT(REGISTER_FRAME)) || slot % 8 ||
        values[REGISTER_FRAME] - values[REGISTER_STACK] > SCAN_LIMIT_BYTES)
        return STEP_FAILED;
    if (!read_word(walk, slot, &pc))
        return STEP_OUT_OF_STACK;
    struct site *caller = sites_find(walk->sites, walk->space, pc, true);
    if (!caller)
        return STEP_FAILED;
    // Where a ruled caller calls elsewhere, the register is still that of a function further out.
    bool is_compiled = caller->kind == SITE_RULED && walk->site->module->kind != MODULE_GENERATED;
    if (is_compiled ? !sites_may_call(walk->sites, caller, walk->site)
                    : !can_return_to(walk, caller))
        return STEP_FAILED;
    step_to(walk, caller, slot, true);
    return STEP_DONE;
}

// The last resort. Stacks hold the return addresses of calls long past, so the call must fit the
// callee; and what follows from a search is kept only if it reaches the thread's first frame.
static enum step step_by_scan(struct walk *walk)
{
    const struct site *callee = walk->site;
    uint64_t bottom = walk->registers.values[REGISTER_STACK], pc;
    bool has_frame_pointer = callee->kind != SITE_BARE && callee->rule.frame.base == REGISTER_FRAME;
    if (callee->module->kind != MODULE_ELF)
        return STEP_FAILED;
    for (uint64_t slot = bottom; slot - bottom < SCAN_LIMIT_BYTES && read_word(walk, slot, &pc);
         slot += 8) {
        // A call leaves the stack 8 bytes off its alignment.
        struct site *caller =
            slot % 16 == 8 ? sites_find(walk->sites, walk->space, pc, true) : NULL;
        if (caller && sites_may_call(walk->sites, caller, callee)) {
            walk->first_scan = walk->first_scan ? walk->first_scan : walk->count;
            step_to(walk, caller, slot, has_frame_pointer);
            return STEP_DONE;
        }
    }
    return STEP_FAILED;
}

static enum step step_by_guess(struct walk *walk)
{
    const struct site *site = walk->site;
    size_t index = walk->count;
    enum step result = site->kind == SITE_DERIVED ? step_by_rule(walk) : STEP_FAILED;
    if (result == STEP_FAILED && site->kind != SITE_RULED)
        result = step_by_frame_pointer(walk);
    if (result == STEP_FAILED)
        result = step_by_scan(walk);
    if (result == STEP_DONE && !walk->first_guess)
        walk->first_guess = index;
    return result;
}

enum walk_end walk_run(struct walk *walk)
{
    for (;;) {
        // An interrupted function may be part of the way through its epilogue.
        if (!walk->is_interrupted)
            step_quickly(walk, walk->outer.bytes.size ? &walk->outer : &walk->window);
        if (walk->site->kind == SITE_FIRST)
            return WALK_COMPLETE;
        if (walk->count == FRAME_LIMIT)
            return WALK_LOST;
        const struct site *site = walk->site;
        bool can_follow_rule =
            site->kind == SITE_RULED && (walk->registers.known & BIT(site->rule.frame.base));
        enum step result = LIKELY(can_follow_rule) ? step_by_rule(walk) : step_by_guess(walk);
        if (result != STEP_DONE)
            return result == STEP_OUT_OF_STACK ? WALK_OUT_OF_STACK : WALK_LOST;
        walk->is_interrupted = site->rule.is_signal_frame;
    }
}
