// The worker's answers, kept for each target in $XDG_CACHE_HOME/hetscope/kernels. An entry serves
// only while the job, the compilers, each header and each place where a header might now be found
// sooner are unchanged. A cache that cannot be read or written is no error.
#pragma once

#include "analysis/job.h"
#include "analysis/source_set.h"

#define CACHE_LIMIT_BYTES ((int64_t)256 << 20)

struct cache {
    char *folder; // NULL where there is none
    uint64_t key[2];
    int64_t opened_ns;
};

struct cache cache_open(const struct job *job, const char *worker_path);

// Drops the entries that were used longest ago until the rest fit the limit.
void cache_trim(const struct cache *cache, int64_t limit_bytes);
void cache_close(struct cache *cache);

bool cache_load(const struct cache *cache, const struct target *target, struct source_set *sources,
                struct buffer *answer);
void cache_store(const struct cache *cache, const struct job *job, const struct target *target,
                 struct source_set *sources, const struct buffer *answer);

// The files of the user's that the answer says were included.
void cache_list_headers(const struct buffer *answer, struct intern_set *headers);
