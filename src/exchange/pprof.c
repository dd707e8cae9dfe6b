// pprof's profile.proto, compressed with gzip. Its identifiers are our indexes plus 1.
#include "base/intern.h"
#include "exchange/export.h"
#include "model/profile.h"
#include "model/run.h"
#include "table/escape.h"

#define ZLIB_CONST
#include <zlib.h>

// Field numbers of the outermost message. Those of the others stand where they are written.
enum {
    FIELD_SAMPLE_TYPE = 1,
    FIELD_SAMPLE = 2,
    FIELD_MAPPING = 3,
    FIELD_LOCATION = 4,
    FIELD_FUNCTION = 5,
    FIELD_STRING = 6,
    FIELD_TIME = 9,
    FIELD_DURATION = 10,
    FIELD_PERIOD_TYPE = 11,
    FIELD_PERIOD = 12,
    FIELD_COMMENT = 13,
};

struct encoder {
    struct export_job *job;
    const struct stacks *stacks;
    z_stream zip;
    struct buffer encoded; // not yet compressed
    struct buffer message;
    struct buffer inner;
    struct buffer text;
    struct intern_set strings;
    struct map functions; // by our function and file: its id
    struct map frames;    // those written
    struct map modules;   // likewise
};

static void free_encoder(struct encoder *encoder)
{
    deflateEnd(&encoder->zip);
    buffer_free(&encoder->encoded);
    buffer_free(&encoder->message);
    buffer_free(&encoder->inner);
    buffer_free(&encoder->text);
    intern_free(&encoder->strings);
    map_free(&encoder->functions);
    map_free(&encoder->frames);
    map_free(&encoder->modules);
}

static void put_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_append_byte(out, (char)(value | 0x80));
    buffer_append_byte(out, (char)value);
}

static void put_number(struct buffer *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

// Leaves `content` empty.
static void put_nested(struct buffer *out, unsigned field, struct buffer *content)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, content->size);
    buffer_append(out, content->data, content->size);
    buffer_truncate(content, 0);
}

static void compress_encoded(struct encoder *encoder, int flush)
{
    encoder->zip.next_in = (const Bytef *)encoder->encoded.data;
    encoder->zip.avail_in = (uInt)encoder->encoded.size;
    do {
        Bytef block[16384];
        encoder->zip.next_out = block;
        encoder->zip.avail_out = sizeof block;
        deflate(&encoder->zip, flush);
        buffer_append(&encoder->job->pending, block, sizeof block - encoder->zip.avail_out);
    } while (!encoder->zip.avail_out);
    buffer_truncate(&encoder->encoded, 0);
}

static void end_message(struct encoder *encoder, unsigned field)
{
    put_nested(&encoder->encoded, field, &encoder->message);
    if (encoder->encoded.size >= 65536)
        compress_encoded(encoder, Z_NO_FLUSH);
}

// pprof prints names as they are, so they are made safe for a terminal here.
static uint64_t string_of(struct encoder *encoder, const char *text)
{
    size_t known = encoder->strings.entries.count;
    size_t number = intern_text(&encoder->strings, export_name(encoder->job, text ? text : ""));
    if (number == known) {
        escape_terminal(&encoder->text, interned_text(&encoder->strings, number));
        put_nested(&encoder->encoded, FIELD_STRING, &encoder->text);
    }
    return number;
}

static void write_value_type(struct encoder *encoder, unsigned field, const char *type,
                             const char *unit)
{
    put_number(&encoder->message, 1, string_of(encoder, type));
    put_number(&encoder->message, 2, string_of(encoder, unit));
    end_message(encoder, field);
}

static void write_mapping(struct encoder *encoder, uint32_t index)
{
    if ((*map_insert(&encoder->modules, index))++)
        return;
    const struct code_module *module = &encoder->stacks->modules.items[index];
    struct buffer *out = &encoder->message;
    put_number(out, 1, index + 1);
    put_number(out, 5, string_of(encoder, encoder->job->redacts ? module->name : module->path));
    put_number(out, 6, string_of(encoder, module->build_id));
    // It has functions, files, lines and inlined frames, so pprof need not look for the binary.
    for (unsigned field = 7; field <= 10; field++)
        put_number(out, field, true);
    end_message(encoder, FIELD_MAPPING);
}

// A line's file is its function's, so a function with lines in several files becomes several.
static uint64_t function_of(struct encoder *encoder, const struct location *location)
{
    uint32_t file = encoder->job->redacts ? 0 : location->file;
    uint64_t *id = map_insert(&encoder->functions, (uint64_t)location->function << 32 | file);
    if (!*id) {
        *id = encoder->functions.count;
        put_number(&encoder->message, 1, *id);
        put_number(&encoder->message, 2,
                   string_of(encoder, stacks_function_name(encoder->stacks, location->function)));
        put_number(&encoder->message, 4, string_of(encoder, encoder->stacks->files.items[file]));
        end_message(encoder, FIELD_FUNCTION);
    }
    return *id;
}

