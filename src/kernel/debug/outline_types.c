// From debug information's types to those of expressions.
#include "analysis/text.h"
#include "kernel/debug/metadata.h"
#include "kernel/debug/outline.h"

#include <dwarf.h>

static uint64_t size_of(LLVMValueRef node)
{
    return LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(node)) / 8;
}

static unsigned tag_of(LLVMValueRef node)
{
    return LLVMGetDINodeTag(LLVMValueAsMetadata(node));
}

static struct datatype *renamed(struct outline *outline, const struct datatype *type,
                                const char *name)
{
    struct datatype *copy = arena_allocate(&outline->arena, sizeof *copy);
    *copy = *type;
    copy->name = arena_copy_text(&outline->arena, name);
    return copy;
}

static const struct datatype *declare(struct outline *outline, const struct datatype *type)
{
    array_push(&outline->names, (struct outline_name){type->name, {NAME_TYPE, type}});
    return type;
}

static const struct datatype *basic_type(struct outline *outline, const char *name,
                                         uint64_t size_bytes)
{
    if (!size_bytes || size_bytes > 8)
        return datatype_array(&outline->arena, datatype_integer(8, false), size_bytes / 8);
    if (strcasestr(name, "bool"))
        return datatype_find(&outline->arena, "bool");
    if (strcasestr(name, "float") || strstr(name, "double") || strstr(name, "half") ||
        strstr(name, "fp16"))
        return datatype_real(size_bytes);
    return datatype_integer(size_bytes, !strstr(name, "unsigned"));
}

// clang describes an image, a sampler or an event as a pointer to a struct, as opencl_image2d_ro_t.
static const struct datatype *pointer_type(struct outline *outline, const struct datatype *element)
{
    const char *handle = element->size_bytes ? NULL : text_after(element->name, "struct opencl_");
    if (!handle)
        return datatype_pointer(&outline->arena, element);
    if (!text_after(handle, "image") || strlen(handle) < strlen("image1d_ro_t"))
        return renamed(outline, datatype_integer(8, false), handle);
    AUTO_FREE char *name = memory_format("%.*s_t", (int)(strlen(handle) - strlen("_ro_t")), handle);
    return renamed(outline, datatype_pointer(&outline->arena, &datatype_void), name);
}

static const struct datatype *array_type(struct outline *outline, LLVMValueRef node,
                                         const struct datatype *type)
{
    bool is_vector = LLVMDITypeGetFlags(LLVMValueAsMetadata(node)) & LLVMDIFlagVector;
    AUTO(array_free)
    value_list ranges = metadata_operands(metadata_operand(node, METADATA_TYPE_ELEMENTS));
    while (ranges.count) {
        LLVMValueRef bound = metadata_operand(ranges.items[--ranges.count], METADATA_RANGE_COUNT);
        int64_t count = bound && LLVMIsAConstantInt(bound) ? LLVMConstIntGetSExtValue(bound) : 0;
        type = is_vector && count > 1 && count <= LANE_LIMIT && datatype_is_number(type)
                   ? datatype_vector(&outline->arena, type, (uint64_t)count)
                   : datatype_array(&outline->arena, type, (uint64_t)GREATER(count, 0));
    }
    return type;
}

static struct datatype *tagged(struct outline *outline, const struct datatype *type,
                               const char *keyword, const char *tag)
{
    AUTO_FREE char *name = memory_format("%s %s", keyword, *tag ? tag : "{...}");
    struct datatype *made = renamed(outline, type, name);
    declare(outline, made);
    return made;
}

