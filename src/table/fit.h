// Fits untrusted text to a terminal's width, escaping it on the way.
#pragma once

#include "base/buffer.h"

#include <stdio.h>

#define FIT_NARROWEST 80

// The terminal's width, within what reads well.
size_t fit_line_width(FILE *stream);

// Takes exactly this width, which is 3 or more. A text that is too long ends in dots.
void fit_field(struct buffer *out, const char *text, size_t width);

// Breaks between words, and indents the lines after the first. The indent is no part of the width.
void fit_wrapped(struct buffer *out, const char *text, int indent, size_t width, size_t line_limit);

// Drops the spaces at the end of the line, and ends it.
void fit_end_line(struct buffer *out);
