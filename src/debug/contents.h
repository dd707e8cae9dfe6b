// A buffer, an image or an SVM allocation, as rows of typed elements.
#pragma once

#include "debug/elements.h"
#include "debug/view.h"

// Its bytes belong to the session, and last until other memory is asked for or the program goes on.
struct contents {
    const uint8_t *bytes; // of the first element
    uint64_t offset_bytes;
    struct element element;
    uint64_t count;
    uint64_t size[3]; // the last row of a buffer may be short
    uint64_t pitch_bytes[3];
    bool has_rows; // else the rows are of our choosing
    bool is_image;
    bool is_bottom_up; // a picture has row 0 at the bottom, as OpenGL does
    bool is_opaque;    // a picture leaves its alpha out, unless asked
    const char *note;  // which state of the memory it is; may be NULL
};

// On the session's thread.
bool contents_open(struct debugger *debugger, const struct debug_question *question,
                   struct contents *contents, struct error *error);

// From the first element's.
static inline uint64_t contents_offset(const struct contents *contents, uint64_t index)
{
    uint64_t row = index / contents->size[0];
    return index % contents->size[0] * contents->pitch_bytes[0] +
           row % contents->size[1] * contents->pitch_bytes[1] +
           row / contents->size[1] * contents->pitch_bytes[2];
}

struct contents_range {
    double minimum, maximum; // of the finite values; NaN where there are none
    int64_t nan_count, infinity_count;
};

// Of one component, or with -1 of all.
struct contents_range contents_range(const struct contents *contents, int component);

// In export.c. `format` is raw, csv, npy or png.
bool contents_write(const struct contents *contents, const struct debug_layout *layout,
                    const char *format, FILE *stream, struct error *error);

// In picture.c.
bool contents_write_picture(const struct contents *contents, const struct debug_layout *layout,
                            FILE *stream, struct error *error);
