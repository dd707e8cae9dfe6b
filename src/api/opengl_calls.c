#include "api/opengl_calls.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

#include "opengl_calls.inc"

const size_t opengl_function_count = LENGTH(opengl_functions);
const size_t opengl_variable_count = LENGTH(opengl_variables);

static int compare_with_name(const void *name, const void *function)
{
    return strcmp(name, opengl_function_name(function));
}

const struct opengl_function *opengl_function_named(const char *name)
{
    return bsearch(name, opengl_functions, LENGTH(opengl_functions), sizeof *opengl_functions,
                   compare_with_name);
}

const char *opengl_kind_name(enum opengl_kind kind)
{
    static const char names[OPENGL_KIND_COUNT][16] = {
        "other",  "draw",     "clear",  "dispatch", "swap", "state", "uniform", "vertex",
        "matrix", "transfer", "object", "shader",   "get",  "sync",  "debug",   "window system",
    };
    return names[kind];
}