static void write_location(struct encoder *encoder, uint32_t index)
{
    if ((*map_insert(&encoder->frames, index))++)
        return;
    const struct code_frame *frame = &encoder->stacks->frames.items[index];
    const struct location *locations = stacks_locations(encoder->stacks, frame);
    write_mapping(encoder, frame->module);
    for (size_t depth = 0; depth < frame->location_count; depth++)
        function_of(encoder, &locations[depth]); // written now, not in the middle of this message
    put_number(&encoder->message, 1, index + 1);
    put_number(&encoder->message, 2, frame->module + 1);
    put_number(&encoder->message, 3, frame->address);
    for (size_t depth = frame->location_count; depth--;) {
        put_number(&encoder->inner, 1, function_of(encoder, &locations[depth]));
        put_number(&encoder->inner, 2, locations[depth].line);
        put_nested(&encoder->message, 4, &encoder->inner);
    }
    end_message(encoder, FIELD_LOCATION);
}

static void write_sample(struct encoder *encoder, uint32_t stack, struct share share)
{
    const struct stack_node *nodes = encoder->stacks->nodes.items;
    AUTO(buffer_free) struct buffer path = {0};
    do {
        write_location(encoder, nodes[stack].frame);
        put_varint(&path, nodes[stack].frame + 1);
    } while ((stack = nodes[stack].parent));
    put_nested(&encoder->message, 1, &path);
    put_varint(&encoder->inner, (uint64_t)share.samples);
    put_varint(&encoder->inner, (uint64_t)share.weight);
    put_nested(&encoder->message, 2, &encoder->inner);
    end_message(encoder, FIELD_SAMPLE);
}

static void write_header(struct encoder *encoder, const struct sampled_event *event)
{
    const struct run *run = model_run(encoder->job->model);
    const char *type = event->is_time ? "cpu" : event->name;
    const char *unit = event->is_time ? "nanoseconds" : "count";
    string_of(encoder, "");
    write_value_type(encoder, FIELD_SAMPLE_TYPE, "samples", "count");
    write_value_type(encoder, FIELD_SAMPLE_TYPE, type, unit);
    write_value_type(encoder, FIELD_PERIOD_TYPE, type, unit);
    if (event->period > 0)
        put_number(&encoder->encoded, FIELD_PERIOD, (uint64_t)event->period);
    if (run->start_real_time_ns > 0)
        put_number(&encoder->encoded, FIELD_TIME, (uint64_t)run->start_real_time_ns);
    put_number(&encoder->encoded, FIELD_DURATION,
               (uint64_t)run_recorded_ns(run, encoder->job->filter));
    FOR_EACH (note, &encoder->job->notes->notes)
        put_number(&encoder->encoded, FIELD_COMMENT, string_of(encoder, *note));
}

// pprof takes the first mapping for the program.
static void write_program_mapping(struct encoder *encoder, const struct profile *profile)
{
    const struct stacks *stacks = encoder->stacks;
    for (uint32_t stack = 0; stack < stacks->nodes.count; stack++) {
        uint32_t node = profile->by_stack[stack].samples ? stack : 0;
        for (; node; node = stacks->nodes.items[node].parent) {
            uint32_t index = stacks->frames.items[stacks->nodes.items[node].frame].module;
            const struct code_module *module = &stacks->modules.items[index];
            if (index && !module->is_kernel && *module->name != '[' &&
                !strstr(module->name, ".so")) {
                write_mapping(encoder, index);
                return;
            }
        }
    }
}

bool export_pprof(struct export_job *job, struct error *error)
{
    enum {
        WINDOW_WITH_GZIP_HEADER = 15 + 16
    };
    AUTO(profile_free) struct profile profile = {0};
    if (!export_profile(job, &profile, error))
        return false;
    AUTO(free_encoder) struct encoder encoder = {job, profile.stacks};
    if (deflateInit2(&encoder.zip, Z_BEST_SPEED, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return fail(error, "there is no memory to compress the profile");
    write_header(&encoder, profile.event);
    write_program_mapping(&encoder, &profile);
    for (uint32_t stack = 0; stack < profile.stacks->nodes.count && export_goes_on(job); stack++)
        if (profile.by_stack[stack].samples)
            write_sample(&encoder, stack, profile.by_stack[stack]);
    compress_encoded(&encoder, Z_FINISH);
    return true;
}
