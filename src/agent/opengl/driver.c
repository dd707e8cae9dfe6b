#include "agent/opengl/driver.h"

#include "agent/opengl/binding.h"
#include "agent/opengl/libraries.h"

#include <stdio.h>

typedef void *look_up_function(const char *name);

// Before EGL 1.5, only extensions' functions can be looked up.
static void *find(look_up_function *look_up, const char *name)
{
    void *function = look_up(name) ?: opengl_exported(name);
    const struct opengl_binding *binding = opengl_binding_of(function);
    return binding ? binding->real : function;
}

// From "4.6.0 NVIDIA 550.54" or "OpenGL ES 3.2 Mesa 22.3.6".
static void read_version(struct opengl_driver *gl, const char *text)
{
    gl->is_embedded = strncmp(text, "OpenGL ES", strlen("OpenGL ES")) == 0;
    text += strcspn(text, "0123456789");
    gl->version = text[0] && text[1] == '.' ? (text[0] - '0') * 10 + text[2] - '0' : 0;
}

bool opengl_driver_load(struct opengl_driver *gl, bool is_egl)
{
    look_up_function *look_up =
        opengl_exported(is_egl ? "eglGetProcAddress" : "glXGetProcAddressARB");
    if (!look_up)
        return false;
#define LOAD(name) gl->name = find(look_up, "gl" #name);
    EACH_DRIVER_FUNCTION(LOAD)
    const char *version = gl->GetString ? (const char *)gl->GetString(GL_VERSION) : NULL;
    if (!version || !gl->GetIntegerv || !gl->GetError)
        return false;
    read_version(gl, version);
    gl->has_old_functions =
        !gl->is_embedded &&
        (gl->version >= 32 ? opengl_driver_integer(gl, GL_CONTEXT_PROFILE_MASK) &
                                 GL_CONTEXT_COMPATIBILITY_PROFILE_BIT
         : gl->version == 31 ? opengl_driver_has_extension(gl, "GL_ARB_compatibility")
                             : gl->version < 30 || !(opengl_driver_integer(gl, GL_CONTEXT_FLAGS) &
                                                     GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT));
    gl->has_debug_output = opengl_driver_is_at_least(gl, 43, 32) ||
                           (!gl->is_embedded && opengl_driver_has_extension(gl, "GL_KHR_debug"));
    if (gl->is_embedded) {
#define LOAD_EXTENSION(name, vendor) gl->name = find(look_up, "gl" #name #vendor)
        LOAD_EXTENSION(GenQueries, EXT);
        LOAD_EXTENSION(DeleteQueries, EXT);
        LOAD_EXTENSION(QueryCounter, EXT);
        LOAD_EXTENSION(GetQueryiv, EXT);
        LOAD_EXTENSION(GetQueryObjectuiv, EXT);
        LOAD_EXTENSION(GetQueryObjectui64v, EXT);
        if (gl->version < 30)
            LOAD_EXTENSION(GetInteger64v, EXT);
    }
    return true;
}

bool opengl_driver_has_extension(const struct opengl_driver *gl, const char *name)
{
    // The core profile has no list in one string.
    if (gl->version >= 30) {
        for (GLint index = opengl_driver_integer(gl, GL_NUM_EXTENSIONS); index-- > 0;)
            if (strcmp((const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)index) ?: "", name) == 0)
                return true;
        return false;
    }
    const char *found = (const char *)gl->GetString(GL_EXTENSIONS);
    while (found && (found = strstr(found, name)))
        if (*(found += strlen(name)) <= ' ')
            return true;
    return false;
}
