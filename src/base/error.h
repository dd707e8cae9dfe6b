// The one error convention: a function that can fail returns false, and leaves the cause and the
// remedy in its last argument. Only main prints them and exits.
#pragma once

#include "base/macros.h"

#include <stdbool.h>

// The causes that some caller acts on. No code decides by a message, which holds users' text.
enum error_code {
    ERROR_OTHER,
    ERROR_STATIC_PROGRAM,
    ERROR_NO_SOURCE,        // a program came from a binary or from SPIR-V
    ERROR_UNKNOWN_VARIABLE, // a kernel needs a value that only earlier dispatches could tell
};

struct error {
    char message[2048];
    char remedy[512]; // empty where the message says it all
    bool is_usage;    // the command line is at fault
    enum error_code code;
};

void error_set(struct error *error, bool is_usage, const char *remedy, const char *format, ...)
    PRINTF_LIKE(4);

// Macros, so that the compiler and the analyzer see that the value is false.
#define FAIL_AS(...)                                                                               \
    ({                                                                                             \
        error_set(__VA_ARGS__);                                                                    \
        false;                                                                                     \
    })
#define fail(error, ...) FAIL_AS(error, false, "", __VA_ARGS__)
#define fail_with_remedy(error, remedy, ...) FAIL_AS(error, false, remedy, __VA_ARGS__)
#define fail_usage(error, ...) FAIL_AS(error, true, "", __VA_ARGS__)
#define fail_with_code(error, new_code, remedy, ...)                                               \
    ({                                                                                             \
        error_set(error, false, remedy, __VA_ARGS__);                                              \
        (error)->code = (new_code);                                                                \
        false;                                                                                     \
    })
