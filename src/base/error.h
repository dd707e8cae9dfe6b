// The one error convention: a function that can fail returns false, and leaves the cause and the
// remedy in its last argument. Only main prints them and exits.
#pragma once

#include "base/macros.h"

#include <stdbool.h>

struct error {
    char message[2048];
    char remedy[512]; // empty where the message says it all
    bool is_usage;    // the command line is at fault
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
