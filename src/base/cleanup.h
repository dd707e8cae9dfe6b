// Variables that release what they hold when they leave their scope.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define AUTO(destructor) __attribute__((cleanup(destructor)))

#define AUTO_FREE AUTO(cleanup_memory)
#define AUTO_CLOSE AUTO(cleanup_descriptor)
#define AUTO_FCLOSE AUTO(cleanup_stream)

// Defines AUTO(DESTRUCTOR_at_exit), for a pointer to the type.
#define DEFINE_CLEANUP(type, destructor)                                                           \
    static inline void destructor##_at_exit(__typeof__(type) **pointer)                            \
    {                                                                                              \
        if (*pointer)                                                                              \
            destructor(*pointer);                                                                  \
    }

// Moves a pointer out of an automatic variable.
#define TAKE(variable)                                                                             \
    ({                                                                                             \
        __auto_type taken = (variable);                                                            \
        (variable) = NULL;                                                                         \
        taken;                                                                                     \
    })

static inline void cleanup_memory(void *pointer)
{
    free(*(void **)pointer);
}

static inline void cleanup_descriptor(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

static inline void cleanup_stream(FILE **stream)
{
    if (*stream)
        fclose(*stream);
}
