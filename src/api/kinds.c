#include "api/kinds.h"

const char *object_kind_name(int64_t kind)
{
    static const char *const names[OBJECT_KIND_COUNT] = {
        "Object",      "Platform",      "Device",    "Context",   "Queue",
        "Buffer",      "Svm",           "Sampler",   "Program",   "Kernel",
        "Event",       "CommandBuffer", "Semaphore", "GLContext", "Texture",
        "GLBuffer",    "Renderbuffer",  "Shader",    "GLProgram", "GLSampler",
        "Framebuffer", "VertexArray",   "Query",     "Pipeline",  "Feedback",
    };
    return names[kind > 0 && kind < OBJECT_KIND_COUNT ? kind : OBJECT_NONE];
}

const char *command_kind_name(int64_t kind)
{
    static const char *const names[COMMAND_KIND_COUNT] = {
        "",     "kernel",  "read",    "write",          "copy",      "fill",
        "map",  "unmap",   "migrate", "marker",         "barrier",   "native_kernel",
        "free", "acquire", "release", "command_buffer", "semaphore", "other",
    };
    return names[kind > 0 && kind < COMMAND_KIND_COUNT ? kind : KIND_OTHER];
}
