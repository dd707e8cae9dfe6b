#include "debug/contents.h"

#include "debug/views/views.h"

#define DEFAULT_COUNT 256

static const struct column layout_columns[] = {
    {"type", COLUMN_TEXT, "Of an element"},
    {"components", COLUMN_INTEGER, "In each", true},
    {"width", COLUMN_COUNT, "Elements in a row"},
    {"height", COLUMN_COUNT, "Rows; a buffer's last may be short"},
    {"depth", COLUMN_COUNT, "Slices"},
    {"count", COLUMN_COUNT, "Elements"},
    {"size_bytes", COLUMN_BYTES, "That they take"},
    {"minimum", COLUMN_REAL, "Of the finite values"},
    {"maximum", COLUMN_REAL, "Of the finite values"},
    {"nans", COLUMN_COUNT, "Values that are not a number"},
    {"infinities", COLUMN_COUNT, "Infinite values"},
    {"is_image", COLUMN_INTEGER, "1 where the layout is an image's own", true},
    {"is_bottom_up", COLUMN_INTEGER, "1 where a picture has row 0 at the bottom", true},
};

static bool open_contents(struct debugger *debugger, const struct debug_question *question,
                          struct contents *contents, struct table *table, struct error *error)
{
    if (!contents_open(debugger, question, contents, error))
        return false;
    if (contents->note)
        table_note(table, "%s", contents->note);
    return true;
}

static bool fill_layout(struct debugger *debugger, const struct debug_question *question,
                        struct table *table, struct error *error)
{
    struct contents contents;
    if (!open_contents(debugger, question, &contents, table, error))
        return false;
    struct contents_range range = contents_range(&contents, -1);
    TABLE_ADD(table, cell_text(element_name(contents.element).text),
              cell_integer((int64_t)contents.element.component_count),
              cell_integer((int64_t)contents.size[0]), cell_integer((int64_t)contents.size[1]),
              cell_integer((int64_t)contents.size[2]), cell_integer((int64_t)contents.count),
              cell_integer((int64_t)(contents.count * contents.element.size_bytes)),
              cell_real(range.minimum), cell_real(range.maximum), cell_integer(range.nan_count),
              cell_integer(range.infinity_count), cell_integer(contents.is_image),
              cell_integer(contents.is_bottom_up));
    return true;
}

DEFINE_DEBUG_VIEW(layout, "The shape of a buffer or an image, and the range of its values",
                  layout_columns, fill_layout);

static const struct column contents_columns[] = {
    {"index", COLUMN_INTEGER, "The element"},
    {"x", COLUMN_INTEGER, "Its place in its row"},
    {"y", COLUMN_INTEGER, "Its row"},
    {"z", COLUMN_INTEGER, "Its slice"},
    {"component", COLUMN_INTEGER, "Of a vector or a pixel, in the order of memory"},
    {"offset_bytes", COLUMN_INTEGER, "From the start of the object"},
    {"value", COLUMN_REAL, "As it is stored; NULL for a NaN or an infinity", true},
    {"text", COLUMN_TEXT, "The same, exactly"},
};

static bool fill_contents(struct debugger *debugger, const struct debug_question *question,
                          struct table *table, struct error *error)
{
    struct contents contents;
    if (!open_contents(debugger, question, &contents, table, error))
        return false;
    uint64_t first = (uint64_t)question->first;
    if (first >= contents.count)
        return fail(error, "%s has %llu elements of %s", question->subject,
                    (unsigned long long)contents.count, element_name(contents.element).text);
    uint64_t end =
        first + LESSER((uint64_t)question->count ?: DEFAULT_COUNT, contents.count - first);
    const struct scalar_type *scalar = contents.element.scalar;
    for (uint64_t index = first; index < end; index++) {
        uint64_t row = index / contents.size[0];
        for (size_t part = 0; part < contents.element.component_count; part++) {
            uint64_t offset = contents_offset(&contents, index) + part * scalar->size_bytes;
            const uint8_t *bytes = contents.bytes + offset;
            if (!TABLE_ADD(table, cell_integer((int64_t)index),
                           cell_integer((int64_t)(index % contents.size[0])),
                           cell_integer((int64_t)(row % contents.size[1])),
                           cell_integer((int64_t)(row / contents.size[1])),
                           cell_integer((int64_t)part),
                           cell_integer((int64_t)(contents.offset_bytes + offset)),
                           cell_real(scalar_read(scalar, bytes)),
                           cell_text(scalar_text(scalar, bytes, question->format).text)))
                return true;
        }
    }
    return true;
}

DEFINE_DEBUG_VIEW(contents, "The elements of a buffer or an image", contents_columns,
                  fill_contents);
