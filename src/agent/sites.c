#include "agent/sites.h"

#include "agent/library.h"
#include "agent/manners.h"

#include <limits.h>

atomic_uint site_generation = 1;

RARELY_CALLED int site_add(struct thread *thread, struct site site, const char *name,
                           const char *parameters)
{
    MIND_MANNERS;
    unsigned generation = site_generation;
    if (thread->site_generation != generation || thread->site_count >= SITE_LIMIT * 3 / 4) {
        if (thread->site_count)
            memset(thread->sites, 0, sizeof thread->sites);
        thread->site_count = 0;
        thread->site_generation = generation;
    }
    size_t index = site_hash(site);
    while (thread->sites[index].function)
        index = (index + 1) % SITE_LIMIT;

    // Not on the stack, which may be a small one of a fiber or a driver.
    AUTO_FREE char *path = calloc(1, PATH_MAX);
    struct library library = {0};
    if (path && library_containing(site.caller, &library))
        library_find_path(&library, path);
    uint64_t address = site.caller - library.bias;
    struct record record = {RECORD_SITE,
                            .value = (uint32_t)index,
                            RECORD_WORDS(address),
                            {text_of(name), text_of(parameters), text_of(path ? path : "")}};
    if (!ring_write(&thread->ring, &record) || !ring_has_room(&thread->ring))
        return -1;
    thread->sites[index] = site;
    thread->site_count++;
    return (int)index;
}
