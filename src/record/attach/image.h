// The libraries in another process, and the addresses in them that an injection needs.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct code_range {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    const char *path;
    enum {
        CODE_UNCHECKED,
        CODE_ORDINARY,
        CODE_DELICATE
    } nature;
};

enum libc_function {
    LIBC_ERRNO_LOCATION,
    LIBC_PTHREAD_CREATE,
    LIBC_PTHREAD_SELF,
    LIBC_PTHREAD_DETACH,
    LIBC_DLOPEN,
    LIBC_DLSYM,
    LIBC_DLERROR,
    LIBC_SYSCALL,
    LIBC_FUNCTION_COUNT,
};

struct image {
    pid_t pid;
    ARRAY(struct code_range) code;
    struct arena paths;
    const struct code_range *libc;
    uint64_t functions[LIBC_FUNCTION_COUNT];
};

// Reads the list of code alone.
bool image_read(pid_t pid, struct image *image, struct error *error);
void image_free(struct image *image);

bool image_find_libc(struct image *image, struct error *error);
bool image_has_opencl(const struct image *image);
bool image_has_opengl(const struct image *image);

// Its allocator crashes on a thread that it did not start itself, halfway through loading the
// agent.
bool image_has_thread_sanitizer(const struct image *image);

bool image_is_in_libc(const struct image *image, uint64_t address);

// Whether code here can be in the middle of nothing that starting a thread needs: so it is not the
// C library's, the dynamic linker's or an allocator's.
bool image_is_ordinary_code(struct image *image, uint64_t address);
