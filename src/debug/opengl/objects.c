// OpenGL's objects in the explorer, and shaders as source.
#include "debug/opengl/opengl.h"

#include "debug/session.h"
#include "table/units.h"

static void append_detail(struct buffer *out, const char *lead, const char *text)
{
    if (text)
        buffer_format(out, "%s%s%s", out->size ? ", " : "", lead, text);
}

void opengl_append_details(struct model *model, const struct object *object, struct buffer *out)
{
    if (object_is_opengl(object)) {
        if (object->size_bytes != NULL_INTEGER)
            append_detail(out, "", units_bytes((double)object->size_bytes).text);
        static const char *const properties[] = {"shape", "stage", "GL_RENDERER", "GL_VERSION"};
        for (size_t index = 0; index < LENGTH(properties); index++)
            append_detail(out, "", object_property(object, properties[index], NULL));
        append_detail(out, "shares objects with ", object_label(object->related));
        AUTO(array_free) object_list shaders = objects_shaders_of(model_objects(model), object);
        FOR_EACH (shader, &shaders)
            append_detail(out, shader == shaders.items ? "linked from " : "", (*shader)->label);
    }
    append_detail(out,
                  object_is_opengl(object) ? "shared with OpenCL as " : "shared with OpenGL as ",
                  object_label(model_shared_with(model, object)));
}

object_list opengl_shaders_named(struct debugger *debugger, const char *name)
{
    const struct object *object = name ? opengl_find_object(debugger, name) : NULL;
    if (object && object->kind == OBJECT_GL_PROGRAM)
        return objects_shaders_of(model_objects(debugger->model), object);
    object_list shaders = {0};
    if (object && object->kind == OBJECT_SHADER)
        array_push(&shaders, (struct object *)object);
    return shaders;
}

bool opengl_append_source(struct debugger *debugger, const char *name, struct buffer *out)
{
    AUTO(array_free) object_list shaders = opengl_shaders_named(debugger, name);
    FOR_EACH (shader, &shaders) {
        if (shaders.count > 1)
            buffer_format(out, "%s// %s, %s\n", out->size ? "\n" : "", (*shader)->label,
                          object_property(*shader, "stage", NULL) ?: "unknown stage");
        buffer_append_text(out, object_property(*shader, "source", NULL)
                                    ?: "// It has not been compiled from GLSL.\n");
    }
    return shaders.count;
}
