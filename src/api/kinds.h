// Kinds of object and command. These numbers are in captures: add to the end.
#pragma once

#include <stdint.h>

enum object_kind {
    OBJECT_NONE,
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY, // buffers, images and pipes
    OBJECT_SVM,    // shared virtual memory, and Intel's unified shared memory
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_COMMAND_BUFFER,
    OBJECT_SEMAPHORE,
    OBJECT_GL_CONTEXT,
    OBJECT_TEXTURE,
    OBJECT_GL_BUFFER,
    OBJECT_RENDERBUFFER,
    OBJECT_SHADER,
    OBJECT_GL_PROGRAM,
    OBJECT_GL_SAMPLER,
    OBJECT_FRAMEBUFFER, // from here on, they belong to one context and are never shared
    OBJECT_VERTEX_ARRAY,
    OBJECT_QUERY,
    OBJECT_PIPELINE,
    OBJECT_FEEDBACK,
    OBJECT_KIND_COUNT,
};

// A program's property whose name starts with this is a header that it includes.
#define HEADER_PROPERTY "header "

enum command_kind {
    KIND_NO_COMMAND,
    KIND_KERNEL,
    KIND_READ,  // device to host
    KIND_WRITE, // host to device
    KIND_COPY,
    KIND_FILL,
    KIND_MAP,
    KIND_UNMAP,
    KIND_MIGRATE,
    KIND_MARKER,
    KIND_BARRIER,
    KIND_NATIVE_KERNEL,
    KIND_FREE,
    KIND_ACQUIRE,
    KIND_RELEASE,
    KIND_COMMAND_BUFFER,
    KIND_SEMAPHORE,
    KIND_OTHER,
    COMMAND_KIND_COUNT,
};

enum timing_method {
    TIMING_PROFILED = 0,    // the driver's own stamps on the program's queue
    TIMING_SHADOWED = 1,    // the driver's own stamps on a queue that stands in for the program's
    TIMING_FAILED = 2,      // the command ended in the error in `status`, and has no times
    TIMING_UNAVAILABLE = 3, // it finished, but the driver answered `status` when asked for times
};

// What an OpenGL context is given to do, and what divides that into frames and debug groups.
enum work_kind {
    WORK_DRAW = 1,
    WORK_CLEAR,
    WORK_DISPATCH,
    WORK_BLIT,
    WORK_SWAP,
    WORK_FINISH,
    WORK_FLUSH,
    WORK_PUSH_GROUP,
    WORK_POP_GROUP,
};

// As in Queue#2. Memory is "Buffer". A number from a newer capture gives "Object".
const char *object_kind_name(int64_t kind);

// "kernel", "read", "write"... A number from a newer capture gives "other".
const char *command_kind_name(int64_t kind);
