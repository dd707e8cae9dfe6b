#include "expression/display.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE_LIMIT_BYTES 1000
#define ELEMENT_LIMIT 64

struct display {
    struct expression_world *world;
    char format;
    struct buffer *out;
    size_t end; // the size of `out` past which parts are left out
};

static void add_real(struct buffer *out, const struct datatype *type, double value)
{
    if (isnan(value)) {
        buffer_append_text(out, "nan");
        return;
    }
    char text[40];
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (scalar_fit(type, (union scalar){.real = strtod(text, NULL)}).real == value)
            break;
    }
    // With few digits, %g writes 100 as 1e+02.
    if (strstr(text, "e+") && fabs(value) < (type->size_bytes == 8 ? 1e15 : 1e7))
        snprintf(text, sizeof text, "%.0f", value);
    buffer_append_text(out, text);
}

static void add_sampler(uint64_t bits, struct buffer *out)
{
    static const char *const addressing[8] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT",
                                              "MIRRORED_REPEAT"};
    buffer_format(out, "CLK_NORMALIZED_COORDS_%s | CLK_ADDRESS_%s | CLK_FILTER_%s",
                  bits & 1 ? "TRUE" : "FALSE", addressing[bits >> 1 & 7] ?: "?",
                  bits & 0x20 ? "LINEAR" : "NEAREST");
}

static void add_integer(struct display *display, const struct datatype *type, union scalar value)
{
    uint64_t bits = value.bits & UINT64_MAX >> (64 - 8 * type->size_bytes);
    if (display->format == 'x') {
        buffer_format(display->out, "0x%lx", bits);
        return;
    }
    if (display->format == 't') {
        buffer_append_text(display->out, "0b");
        for (int bit = 63 - __builtin_clzll(bits | 1); bit >= 0; bit--)
            buffer_append_byte(display->out, bits >> bit & 1 ? '1' : '0');
        return;
    }
    if (!strcmp(type->name, "sampler_t")) {
        add_sampler(bits, display->out);
        return;
    }
    const char *name = !type->is_boolean || value.bits > 1 ? NULL : value.bits ? "true" : "false";
    for (size_t index = 0; !name && index < type->count; index++)
        if (scalar_fit(type, (union scalar){.integer = type->members[index].value}).bits ==
            value.bits)
            name = type->members[index].name;
    if (name)
        buffer_append_text(display->out, name);
    else
        buffer_format(display->out, type->is_signed ? "%ld" : "%lu", value.bits);
}

static void add_component(const struct datatype *vector, uint64_t index, struct buffer *out)
{
    if (vector->count <= 4)
        buffer_append_byte(out, "xyzw"[index]);
    else
        buffer_format(out, "s%lx", index);
}

// Names the part of `whole` that is a `part` at this offset, if there is one.
static bool add_path(const struct datatype *whole, int64_t offset_bytes,
                     const struct datatype *part, struct buffer *out)
{
    if (!offset_bytes && whole->kind == part->kind && whole->size_bytes == part->size_bytes)
        return true;
    size_t start = out->size;
    for (size_t index = 0; whole->kind == DATATYPE_RECORD && index < whole->count; index++) {
        const struct datatype_member *member = &whole->members[index];
        uint64_t inner = (uint64_t)offset_bytes - (uint64_t)member->value;
        buffer_format(out, ".%s", member->name);
        if (inner < member->type->size_bytes && add_path(member->type, (int64_t)inner, part, out))
            return true;
        buffer_truncate(out, start);
    }
    if (whole->kind != DATATYPE_ARRAY && whole->kind != DATATYPE_VECTOR)
        return false;
    int64_t unit = (int64_t)whole->element->size_bytes;
    if (unit <= 0)
        return false;
    int64_t rest = offset_bytes % unit, index = offset_bytes / unit - (rest < 0);
    if (whole->kind == DATATYPE_VECTOR && (uint64_t)index >= whole->count)
        return false;
    buffer_format(out, whole->kind == DATATYPE_ARRAY ? "[%ld]" : ".", index);
    if (whole->kind == DATATYPE_VECTOR)
        add_component(whole, (uint64_t)index, out);
    return add_path(whole->element, rest < 0 ? rest + unit : rest, part, out);
}

