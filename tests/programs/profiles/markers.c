// Nested markers, and with an argument a stretch of work that is not to be recorded.
#include "hetscope.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void spin(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int turn = 0; turn < 100000; turn++)
            continue;
}

static __attribute__((noinline, noipa)) void wanted(void)
{
    spin();
}

static __attribute__((noinline, noipa)) void unwanted(void)
{
    spin();
}

int main(int argc, __attribute__((unused)) char **argv)
{
    if (argc > 1) {
        unwanted();
        hetscope_resume();
        wanted();
        hetscope_pause();
        unwanted();
        return 0;
    }
    hetscope_marker_end(); // of nothing
    hetscope_marker_begin("frame");
    for (int step = 0; step < 3; step++) {
        char name[] = "step";
        errno = EDOM;
        hetscope_marker_begin(name);
        if (errno != EDOM)
            return 1;
        name[0] = '?';
        usleep(10000);
        hetscope_marker_end();
    }
    hetscope_marker_end();
    hetscope_marker_begin("never ended");
    puts("done");
    return 0;
}
