// Include this first: cmocka and base/error.h both have a `fail`.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

void unit_register(const char *name, void (*test)(void **state));

// UNIT_TEST(name) { ... } defines a test and adds it to the run.
#define UNIT_TEST(name)                                                                            \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        unit_register(#name, name);                                                                \
    }                                                                                              \
    static void name(__attribute__((unused)) void **state)

// The next number of a seeded sequence, the same on every machine.
uint64_t unit_random(uint64_t *seed);

// An empty file that goes away with its descriptor. `path` opens it again.
int unit_temporary_file(char path[static 64]);
