// Reading compilers' output a line at a time.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// What follows the prefix, or NULL where the text does not start with it.
static inline const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static inline char *text_skip_blanks(const char *text)
{
    return (char *)text + strspn(text, " \t");
}

static inline char *text_trim(char *text)
{
    size_t length = strlen(text);
    while (length && strchr(" \t\r", text[length - 1]))
        text[--length] = '\0';
    return text_skip_blanks(text);
}

// Cuts the next line off a text that may be written to. NULL after the last.
static inline char *text_next_line(char **rest)
{
    return *rest && **rest ? strsep(rest, "\n") : NULL;
}

// The number after the first `label` in the text, or `otherwise`.
static inline int64_t text_number_after(const char *text, const char *label, int64_t otherwise)
{
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : otherwise;
}
