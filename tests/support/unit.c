#include "support/unit.h"

#include "base/array.h"

#include <stdio.h>
#include <sys/mman.h>

static ARRAY(struct CMUnitTest) tests;

void unit_register(const char *name, void (*test)(void **state))
{
    array_push(&tests, (struct CMUnitTest){.name = name, .test_func = test});
}

uint64_t unit_random(uint64_t *seed)
{
    uint64_t value = *seed += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

int unit_temporary_file(char path[static 64])
{
    int fd = memfd_create("test", MFD_CLOEXEC);
    assert_true(fd >= 0);
    snprintf(path, 64, "/proc/self/fd/%d", fd);
    return fd;
}

// An argument is a pattern, with * and ?, for the tests to run.
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("unit", tests.items, tests.count, NULL, NULL) != 0;
}
