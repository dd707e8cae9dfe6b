#include "api/arguments.h"

#include "api/names.h"
#include "api/opencl.h"
#include "api/opengl_names.h"
#include "api/signature.h"
#include "base/cursor.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// One parameter's share of the words.
struct argument {
    const struct parameter *parameter;
    bool is_output;
    uint64_t word;      // the value, the list word, or a value's object word or list word
    uint64_t value_tag; // of a kernel argument
    struct cursor items;
};

struct walk {
    const struct signature *signature;
    struct cursor words;
    size_t step; // over the parameters twice, for inputs and outputs, and then the result
};

struct signature *signature_parse(const char *parameters)
{
    size_t size = strlen(parameters) + 1;
    struct signature *signature = memory_allocate(1, sizeof *signature + size);
    signature_read(memcpy(signature + 1, parameters, size), signature);
    return signature;
}

void signature_free(struct signature *signature)
{
    free(signature);
}

static bool is_recorded_input(enum parameter_type type)
{
    return type > TYPE_UNUSED && type < TYPE_STATUS;
}

static const struct parameter *next_parameter(struct walk *walk)
{
    const struct signature *signature = walk->signature;
    while (walk->step < 2 * signature->count) {
        bool wants_output = walk->step >= signature->count;
        const struct parameter *parameter =
            &signature->parameters[walk->step++ - (wants_output ? signature->count : 0)];
        if (wants_output ? parameter->type == TYPE_NEW_OBJECT || parameter->type == TYPE_NEW_NAMES
                         : is_recorded_input(parameter->type))
            return parameter;
    }
    enum parameter_type type = signature->result.type;
    bool has_result = type == TYPE_NEW_OBJECT || (type > TYPE_UNUSED && type < TYPE_GIVEN);
    return walk->step++ == 2 * signature->count && has_result ? &signature->result : NULL;
}

static bool next_argument(struct walk *walk, struct argument *argument)
{
    *argument = (struct argument){.parameter = next_parameter(walk)};
    if (!argument->parameter)
        return false;
    enum parameter_type type = argument->parameter->type;
    argument->is_output = walk->step > walk->signature->count;
    if (type == TYPE_VALUE)
        argument->value_tag = CURSOR_READ(&walk->words, uint64_t);
    if (type != TYPE_VALUE || argument->value_tag > VALUE_HIDDEN)
        argument->word = CURSOR_READ(&walk->words, uint64_t);
    bool has_bytes = type == TYPE_TEXT || argument->value_tag == VALUE_BYTES;
    bool has_items =
        has_bytes || type == TYPE_NEW_NAMES || (type >= TYPE_OBJECTS && type <= TYPE_IMAGE);
    if (has_items && argument->word < LIST_UNREADABLE) {
        size_t size = (size_t)(uint32_t)argument->word * (has_bytes ? 1 : sizeof(uint64_t));
        argument->items = cursor_over(cursor_take(&walk->words, (size + 7) & ~(size_t)7), size);
    }
    return !walk->words.overran;
}

static void append_number(struct buffer *out, uint64_t number)
{
    char digits[20];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    buffer_append(out, first, (size_t)(digits + sizeof digits - first));
}

static void append_address(struct buffer *out, uint64_t address)
{
    if (address)
        buffer_format(out, "0x%" PRIx64, address);
    else
        buffer_append_text(out, "NULL");
}

static void append_object(struct buffer *out, enum object_kind kind, uint64_t word)
{
    if (!WORD_NUMBER(word)) {
        append_address(out, word & ~WORD_UNKNOWN_HANDLE);
        return;
    }
    buffer_append_text(out, word & WORD_IMAGE  ? "Image"
                            : word & WORD_PIPE ? "Pipe"
                                               : object_kind_name(kind));
    buffer_append_byte(out, '#');
    append_number(out, WORD_NUMBER(word));
}

static void append_enum(struct buffer *out, uint64_t value)
{
    const char *name = opencl_enum_name(value);
    if (name)
        buffer_append_text(out, name);
    else
        buffer_format(out, "%#" PRIx64, value);
}

