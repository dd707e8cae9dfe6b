// Names come from other people's programs and captures. These keep them text in each medium, and
// turn bytes that are not UTF-8 into U+FFFD.
#pragma once

#include "base/buffer.h"

// A quoted JSON string.
void escape_json(struct buffer *out, const char *text);

// One CSV field. What a spreadsheet would run as a formula gets a leading apostrophe.
void escape_csv(struct buffer *out, const char *text);

// One line for a terminal, with control characters spelled out. Returns its width in columns.
size_t escape_terminal(struct buffer *out, const char *text);

// The same for a block of text: newlines and tabs stay.
void escape_terminal_lines(struct buffer *out, const char *text);
