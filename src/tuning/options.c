#include "tuning/options.h"

#include "analysis/build_options.h"
#include "analysis/text.h"
#include "snapshot/option_words.h"
#include "tuning/headers.h"

#include <ctype.h>
#include <fnmatch.h>

// Drivers differ over quotes, so a word must be harmless however it is split.
static bool hides_option(const char *word)
{
    AUTO_FREE char *copy = memory_copy_text(word);
    for (char *rest = copy + strcspn(copy, " \t\r\n\v\f"), *piece;
         (piece = strtok_r(rest, " \t\r\n\v\f\"'\\", &rest));)
        if (*piece == '@' ||
            (*piece == '-' && (piece[1] == '-' || isalpha((unsigned char)piece[1]))))
            return true;
    return false;
}

bool options_allow(const char *word, struct error *error)
{
    AUTO(array_free) word_list taken = {0};
    if (hides_option(word))
        return fail_usage(error, "a driver might take '%s' for several options", word);
    bool is_vendors =
        (text_after(word, "-cl-nv-") || text_after(word, "-cl-intel-")) && !strchr(word, '/');
    return is_vendors || build_options_add(&taken, word, error);
}

void options_note_refused(const struct snapshot *snapshot, struct table *notes)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    FOR_EACH (unit, &snapshot->units)
        build_options_split(unit->options, &arena, &words);
    FOR_EACH (word, &words)
        if (!options_allow(*word, &(struct error){0}))
            table_note(notes,
                       "the recorded option %s was left out; to use it, give it in --options",
                       *word);
}

static bool is_same_macro(const char *first, const char *second)
{
    size_t length = strcspn(first, "=(");
    return strncmp(first, second, length) == 0 && strcspn(second, "=(") == length;
}

static bool is_overridden(const struct tuning_settings *settings, const word_list *added,
                          const char *word)
{
    bool is_found = false;
    FOR_EACH (pattern, &settings->left_out)
        is_found |= fnmatch(*pattern, word, 0) == 0;
    if (!text_after(word, "-D"))
        return is_found;
    FOR_EACH (define, &settings->defines)
        is_found |= is_same_macro(*define, word + 2);
    FOR_EACH (other, added)
        is_found |= is_same_macro(*other, word);
    return is_found;
}

// Where an absolute path starts in the word, if it leads to one of the unit's headers; else NULL.
static const char *find_header_path(const struct snapshot_unit *unit, const char *word)
{
    if (text_after(word, "-I"))
        return word[2] == '/' ? word + 2 : NULL;
    const char *path = strchr(word, '/');
    if (!text_after(word, "-D") || !path || !strchr("=\"<", path[-1]))
        return NULL;
    FOR_EACH (header, &unit->headers)
        if (strcspn(path, "\">") > 1 && strncmp(header->name, path, strcspn(path, "\">")) == 0)
            return path;
    return NULL;
}

// Each word keeps its own spelling, quotes and all.
static void add_recorded(const struct experiment *experiment, const struct trial *trial,
                         const struct snapshot_unit *unit, struct buffer *out)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list added = {0};
    build_options_split(trial->options, &arena, &added);
    char *word = arena_allocate(&arena, strlen(unit->options) + 1);
    for (const char *start = unit->options, *end; *start; start = end) {
        end = option_word_read(start, word);
        if (!*word || !options_allow(word, &(struct error){0}) ||
            (trial->is_changed && is_overridden(experiment->settings, &added, word)))
            continue;
        const char *path = find_header_path(unit, word) ? strchr(start, '/') : end;
        buffer_format(out, " %.*s%s%.*s", (int)(path - start), start,
                      path < end ? HEADERS_ROOT : "", (int)(end - path), path);
    }
}

// The user's folders come before the stored headers.
static void add_given_folders(const struct trial *trial, struct buffer *out)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    build_options_split(trial->options, &arena, &words);
    FOR_EACH (word, &words)
        if (text_after(*word, "-I"))
            buffer_format(out, strchr(*word, ' ') ? " -I\"%s%s\"" : " -I%s%s",
                          (*word)[2] == '/' ? "" : START_FOLDER "/", *word + 2);
}

void options_compose(const struct experiment *experiment, const struct trial *trial,
                     const struct snapshot_unit *unit, struct buffer *out)
{
    const struct tuning_settings *settings = experiment->settings;
    // For the names and types of the outputs.
    buffer_append_text(out, "-cl-kernel-arg-info");
    if (trial->is_changed && settings->source_folder)
        buffer_append_text(out, " -I" EDITED_FOLDER);
    add_given_folders(trial, out);
    add_recorded(experiment, trial, unit, out);
    if (unit->headers.count)
        buffer_append_text(out, " -I.");
    if (!trial->is_changed)
        return;
    FOR_EACH (define, &settings->defines)
        buffer_format(out, strchr(*define, ' ') ? " -D\"%s\"" : " -D%s", *define);
    buffer_format(out, " %s", trial->options);
}