// With the fewest digits that give the same number back.
static void append_real(struct buffer *out, double value, bool is_single)
{
    char text[32];
    for (int digits = is_single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (is_single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    buffer_append_text(out, text);
}

static void append_scalar(struct buffer *out, const struct parameter *parameter, uint64_t word)
{
    union {
        uint64_t word;
        float single;
        double whole;
    } bits = {word};
    switch (parameter->item_type) {
    case TYPE_INT:
        return buffer_format(out, "%" PRId32, (int32_t)word);
    case TYPE_LONG:
        return buffer_format(out, "%" PRId64, (int64_t)word);
    case TYPE_FLOAT:
        return append_real(out, bits.single, true);
    case TYPE_DOUBLE:
        return append_real(out, bits.whole, false);
    case TYPE_GL_ENUM:
        return opengl_append_enum(out, parameter->flag_set, word);
    case TYPE_GL_FLAGS:
        return opengl_append_flags(out, parameter->flag_set, word);
    case TYPE_REDUNDANT:
        return buffer_append_text(out, "redundant");
    default:
        return append_number(out, word);
    }
}

static void append_property(struct buffer *out, struct cursor *items)
{
    uint64_t name = CURSOR_READ(items, uint64_t);
    uint64_t value = CURSOR_READ(items, uint64_t);
    append_enum(out, name);
    buffer_append_text(out, ": ");
    if (name == CL_CONTEXT_PLATFORM)
        append_object(out, OBJECT_PLATFORM, value);
    else if (name == CL_QUEUE_PROPERTIES)
        opencl_append_flags(out, "queue", value);
    else if (name == CL_SAMPLER_ADDRESSING_MODE || name == CL_SAMPLER_FILTER_MODE)
        append_enum(out, value);
    else if (value >> 32)
        append_address(out, value);
    else
        append_number(out, value);
}

static void append_item(struct buffer *out, struct argument *argument, size_t index)
{
    static const char *const image_fields[] = {"width",      "height",    "depth",
                                               "array_size", "row_pitch", "slice_pitch"};
    enum parameter_type type = argument->parameter->type;
    if (type == TYPE_PROPERTIES) {
        append_property(out, &argument->items);
        return;
    }
    uint64_t word = CURSOR_READ(&argument->items, uint64_t);
    if (type == TYPE_IMAGE && index && index <= LENGTH(image_fields))
        buffer_format(out, "%s: %" PRIu64, image_fields[index - 1], word);
    else if (type == TYPE_OBJECTS)
        append_object(out, argument->parameter->object_kind, word);
    else if (type == TYPE_ENUMS || type == TYPE_IMAGE)
        append_enum(out, word);
    else
        append_scalar(out, argument->parameter, word);
}

static void append_list(struct buffer *out, struct argument *argument)
{
    if (argument->word >= LIST_UNREADABLE) {
        buffer_append_text(out, argument->word == LIST_NULL ? "NULL" : "(unreadable)");
        return;
    }
    const char *more = argument->word & LIST_CUT ? "..." : "";
    struct cursor *items = &argument->items;
    if (argument->parameter->type == TYPE_TEXT) {
        buffer_format(out, "\"%.*s%s\"", (int)items->remaining, (const char *)items->next, more);
        return;
    }
    buffer_append_byte(out, '[');
    for (size_t index = 0; items->remaining; index++) {
        if (index)
            buffer_append_text(out, argument->value_tag ? " " : ", ");
        if (argument->value_tag)
            buffer_format(out, "%02x", CURSOR_READ(items, uint8_t));
        else
            append_item(out, argument, index);
    }
    buffer_append_text(out, more);
    buffer_append_byte(out, ']');
}

static void append_value(struct buffer *out, struct argument *argument)
{
    static const enum object_kind kinds[] = {[VALUE_MEMORY] = OBJECT_MEMORY,
                                             [VALUE_SAMPLER] = OBJECT_SAMPLER,
                                             [VALUE_QUEUE] = OBJECT_QUEUE};
    if (argument->value_tag == VALUE_BYTES)
        append_list(out, argument);
    else if (argument->value_tag > VALUE_HIDDEN && argument->value_tag < LENGTH(kinds))
        append_object(out, kinds[argument->value_tag], argument->word);
    else
        buffer_append_text(out, argument->value_tag == VALUE_NULL ? "NULL" : "(not kept)");
}

static void append_argument(struct buffer *out, struct argument *argument)
{
    uint64_t word = argument->word;
    switch (argument->parameter->type) {
    case TYPE_UINT:
    case TYPE_SIZE:
    case TYPE_INT:
    case TYPE_LONG ... TYPE_REDUNDANT:
        return append_scalar(out, argument->parameter, word);
    case TYPE_BOOL:
        return buffer_append_text(out, word ? "CL_TRUE" : "CL_FALSE");
    case TYPE_ENUM:
        return append_enum(out, word);
    case TYPE_FLAGS:
        return opencl_append_flags(out, argument->parameter->flag_set, word);
    case TYPE_ADDRESS:
        return append_address(out, word);
    case TYPE_GIVEN:
        return buffer_append_text(out, word ? "(given)" : "NULL");
    case TYPE_OBJECT:
    case TYPE_NEW_OBJECT:
        return append_object(out, argument->parameter->object_kind, word);
    case TYPE_VALUE:
        return append_value(out, argument);
    default:
        return append_list(out, argument);
    }
}

void arguments_format(const struct signature *signature, const void *data, size_t size,
                      struct buffer *out)
{
    struct walk walk = {signature, cursor_over(data, size)};
    size_t start = out->size;
    bool has_output = false;
    for (struct argument argument; next_argument(&walk, &argument);) {
        enum parameter_type type = argument.parameter->type;
        if (argument.is_output && !argument.word &&
            (type == TYPE_NEW_OBJECT || type == TYPE_ADDRESS || type == TYPE_REDUNDANT))
            continue;
        if (argument.is_output && !has_output)
            buffer_append_text(out, out->size > start ? " -> " : "-> ");
        else if (out->size > start)
            buffer_append_text(out, ", ");
        has_output = argument.is_output;
        if (!argument.is_output) {
            buffer_append(out, argument.parameter->name, argument.parameter->name_length);
            buffer_append_byte(out, '=');
        }
        append_argument(out, &argument);
    }
}

bool arguments_find(const struct signature *signature, const void *data, size_t size,
                    const char *name, uint64_t *value)
{
    struct walk walk = {signature, cursor_over(data, size)};
    size_t length = strlen(name);
    for (struct argument argument; next_argument(&walk, &argument);) {
        const struct parameter *parameter = argument.parameter;
        if (parameter->name_length != length || memcmp(parameter->name, name, length) != 0)
            continue;
        if (parameter->type == TYPE_VALUE && argument.value_tag != VALUE_MEMORY)
            return false;
        *value = argument.items.remaining >= sizeof *value ? CURSOR_READ(&argument.items, uint64_t)
                                                           : argument.word;
        if (parameter->object_kind || parameter->type == TYPE_VALUE)
            *value = WORD_NUMBER(*value);
        return true;
    }
    return false;
}
