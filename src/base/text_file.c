#include "base/text_file.h"

#include <iconv.h>
#include <stdint.h>

static bool convert_from_utf16(struct buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    struct buffer converted = {0};
    char *in = text->data;
    size_t in_left = text->size;
    size_t out_left = 2 * text->size;
    char *out = buffer_extend(&converted, out_left);
    bool is_whole = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    iconv_close(converter);
    buffer_truncate(&converted, converted.size - out_left);
    buffer_free(text);
    *text = converted;
    return is_whole;
}

bool text_file_read(const char *path, size_t limit_bytes, struct buffer *text, struct error *error)
{
    if (!file_read(path, limit_bytes, text, error))
        return false;
    const char *start = buffer_text(text);
    if (strncmp(start, "\xff\xfe", 2) == 0 || strncmp(start, "\xfe\xff", 2) == 0)
        return convert_from_utf16(text) ||
               fail_with_remedy(error, "save it as UTF-8", "%s is not valid UTF-16", path);
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0) {
        memmove(text->data, start + 3, text->size - 3);
        buffer_truncate(text, text->size - 3);
    }
    return true;
}
