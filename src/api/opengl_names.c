#include "api/opengl_names.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

// In the order of their groups' names, then of their values. Texts are offsets.
struct constant {
    uint32_t group;
    uint32_t value;
    uint32_t name;
};

#include "opengl_constants.inc"

struct key {
    const char *group;
    size_t length;
    uint64_t value;
};

static int compare_with_key(const void *key_item, const void *constant_item)
{
    const struct key *key = key_item;
    const struct constant *constant = constant_item;
    const char *group = texts + constant->group;
    int order = strncmp(key->group, group, key->length);
    return order ? order : group[key->length] ? -1 : COMPARE(key->value, constant->value);
}

const char *opengl_name_in_group(const char *group, uint64_t value)
{
    const struct constant *found =
        bsearch(&(struct key){group, strcspn(group, " ["), value}, constants, LENGTH(constants),
                sizeof *found, compare_with_key);
    return found ? texts + found->name : NULL;
}

const char *opengl_enum_name(const char *group, uint64_t value)
{
    // The registry's groups lack some of their members.
    bool is_of_window = !strncmp(group, "EGL", 3) || !strncmp(group, "GLX", 3);
    return opengl_name_in_group(group, value)
               ?: is_of_window ? NULL
                               : opengl_name_in_group("Any", value);
}

void opengl_append_enum(struct buffer *out, const char *group, uint64_t value)
{
    // A GLboolean fills only the lowest byte of its register.
    value = strncmp(group, "Boolean", strlen("Boolean")) ? value : (uint8_t)value;
    const char *name = opengl_enum_name(group, value);
    if (name)
        buffer_append_text(out, name);
    else if (value < 0x1000 || value > INT32_MAX)
        buffer_format(out, "%" PRId32, (int32_t)value);
    else
        buffer_format(out, "%#" PRIx64, value);
}

void opengl_append_flags(struct buffer *out, const char *group, uint64_t flags)
{
    const char *whole = flags ? opengl_name_in_group(group, flags) : NULL;
    if (whole)
        return buffer_append_text(out, whole);
    const char *separator = "";
    for (uint64_t bit = UINT64_C(1) << 31; bit; bit >>= 1) {
        const char *name = flags & bit ? opengl_name_in_group(group, bit) : NULL;
        if (!name)
            continue;
        buffer_append_text(out, separator);
        buffer_append_text(out, name);
        separator = "|";
        flags &= ~bit;
    }
    if (flags || !*separator)
        buffer_format(out, "%s%#" PRIx64, separator, flags);
}
