#include "base/buffer.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(struct buffer *buffer, size_t extra_bytes)
{
    buffer->data = array_grow(buffer->data, &buffer->capacity, buffer->size + extra_bytes + 1, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    char brief[256];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)GREATER(vsnprintf(brief, sizeof brief, format, arguments), 0);
    va_end(arguments);
    if (length < sizeof brief) {
        buffer_append(buffer, brief, length);
        return;
    }
    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, length), length + 1, format, arguments);
    va_end(arguments);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
