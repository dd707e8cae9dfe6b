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

struct site {
    struct module *module;
    uint64_t address; // in the module; of a return address, one less
    uint8_t kind;
    uint8_t call_kind; // see sites_read_call
    bool is_plain;     // no signal's frame, and every register that it moves is PLACE_AT_FRAME
    uint32_t moved;    // a bit for each register that is not PLACE_SAME
    struct unwind_rule rule;
    uint64_t call_target;
};

// All zeros is empty. It is large.
struct sites {
    struct recent_site {
        uint64_t key;
        uint64_t version;
        struct site *site;
    } recent[1 << 14];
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
