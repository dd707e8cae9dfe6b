// What is known of each address that a stack has passed through, worked out once.
#pragma once

#include "base/arena.h"
#include "cpu/unwind/code.h"
#include "symbols/address_spaces.h"
#include "symbols/unwind_rule.h"

enum site_kind {
    SITE_BARE,    // no rule
    SITE_RULED,   // from the module's tables
    SITE_DERIVED, // from its code
    SITE_FIRST,   // a thread starts here
};

enum call_kind {
    CALL_UNREAD,
    CALL_NONE,
    CALL_DIRECT,
    CALL_INDIRECT
};

struct recent_site {
    uint64_t key;
    uint64_t version;
    struct site *site;
};

#define QUICK_REACH_BYTES 128

// Nearly all rules are of this form: the frame is at a distance from a register, the return
// address is just below it, and other registers are saved further below.
struct quick_rule {
    int32_t distance;
    uint8_t base;
    bool is_usable;
    int16_t saved_at[FOLLOWED_COUNT]; // from the frame; 0 where the register is not saved
    uint32_t kept;                    // a bit for each register that is still known afterwards
    uint32_t restored;                // and for each that becomes known
};

struct site {
    struct module *module;
    uint64_t address; // in the module; of a return address, one less
    struct quick_rule quick;
    uint8_t kind;
    uint8_t call_kind; // see sites_read_call
    // The caller last seen. Expecting it again lets the processor run ahead of reading the stack.
    struct recent_site caller;
    uint64_t call_target;
    struct unwind_rule rule;
};

// All zeros is empty. It is large.
struct sites {
    struct recent_site recent[1 << 14];
    struct map modules; // struct module_sites *
    struct arena arena;
    struct code_cache code;
};

void sites_free(struct sites *sites);

struct site *sites_find_slowly(struct sites *sites, const struct address_space *space, uint64_t pc,
                               bool is_return);

// NULL where no code is mapped.
static inline struct site *sites_find(struct sites *sites, const struct address_space *space,
                                      uint64_t pc, bool is_return)
{
    uint64_t key = pc << 1 | is_return;
    struct recent_site *recent = &sites->recent[map_hash(key) % LENGTH(sites->recent)];
    if (UNLIKELY(recent->key != key || recent->version != space->version || !recent->site))
        *recent = (struct recent_site){key, space->version,
                                       sites_find_slowly(sites, space, pc, is_return)};
    return recent->site;
}

// Of a return address: the instruction before it. A direct call's target is in `call_target`.
enum call_kind sites_read_call(struct sites *sites, struct site *site);

// Whether that call can have led to the callee's function, leaving tail calls aside.
bool sites_may_call(struct sites *sites, struct site *caller, const struct site *callee);
