// Command lines as text, quoted as a POSIX shell quotes them. Nothing is ever expanded.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

#include <stdbool.h>

typedef ARRAY(char *) shell_words;

// Appends the words. False where a quote is left open.
bool words_split(const char *text, struct arena *arena, shell_words *words);

void words_append_quoted(struct buffer *line, const char *word);
