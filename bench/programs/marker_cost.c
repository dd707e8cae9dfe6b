// Prints the nanoseconds that one marker's begin and end take together.
#include "hetscope.h"

#include "base/clock.h"

#include <stdio.h>

#define MARKER_COUNT 1000000

int main(void)
{
    int64_t start_ns = clock_now_ns();
    for (int count = 0; count < MARKER_COUNT; count++) {
        hetscope_marker_begin("step");
        hetscope_marker_end();
    }
    printf("%f\n", (double)(clock_now_ns() - start_ns) / MARKER_COUNT);
    return 0;
}
