#include "analysis/bundle.h"

void bundle_add(struct buffer *bundle, const char *name, const void *data, size_t size)
{
    uint64_t stored_size = size;
    buffer_append(bundle, name, strlen(name) + 1);
    buffer_append(bundle, &stored_size, sizeof stored_size);
    buffer_append(bundle, data, size);
    buffer_append_byte(bundle, '\0');
}

void bundle_add_text(struct buffer *bundle, const char *name, const char *text)
{
    bundle_add(bundle, name, text, strlen(text));
}

bool bundle_next(struct cursor *bundle, struct bundle_item *item)
{
    if (!bundle->remaining)
        return false;
    item->name = cursor_text(bundle);
    item->size = CURSOR_READ(bundle, uint64_t);
    item->data = cursor_take(bundle, item->size);
    bundle->overran |= CURSOR_READ(bundle, char) != '\0';
    return !bundle->overran;
}

struct bundle_item bundle_find(const struct buffer *bundle, const char *name)
{
    struct cursor cursor = cursor_over(bundle->data, bundle->size);
    for (struct bundle_item item; bundle_next(&cursor, &item);)
        if (strcmp(item.name, name) == 0)
            return item;
    return (struct bundle_item){name, "", 0};
}
