// What the columns of stored tables mean, as far as merging must know.
#pragma once

#include "model/merge.h"

// Turns a member's values into the merged capture's, in place.
void merge_translate(const struct member *member, const char *table, const char *column,
                     int64_t *values, size_t count);

// 0 where the member has no such identifier.
static inline int64_t member_new_id(const struct member *member, enum merge_dictionary dictionary,
                                    int64_t own_id)
{
    return (uint64_t)own_id < member->new_ids[dictionary].count
               ? member->new_ids[dictionary].items[own_id]
               : 0;
}
