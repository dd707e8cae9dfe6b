// Writes what names frames: their functions and lines, and the code and source around samples.
// It belongs to one thread at a time.
#pragma once

#include "capture/writer.h"
#include "symbols/module.h"

struct frame_request {
    struct module *module;
    uint64_t address;
    uint32_t frame;
    bool needs_name;
    bool needs_code;
};

struct symbolizer;

struct symbolizer *symbolizer_new(struct capture_writer *writer);
void symbolizer_allow_downloads(struct symbolizer *symbolizer);
void symbolizer_free(struct symbolizer *symbolizer);

// Frames that may find a name later are kept until `is_last`.
void symbolizer_run(struct symbolizer *symbolizer, const struct frame_request *requests,
                    size_t count, bool is_last);
