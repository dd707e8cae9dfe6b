#pragma once

#include <stdlib.h>

// A number that the test has put in the environment, or 0.
static inline int stand_in_setting(const char *name)
{
    const char *value = getenv(name);
    return value ? atoi(value) : 0;
}
