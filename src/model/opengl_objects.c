#include "api/opengl_names.h"
#include "model/objects.h"

#include <inttypes.h>

static void add_property(struct objects *objects, struct object *object, const char *name,
                         const char *value)
{
    struct property *property = arena_allocate(&objects->arena, sizeof *property);
    *property = (struct property){name, arena_copy_text(&objects->arena, value), 0,
                                  object->properties};
    object->properties = property;
}

// As in "GL_TEXTURE_3D, GL_R32F, 64x64x64, 7 levels".
static void read_storage(struct objects *objects, struct object *object, const char *text)
{
    enum { BYTES, TARGET, FORMAT, WIDTH, HEIGHT, DEPTH, LEVELS, SAMPLES, FIELD_COUNT };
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
