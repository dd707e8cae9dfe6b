// How OpenGL's objects are tied to each other and to OpenCL's.
#pragma once

#include "model/objects.h"

static inline bool object_is_opengl(const struct object *object)
{
    return object->kind >= OBJECT_GL_CONTEXT && object->kind <= OBJECT_FEEDBACK;
}

// Those that it was last linked from, deleted or not. The caller frees it with array_free.
object_list objects_shaders_of(const struct objects *objects, const struct object *program);

// The OpenCL memory that was made from this OpenGL object, or the reverse; or NULL.
const struct object *model_shared_with(struct model *model, const struct object *object);
