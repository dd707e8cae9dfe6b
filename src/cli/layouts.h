// Rows printed for people in the layouts of views/view.h, where a table would not serve.
#pragma once

#include "table/printer.h"

#include <stdio.h>

void layout_overview(const struct kept_table *rows, FILE *stream);
void layout_paragraphs(const struct kept_table *rows, FILE *stream);
void layout_listing(const struct kept_table *rows, struct print_settings settings, FILE *stream);

// A lone document's heading goes to stderr, so that the document can be saved as a file.
void layout_documents(const struct kept_table *rows, FILE *stream);
