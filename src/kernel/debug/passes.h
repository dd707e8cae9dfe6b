// The same moment in different work-items: one stop, reached through the same calls, in the same
// pass of each loop around them. Counting visits would go wrong as soon as an item skipped one.
#pragma once

#include "kernel/debug/session.h"

struct pass_word {
    size_t index; // of a word of `struct progress`
    uint64_t value;
};

struct pass {
    uint32_t stop;
    const uint8_t *armed; // that stop alone
    ARRAY(struct pass_word) words;
};

// Of the session's position, which must have been sought.
struct pass pass_make(struct kernel_session *session);
void pass_free(struct pass *pass);

static inline bool pass_matches(const struct pass *pass, const struct progress *progress)
{
    FOR_EACH (word, &pass->words)
        if (((const uint64_t *)progress)[word->index] != word->value)
            return false;
    return progress->stop == pass->stop;
}