void display_place(struct expression_memory memory, const struct datatype *type, struct buffer *out)
{
    size_t start = out->size;
    // A buffer that is passed twice has its other names in parentheses.
    const char *remark = strstr(memory.name, " (");
    buffer_append(out, memory.name, remark ? (size_t)(remark - memory.name) : strlen(memory.name));
    if (memory.type && add_path(memory.type, memory.offset_bytes, type, out))
        return;
    buffer_truncate(out, start);
    if (memory.offset_bytes)
        buffer_format(out, "byte %ld of ", memory.offset_bytes);
    buffer_append_text(out, memory.name);
}

static void add_pointer(struct display *display, const struct datatype *type, uint64_t pointer)
{
    struct expression_memory memory = display->world->find_memory(display->world, pointer);
    if (!memory.bytes) {
        buffer_format(display->out, pointer ? "0x%lx (no memory)" : "NULL", pointer);
        return;
    }
    size_t start = display->out->size;
    buffer_append_byte(display->out, '&');
    display_place(memory, type->element, display->out);
    if (strchr(display->out->data + start, ' ')) {
        buffer_truncate(display->out, start);
        buffer_format(display->out, "(char *)%s + %ld", memory.name, memory.offset_bytes);
    }
    if ((uint64_t)memory.offset_bytes > memory.size_bytes)
        buffer_append_text(display->out, " (out of bounds)");
}

static void add_value(struct display *display, const struct datatype *type, const uint8_t *bytes);

static void add_parts(struct display *display, const struct datatype *type, const uint8_t *bytes)
{
    struct buffer *out = display->out;
    buffer_append_byte(out, type->kind == DATATYPE_VECTOR ? '(' : '{');
    for (uint64_t index = 0; index < type->count; index++) {
        buffer_append_text(out, index ? ", " : "");
        if (index == ELEMENT_LIMIT || out->size > display->end) {
            buffer_append_text(out, "...");
            break;
        }
        if (type->kind != DATATYPE_RECORD) {
            add_value(display, type->element, bytes + index * type->element->size_bytes);
            continue;
        }
        buffer_format(out, "%s = ", type->members[index].name);
        add_value(display, type->members[index].type, bytes + type->members[index].value);
    }
    buffer_append_byte(out, type->kind == DATATYPE_VECTOR ? ')' : '}');
}

static void add_value(struct display *display, const struct datatype *type, const uint8_t *bytes)
{
    if (type->kind == DATATYPE_REAL && display->format)
        type = datatype_integer(type->size_bytes, false);
    if (type->kind == DATATYPE_INTEGER)
        add_integer(display, type, scalar_load(type, bytes));
    else if (type->kind == DATATYPE_REAL)
        add_real(display->out, type, scalar_load(type, bytes).real);
    else if (type->kind == DATATYPE_POINTER)
        add_pointer(display, type, scalar_load(type, bytes).bits);
    else
        add_parts(display, type, bytes);
}

void display_value(struct expression_world *world, const struct datatype *type,
                   const uint8_t *bytes, char format, struct buffer *out)
{
    add_value(&(struct display){world, format, out, out->size + LINE_LIMIT_BYTES}, type, bytes);
}

uint64_t display_child_count(struct expression_world *world, const struct datatype *type,
                             const uint8_t *bytes)
{
    if (type->kind != DATATYPE_POINTER)
        return datatype_is_number(type) ? 0 : type->count;
    struct expression_memory memory = world->find_memory(world, scalar_load(type, bytes).bits);
    if (!memory.bytes || !type->element->size_bytes ||
        (uint64_t)memory.offset_bytes > memory.size_bytes)
        return 0;
    return (memory.size_bytes - (uint64_t)memory.offset_bytes) / type->element->size_bytes;
}

void display_child(const struct datatype *type, const char *parent, uint64_t index,
                   struct buffer *name, struct buffer *expression)
{
    if (type->kind == DATATYPE_RECORD)
        buffer_append_text(name, type->members[index].name);
    else if (type->kind == DATATYPE_VECTOR)
        add_component(type, index, name);
    else
        buffer_format(name, "[%lu]", index);
    const char *dot = *name->data == '[' ? "" : ".";
    const char *repeat = strrchr(parent, '@');
    if (repeat)
        buffer_format(expression, "(&(%.*s))", (int)(repeat - parent), parent);
    else
        buffer_format(expression, strpbrk(parent, " +-*/%&|^!~<>=?(") ? "(%s)" : "%s", parent);
    buffer_format(expression, "%s%s", dot, name->data);
}
