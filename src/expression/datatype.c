#include "expression/datatype.h"

#include "base/buffer.h"
#include "base/cleanup.h"

const struct datatype datatype_void = {DATATYPE_VOID, "void"};

// Integers come first, by size and then by sign; reals follow, by size.
static const struct datatype scalars[] = {
    {DATATYPE_INTEGER, "uchar", 1},
    {DATATYPE_INTEGER, "char", 1, .is_signed = true},
    {DATATYPE_INTEGER, "ushort", 2},
    {DATATYPE_INTEGER, "short", 2, .is_signed = true},
    {DATATYPE_INTEGER, "uint", 4},
    {DATATYPE_INTEGER, "int", 4, .is_signed = true},
    {DATATYPE_INTEGER, "ulong", 8},
    {DATATYPE_INTEGER, "long", 8, .is_signed = true},
    {DATATYPE_REAL, "half", 2},
    {DATATYPE_REAL, "float", 4},
    {DATATYPE_REAL, "double", 8},
    {DATATYPE_INTEGER, "bool", 1, .is_boolean = true},
    {DATATYPE_INTEGER, "size_t", 8},
    {DATATYPE_INTEGER, "uintptr_t", 8},
    {DATATYPE_INTEGER, "intptr_t", 8, .is_signed = true},
    {DATATYPE_INTEGER, "ptrdiff_t", 8, .is_signed = true},
    {DATATYPE_INTEGER, "sampler_t", 8},
};

#define VECTOR_ELEMENT_COUNT 11
#define MARKED_LIMIT_BYTES 65536

const struct datatype *datatype_integer(uint64_t size_bytes, bool is_signed)
{
    return &scalars[2 * __builtin_ctzll(size_bytes | 8) + is_signed];
}

const struct datatype *datatype_real(uint64_t size_bytes)
{
    return &scalars[size_bytes == 2 ? 8 : size_bytes == 4 ? 9 : 10];
}

static const struct datatype *keep(struct arena *arena, struct datatype type)
{
    type.name = arena_copy_text(arena, type.name);
    struct datatype *kept = arena_allocate(arena, sizeof *kept);
    *kept = type;
    return kept;
}

// Where a declarator would go in a type's name: before the first bound of an array.
static int name_start_length(const struct datatype *type)
{
    return (int)strcspn(type->name, type->kind == DATATYPE_ARRAY ? "[" : "");
}

const struct datatype *datatype_pointer(struct arena *arena, const struct datatype *element)
{
    int length = name_start_length(element);
    const char *star = element->name[length]                        ? " (*)"
                       : length && element->name[length - 1] == '*' ? "*"
                                                                    : " *";
    AUTO_FREE char *name =
        memory_format("%.*s%s%s", length, element->name, star, element->name + length);
    return keep(arena, (struct datatype){DATATYPE_POINTER, name, 8, .element = element});
}

const struct datatype *datatype_array(struct arena *arena, const struct datatype *element,
                                      uint64_t count)
{
    int length = name_start_length(element);
    AUTO_FREE char *name =
        memory_format("%.*s[%lu]%s", length, element->name, count, element->name + length);
    uint64_t size_bytes;
    if (__builtin_mul_overflow(element->size_bytes, count, &size_bytes))
        size_bytes = UINT64_MAX;
    return keep(arena, (struct datatype){DATATYPE_ARRAY, name, size_bytes, .element = element,
                                         .count = count});
}

const struct datatype *datatype_vector(struct arena *arena, const struct datatype *element,
                                       uint64_t count)
{
    element = element->kind == DATATYPE_REAL
                  ? datatype_real(element->size_bytes)
                  : datatype_integer(element->size_bytes, element->is_signed);
    AUTO_FREE char *name = memory_format("%s%lu", element->name, count);
    uint64_t size_bytes = element->size_bytes * (count == 3 ? 4 : count);
    return keep(arena, (struct datatype){DATATYPE_VECTOR, name, size_bytes, .element = element,
                                         .count = count});
}

const struct datatype *datatype_find(struct arena *arena, const char *name)
{
    static const char *const widths[] = {"2", "3", "4", "8", "16"};
    for (size_t index = 0; index < LENGTH(scalars); index++) {
        size_t length = strlen(scalars[index].name);
        if (strncmp(name, scalars[index].name, length) != 0)
            continue;
        if (!name[length])
            return &scalars[index];
        for (size_t width = 0; index < VECTOR_ELEMENT_COUNT && width < LENGTH(widths); width++)
            if (strcmp(name + length, widths[width]) == 0)
                return datatype_vector(arena, &scalars[index], strtoul(widths[width], NULL, 10));
    }
    return strcmp(name, "void") == 0 ? &datatype_void : NULL;
}

// The members of an unnamed union count as those of the struct around it.
static bool is_overlaid(const struct datatype *record, uint64_t index)
{
    const struct datatype_member *own = &record->members[index];
    for (const struct datatype_member *other = record->members;
         other < record->members + record->count; other++)
        if (other != own && other->value < own->value + (int64_t)own->type->size_bytes &&
            own->value < other->value + (int64_t)other->type->size_bytes)
            return true;
    return false;
}

static void mark_reals(const struct datatype *type, bool is_certain, char *marks, uint64_t room)
{
    if (!type->size_bytes || type->size_bytes > room)
        return;
    if (type->kind == DATATYPE_REAL)
        *marks = is_certain ? (char)('0' + type->size_bytes) : '?';
    bool is_record = type->kind == DATATYPE_RECORD;
    if (!is_record && type->kind != DATATYPE_ARRAY && type->kind != DATATYPE_VECTOR)
        return;

    for (uint64_t index = 0; index < type->count; index++) {
        const struct datatype *part = is_record ? type->members[index].type : type->element;
        uint64_t offset =
            is_record ? (uint64_t)type->members[index].value : index * part->size_bytes;
        if (offset < room)
            mark_reals(part, is_certain && !(is_record && is_overlaid(type, index)), marks + offset,
                       room - offset);
    }
}

const char *datatype_mark_reals(struct arena *arena, const struct datatype *type)
{
    if (type->size_bytes > MARKED_LIMIT_BYTES)
        return "?";
    char *marks = arena_allocate(arena, type->size_bytes + 1);
    memset(marks, '.', type->size_bytes);
    marks[type->size_bytes] = '\0';
    mark_reals(type, true, marks, type->size_bytes);
    return marks;
}
