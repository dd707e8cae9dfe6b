#include "model/opengl_objects.h"

#include "api/opengl_names.h"
#include "model/calls.h"

#include <inttypes.h>

static void add_property(struct objects *objects, struct object *object, const char *name,
                         const char *value)
{
    struct property *property = arena_allocate(&objects->arena, sizeof *property);
    *property =
        (struct property){name, arena_copy_text(&objects->arena, value), 0, object->properties};
    object->properties = property;
}

// As in "GL_TEXTURE_3D, GL_R32F, 64x64x64, 7 levels".
static void read_storage(struct objects *objects, struct object *object, const char *text)
{
    enum {
        BYTES,
        TARGET,
        FORMAT,
        WIDTH,
        HEIGHT,
        DEPTH,
        LEVELS,
        SAMPLES,
        FIELD_COUNT
    };
    int64_t fields[FIELD_COUNT];
    for (size_t index = 0; index < FIELD_COUNT; index++)
        fields[index] = strtoll(text, (char **)&text, 10);
    object->size_bytes = amount_bounded(fields[BYTES]);
    if (!fields[WIDTH])
        return;
    AUTO(buffer_free) struct buffer shape = {0};
    if (object->kind == OBJECT_TEXTURE) {
        opengl_append_enum(&shape, "TextureTarget", (uint64_t)fields[TARGET]);
        buffer_append_text(&shape, ", ");
    }
    opengl_append_enum(&shape, "InternalFormat", (uint64_t)fields[FORMAT]);
    buffer_format(&shape, ", %" PRId64 "x%" PRId64, fields[WIDTH], fields[HEIGHT]);
    if (fields[DEPTH] > 1)
        buffer_format(&shape, "x%" PRId64, fields[DEPTH]);
    if (fields[LEVELS] > 1)
        buffer_format(&shape, ", %" PRId64 " levels", fields[LEVELS]);
    if (fields[SAMPLES] > 1)
        buffer_format(&shape, ", %" PRId64 " samples", fields[SAMPLES]);
    add_property(objects, object, "shape", shape.data);
}

static void describe(struct objects *objects, struct object *object)
{
    char label[64];
    snprintf(label, sizeof label, "%s#%" PRId64, object_kind_name(object->kind), object->flags);
    object->label = arena_copy_text(&objects->arena, label);
    object->name = object_property(object, "label", NULL) ?: "";
    const char *storage = object_property(object, "storage", NULL);
    if (storage)
        read_storage(objects, object, storage);
    const char *stage =
        opengl_enum_name("ShaderType", (uint64_t)object_property_number(object, "type", NULL));
    if (stage)
        add_property(objects, object, "stage", stage);
}

void objects_describe_opengl(struct objects *objects)
{
    for (size_t kind = OBJECT_TEXTURE; kind <= OBJECT_FEEDBACK; kind++)
        FOR_EACH (object, &objects->of_kind[kind])
            describe(objects, *object);
}

// Bounded, so that no capture can make it slow.
#define SEARCH_LIMIT 4096
#define SHADER_LIMIT 32

object_list objects_shaders_of(const struct objects *objects, const struct object *program)
{
    object_list shaders = {0};
    char *text = (char *)object_property(program, "linked", NULL);
    int64_t newest = text ? amount_bounded(strtoll(text, &text, 10)) : 0;
    for (size_t count = 0; newest > 0 && *text && count < SHADER_LIMIT; count++) {
        int64_t name = strtoll(text, &text, 10);
        for (int64_t number = newest; number > GREATER(newest - SEARCH_LIMIT, 0); number--) {
            const struct object *shader =
                objects_find(objects, program->process, OBJECT_SHADER, number);
            if (shader && shader->flags == name) {
                array_push(&shaders, (struct object *)shader);
                break;
            }
        }
    }
    return shaders;
}

static uint64_t name_key(const struct process *process, enum object_kind kind, uint64_t name)
{
    return ((uint64_t)process->index << 8 | kind) << 32 | (uint32_t)name;
}

static const struct {
    const char *parameter;
    enum object_kind kind;
} shared_kinds[] = {{"texture", OBJECT_TEXTURE},
                    {"bufobj", OBJECT_GL_BUFFER},
                    {"renderbuffer", OBJECT_RENDERBUFFER}};

// Goes through both kinds of object in the order of their making, so a name means what it did then.
static void pair_kind(struct model *model, size_t index, struct map *partners)
{
    const struct objects *objects = model_objects(model);
    enum object_kind kind = shared_kinds[index].kind;
    const object_list *candidates = &objects->of_kind[kind];
    AUTO(map_free) struct map by_name = {0};
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &FILTER_ALL);
    size_t next = 0;
    FOR_EACH (item, &objects->of_kind[OBJECT_MEMORY]) {
        const struct object *memory = *item;
        for (; next < candidates->count; next++) {
            const struct object *other = candidates->items[next];
            if ((COMPARE(other->process->index, memory->process->index)
                     ?: COMPARE(other->created_ns, memory->created_ns)) > 0)
                break;
            *map_insert(&by_name, name_key(other->process, kind, (uint64_t)other->flags)) =
                (uintptr_t)other;
        }
        struct call call;
        uint64_t name;
        const uint64_t *other =
            by_name.count && call_reader_find(&reader, memory->create_call_id, &call) &&
                    call_reader_argument(&reader, shared_kinds[index].parameter, &name)
                ? map_find(&by_name, name_key(memory->process, kind, name))
                : NULL;
        if (other) {
            *map_insert(partners, (uintptr_t)memory) = *other;
            *map_insert(partners, *other) = (uintptr_t)memory;
        }
    }
}

static void build_partners(struct model *model, void *part)
{
    for (size_t index = 0; index < LENGTH(shared_kinds); index++)
        if (model_objects(model)->of_kind[shared_kinds[index].kind].count)
            pair_kind(model, index, part);
}

static void free_partners(void *part)
{
    map_free(part);
}

const struct object *model_shared_with(struct model *model, const struct object *object)
{
    static const struct model_part part = {sizeof(struct map), build_partners, free_partners};
    const uint64_t *partner = map_find(model_get(model, &part), (uintptr_t)object);
    return partner ? (const struct object *)(uintptr_t)*partner : NULL;
}