static const struct datatype *enum_type(struct outline *outline, LLVMValueRef node, const char *tag,
                                        const struct datatype *base)
{
    struct datatype *type =
        tagged(outline, datatype_integer(size_of(node), base->is_signed), "enum", tag);
    AUTO(array_free)
    value_list constants = metadata_operands(metadata_operand(node, METADATA_TYPE_ELEMENTS));
    struct datatype_member *members =
        arena_allocate(&outline->arena, constants.count * sizeof *members);
    type->members = members;
    FOR_EACH (constant, &constants) {
        const char *name = metadata_copy_text(&outline->arena, *constant, METADATA_ENUMERATOR_NAME);
        int64_t value = metadata_number(*constant, "\", value: ");
        members[type->count++] = (struct datatype_member){name, NULL, value};
        // In C a constant is an int, whatever its enum is stored as.
        struct datatype *own = renamed(outline, type, type->name);
        own->is_signed |= value == (int32_t)value;
        array_push(&outline->names, (struct outline_name){name, {NAME_CONSTANT, own, value}});
    }
    return type;
}

struct field {
    LLVMValueRef node;
    uint64_t offset_bytes;
};

typedef ARRAY(struct field) field_list;

// The members of an unnamed struct or union count as those of the one around it.
static void list_fields(LLVMValueRef record, uint64_t start_bytes, field_list *fields)
{
    AUTO(array_free)
    value_list nodes = metadata_operands(metadata_operand(record, METADATA_TYPE_ELEMENTS));
    FOR_EACH (node, &nodes) {
        if (tag_of(*node) != DW_TAG_member)
            continue;
        uint64_t offset_bytes =
            start_bytes + LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(*node)) / 8;
        if (metadata_operand(*node, METADATA_NAME))
            array_push(fields, (struct field){*node, offset_bytes});
        else
            list_fields(metadata_operand(*node, METADATA_TYPE_BASE), offset_bytes, fields);
    }
}

// A member may point to its own struct, so that is whole and known before its members' types are.
static const struct datatype *record_type(struct outline *outline, LLVMValueRef node,
                                          const char *tag)
{
    AUTO(array_free) field_list fields = {0};
    list_fields(node, 0, &fields);
    struct datatype_member *members =
        arena_allocate(&outline->arena, fields.count * sizeof *members);
    struct datatype record = {DATATYPE_RECORD, "", size_of(node), .count = fields.count,
                              .members = members};
    const struct datatype *type =
        tagged(outline, &record, tag_of(node) == DW_TAG_union_type ? "union" : "struct", tag);
    *map_insert(&outline->types, (uintptr_t)node) = (uintptr_t)type;
    FOR_EACH (field, &fields)
        *members++ = (struct datatype_member){
            metadata_copy_text(&outline->arena, field->node, METADATA_NAME),
            outline_type(outline, field->node), (int64_t)field->offset_bytes};
    return type;
}

static const struct datatype *make_type(struct outline *outline, LLVMValueRef node)
{
    const char *name = metadata_copy_text(&outline->arena, node, METADATA_NAME);
    unsigned tag = tag_of(node);
    if (tag == DW_TAG_base_type)
        return basic_type(outline, name, size_of(node));
    if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
        return record_type(outline, node, name);
    if (tag == DW_TAG_subroutine_type)
        return &datatype_void;
    const struct datatype *base = outline_type(outline, metadata_operand(node, METADATA_TYPE_BASE));
    switch (tag) {
    case DW_TAG_pointer_type:
        return pointer_type(outline, base);
    case DW_TAG_array_type:
        return array_type(outline, node, base);
    case DW_TAG_enumeration_type:
        return enum_type(outline, node, name, base);
    case DW_TAG_typedef:
        return declare(outline, renamed(outline, base, name));
    default:
        return base; // a qualifier, or a member
    }
}

const struct datatype *outline_type(struct outline *outline, LLVMValueRef type)
{
    if (!type)
        return &datatype_void;
    const uint64_t *known = map_find(&outline->types, (uintptr_t)type);
    if (known)
        return (const struct datatype *)*known;
    const struct datatype *made = make_type(outline, type);
    *map_insert(&outline->types, (uintptr_t)type) = (uintptr_t)made;
    return made;
}
