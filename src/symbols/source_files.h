// The source files that a capture names, and the text of those that frames lie in.
#pragma once

#include "base/intern.h"
#include "capture/writer.h"
#include "symbols/debug_info.h"

// Set `writer` and leave the rest zero.
struct source_files {
    struct capture_writer *writer;
    struct intern_set paths;
    struct map by_text_address;
    struct map kept;
};

void source_files_free(struct source_files *files);

// The identifier of the place's file, or 0.
uint32_t source_files_add(struct source_files *files, const struct source_place *place);

// For the whole process: where to look for files that are not where they were compiled. The list
// must outlast all recording.
void source_files_search(const char *const *folders, size_t count);

// Stores the file's text, once, if it can be read.
void source_files_keep(struct source_files *files, uint32_t file, const struct module *module);
