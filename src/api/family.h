// The kinds of the objects that an object's `parent` and `related` numbers stand for.
#pragma once

#include "api/kinds.h"

static const struct object_family {
    enum object_kind parent;
    enum object_kind related;
} object_families[OBJECT_KIND_COUNT] = {
    [OBJECT_DEVICE] = {OBJECT_PLATFORM, OBJECT_DEVICE},
    [OBJECT_CONTEXT] = {OBJECT_DEVICE},
    [OBJECT_QUEUE] = {OBJECT_CONTEXT, OBJECT_DEVICE},
    [OBJECT_MEMORY] = {OBJECT_CONTEXT, OBJECT_MEMORY},
    [OBJECT_SVM] = {OBJECT_CONTEXT},
    [OBJECT_PROGRAM] = {OBJECT_CONTEXT},
    [OBJECT_KERNEL] = {OBJECT_PROGRAM},
    [OBJECT_GL_CONTEXT] = {OBJECT_NONE, OBJECT_GL_CONTEXT},
    [OBJECT_TEXTURE... OBJECT_FEEDBACK] = {OBJECT_GL_CONTEXT},
};
