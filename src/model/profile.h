// The samples of one event within a filter, summed by stack: where every CPU view starts.
#pragma once

#include "model/samples.h"
#include "model/stacks.h"

struct profile {
    const struct stacks *stacks;
    const struct sampled_event *event;
    struct share whole;
    struct share *by_stack; // one for each of `stacks->nodes`
};

// Uses the filter's range, threads and event, not its name. Start from all zeros, so that
// AUTO(profile_free) serves after a failure too.
bool profile_build(struct model *model, const struct filter *filter, struct profile *profile,
                   struct error *error);
void profile_free(struct profile *profile);

// A weight as a time, or NULL where the event is no clock.
static inline struct cell profile_time(const struct profile *profile, struct share share)
{
    return profile->event->is_time ? cell_integer(share.weight) : cell_null();
}

struct tally_entry {
    uint64_t key;
    struct share self;  // of stacks whose innermost location has the key
    struct share total; // of stacks that have it anywhere, however often
};

struct tally {
    struct tally_entry *items;
    size_t count;
    size_t capacity;
};

#define TALLY_SKIP UINT64_MAX

// What a location counts towards, or TALLY_SKIP. `caller` is NULL for the outermost.
typedef uint64_t tally_key(void *context, const struct location *caller,
                           const struct location *location);

// Sums by key, in time linear in the number of stack nodes. The order is by self, then by total.
// Free it with array_free.
struct tally profile_tally(const struct profile *profile, tally_key *key, void *context);

// The keys are indexes in `stacks->functions`.
struct tally profile_tally_functions(const struct profile *profile);

// For each function, whether the filter's name chooses it. Where some function has exactly that
// name, those that merely contain it are left out. The caller frees it.
bool *profile_choose_functions(const struct profile *profile, const struct filter *filter);
