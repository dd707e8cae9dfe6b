#include "project/keys.h"

#include "base/cleanup.h"

#include <ctype.h>

#define NAME_LIMIT 64

static int plain_letter(char letter)
{
    return letter == '_' || letter == ' ' ? '-' : tolower((unsigned char)letter);
}

// How many letters must be added, dropped or changed.
static size_t distance(const char *first, const char *second)
{
    size_t length = strnlen(second, NAME_LIMIT);
    size_t costs[NAME_LIMIT + 1];
    for (size_t column = 0; column <= length; column++)
        costs[column] = column;
    for (; *first; first++) {
        size_t diagonal = costs[0]++;
        for (size_t column = 1; column <= length; column++) {
            size_t changed = diagonal + (plain_letter(*first) != plain_letter(second[column - 1]));
            diagonal = costs[column];
            size_t skipped = LESSER(costs[column], costs[column - 1]) + 1;
            costs[column] = LESSER(skipped, changed);
        }
    }
    return costs[length];
}

static bool is_same(const char *written, const char *name)
{
    return strlen(written) == strlen(name) && !distance(written, name);
}

const struct project_key *project_find_key(const project_keys *keys, const char *section,
                                           const char *name)
{
    FOR_EACH (key, keys)
        if (is_same(section, key->section) &&
            (key->kind == KEY_VARIABLES || is_same(name, key->name)))
            return key;
    return NULL;
}

const char *keys_find_section(const project_keys *keys, const char *written, struct error *error)
{
    AUTO(buffer_free) struct buffer remedy = {0};
    FOR_EACH (key, keys) {
        if (is_same(written, key->section))
            return key->section;
        if (key == keys->items || strcmp(key->section, key[-1].section) != 0)
            buffer_format(&remedy, "%s[%s]", remedy.size ? ", " : "use one of ", key->section);
    }
    error_set(error, false, buffer_text(&remedy), "there is no section [%.100s]", written);
    return NULL;
}

void keys_explain_unknown(const project_keys *keys, const char *section, const char *name,
                          struct error *error)
{
    const struct project_key *nearest = NULL;
    size_t least = strlen(name) / 3 + 2;
    FOR_EACH (key, keys) {
        size_t apart = distance(name, key->name);
        if (key->kind != KEY_VARIABLES && apart < least) {
            least = apart;
            nearest = key;
        }
    }
    AUTO_FREE char *remedy =
        nearest ? memory_format("did you mean `%s` under [%s]?", nearest->name, nearest->section)
                : memory_copy_text("`hetscope project --all` lists the keys");
    if (*section)
        error_set(error, false, remedy, "[%s] has no key '%.100s'", section, name);
    else
        error_set(error, false, remedy, "the key '%.100s' comes before any [section]", name);
}
