#include "analysis/build_options.h"

#include "base/cleanup.h"
#include "snapshot/option_words.h"

#include <fnmatch.h>

void build_options_split(const char *text, struct arena *arena, word_list *words)
{
    AUTO_FREE char *word = memory_allocate(strlen(text) + 1, 1);
    while (*text) {
        text = option_word_read(text, word);
        if (*word)
            array_push(words, arena_copy_text(arena, word));
    }
}

static bool matches_any(const char *word, const char *const *patterns, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (fnmatch(patterns[index], word, 0) == 0)
            return true;
    return false;
}

bool build_options_add(word_list *options, const char *word, struct error *error)
{
    // A value that starts with @ would name a file of further options.
    // clang-format off
    static const char *const allowed[] = {
        "-[DU][A-Za-z_]*", "-I[!@]*", "-O[0-3]", "-w", "-Werror", "-Wall", "-Wextra", "-Wno-[a-z]*",
        "-cl-std=[Cc][Ll][123].[012]", "-cl-single-precision-constant", "-cl-denorms-are-zero",
        "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-opt-disable", "-cl-mad-enable",
        "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
        "-cl-fast-relaxed-math", "-cl-uniform-work-group-size", "-cl-strict-aliasing"};
    static const char *const without_effect[] = {
        "-g", "-cl-kernel-arg-info", "-cl-no-subgroup-ifp", "-cl-nv-verbose", "-nv-line-info"};
    // clang-format on
    if (matches_any(word, without_effect, LENGTH(without_effect)))
        return true;
    if (!matches_any(word, allowed, LENGTH(allowed)))
        return FAIL_AS(error, true, "use -D, -U, -I, -O0 to -O3, -w, -Werror and the -cl- options",
                       "'%s' is not a build option that hetscope takes", word);
    array_push(options, word);
    return true;
}
