// Nested markers, at once or for each line read; or work of which only some is to be recorded.
#include "hetscope.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void spin(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
        for (volatile int turn = 0; turn < 100000; turn++)
            continue;
}

static __attribute__((noinline, noipa)) void early(void)
{
    spin();
}

static __attribute__((noinline, noipa)) void wanted(void)
{
    spin();
}

static __attribute__((noinline, noipa)) void late(void)
{
    spin();
}

// The marker that is open while it waits has begun before any recorder comes.
static int mark_each_line(void)
{
    for (int next = '\n'; next != EOF; next = getchar()) {
        hetscope_marker_end();
        hetscope_marker_begin("line");
        hetscope_marker_begin("part");
        hetscope_marker_end();
        hetscope_marker_end();
        hetscope_marker_begin("waiting");
        puts("ready");
        fflush(stdout);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "lines") == 0)
        return mark_each_line();
    if (argc > 1) {
        early();
        hetscope_resume();
        wanted();
        hetscope_pause();
        late();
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
