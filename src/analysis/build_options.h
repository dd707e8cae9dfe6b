// OpenCL build options. Only those on a list reach the compiler: clang has others that read and
// write files or load plug-ins, and options may come from someone else's capture.
#pragma once

#include "analysis/job.h"
#include "base/arena.h"

// Splits at blanks as clBuildProgram does, minding quotes, and joins -D, -U and -I to their values.
void build_options_split(const char *text, struct arena *arena, word_list *words);

// Adds one such word, which must outlive the list.
bool build_options_add(word_list *options, const char *word, struct error *error);
