#pragma once

#include "agent/thread.h"

// Rises when a library is unloaded, since another may take its addresses. Never 0.
extern atomic_uint site_generation;

// Finds or adds the site, and tells the recorder of a new one. -1 where that was dropped.
int site_add(struct thread *thread, struct site site, const char *name, const char *parameters);

static inline size_t site_hash(struct site site)
{
    return ((site.caller ^ (uint64_t)site.function << 16) * 0x9e3779b97f4a7c15 >> 40) % SITE_LIMIT;
}

// -1 where site_add is needed.
static inline int site_find(const struct thread *thread, struct site site)
{
    if (UNLIKELY(thread->site_generation !=
                 atomic_load_explicit(&site_generation, memory_order_relaxed)))
        return -1;
    for (size_t index = site_hash(site);; index = (index + 1) % SITE_LIMIT) {
        const struct site *known = &thread->sites[index];
        if (LIKELY(known->caller == site.caller && known->function == site.function))
            return (int)index;
        if (!known->function)
            return -1;
    }
}
