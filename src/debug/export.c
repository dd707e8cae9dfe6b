// Memory as a file for other tools.
#include "base/buffer.h"
#include "debug/contents.h"
#include "debug/session.h"

#define NUMPY_ALIGNMENT 64

// Without the gaps that a stride, a pitch or a vector of 3 leaves.
static void write_packed(const struct contents *contents, size_t element_bytes, FILE *stream)
{
    for (uint64_t row = 0; row < contents->count; row += contents->size[0]) {
        const uint8_t *bytes = contents->bytes + contents_offset(contents, row);
        uint64_t count = LESSER(contents->size[0], contents->count - row);
        if (contents->pitch_bytes[0] == element_bytes)
            fwrite(bytes, element_bytes, count, stream);
        else
            for (uint64_t x = 0; x < count; x++)
                fwrite_unlocked(bytes + x * contents->pitch_bytes[0], element_bytes, 1, stream);
    }
}

static size_t used_bytes(const struct element *element)
{
    return element->component_count * element->scalar->size_bytes;
}

static void write_csv(const struct contents *contents, FILE *stream)
{
    const struct element *element = &contents->element;
    uint64_t width = contents->has_rows ? contents->size[0] : 1;
    for (uint64_t index = 0; index < contents->count; index++) {
        const uint8_t *bytes = contents->bytes + contents_offset(contents, index);
        for (size_t part = 0; part < element->component_count; part++) {
            if (part || index % width)
                fputc_unlocked(',', stream);
            fputs_unlocked(
                scalar_text(element->scalar, bytes + part * element->scalar->size_bytes, 0).text,
                stream);
        }
        if ((index + 1) % width == 0 || index + 1 == contents->count)
            fputc_unlocked('\n', stream);
    }
}

static bool write_numpy(const struct contents *contents, FILE *stream, struct error *error)
{
    static const char kinds[] = {
        [SCALAR_SIGNED] = 'i', [SCALAR_UNSIGNED] = 'u', [SCALAR_FLOAT] = 'f'};
    const struct element *element = &contents->element;
    if (contents->has_rows && contents->count % contents->size[0])
        return fail(error, "%llu elements do not make whole rows of %llu",
                    (unsigned long long)contents->count, (unsigned long long)contents->size[0]);
    AUTO(buffer_free) struct buffer header = {0};
    buffer_format(&header, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                  kinds[element->scalar->kind], element->scalar->size_bytes);
    if (!contents->has_rows)
        buffer_format(&header, "%llu, ", (unsigned long long)contents->count);
    for (size_t axis = contents->size[2] > 1 ? 3 : 2; contents->has_rows && axis-- > 0;)
        buffer_format(&header, "%llu, ", (unsigned long long)contents->size[axis]);
    if (element->component_count > 1)
        buffer_format(&header, "%zu, ", element->component_count);
    buffer_append_text(&header, ")}");
    static const char magic[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0};
    while ((sizeof magic + sizeof(uint16_t) + header.size + 1) % NUMPY_ALIGNMENT)
        buffer_append_byte(&header, ' ');
    buffer_append_byte(&header, '\n');
    fwrite(magic, sizeof magic, 1, stream);
    fwrite(&(uint16_t){(uint16_t)header.size}, sizeof(uint16_t), 1, stream);
    fputs(header.data, stream);
    write_packed(contents, used_bytes(element), stream);
    return true;
}

bool contents_write(const struct contents *contents, const struct debug_layout *layout,
                    const char *format, FILE *stream, struct error *error)
{
    bool succeeded = true;
    if (!strcasecmp(format, "raw"))
        write_packed(contents, used_bytes(&contents->element), stream);
    else if (!strcasecmp(format, "csv"))
        write_csv(contents, stream);
    else if (!strcasecmp(format, "npy"))
        succeeded = write_numpy(contents, stream, error);
    else if (!strcasecmp(format, "png"))
        succeeded = contents_write_picture(contents, layout, stream, error);
    else
        return fail(error, "memory can be saved as raw, csv, npy or png, not as %s", format);
    return succeeded &&
           ((fflush(stream) == 0 && !ferror(stream)) || fail(error, "cannot write the file: %m"));
}

struct export
{
    struct debug_question question;
    const char *format;
    FILE *stream;
};

static bool export(struct debugger *debugger, void *context, struct error *error)
{
    struct export *job = context;
    struct debug_layout *layout = &job->question.layout;
    struct contents contents;
    // Every byte, whatever the type that the kernel takes it as.
    if (!strcasecmp(job->format, "raw") && !layout->type && !layout->stride_bytes)
        layout->type = "uchar";
    return contents_open(debugger, &job->question, &contents, error) &&
           contents_write(&contents, layout, job->format, job->stream, error);
}

bool debugger_export(struct debugger *debugger, const struct debug_question *question,
                     const char *format, FILE *stream, struct error *error)
{
    return session_call(debugger, export, &(struct export){*question, format, stream}, error);
}
