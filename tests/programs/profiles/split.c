// Spends the given milliseconds of CPU time in known eighths. The parts take turns many times a
// second, so a machine whose speed changes slows them all alike.
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline, noipa))

// A chain of multiplications takes the same time wherever its code lies.
#define SPIN(eighths)                                                                              \
    for (uint64_t turn = 0, value = 3; turn < (eighths)*unit; turn++) {                            \
        value *= value;                                                                            \
        value *= value;                                                                            \
        __asm__ volatile("" : "+r"(value));                                                        \
    }

static APART void light(uint64_t unit)
{
    SPIN(1) // light
}

static APART void heavy(uint64_t unit)
{
    SPIN(1) // heavy, lesser
    SPIN(2) // heavy, greater
}

static inline __attribute__((always_inline)) void inlined(uint64_t unit)
{
    SPIN(1) // inlined
}

static APART void shared(uint64_t unit)
{
    SPIN(1) // shared
}

static APART void host(uint64_t unit)
{
    inlined(unit); // call of inlined
    shared(unit);  // call of shared
}

static APART void recurse(int depth, uint64_t unit)
{
    if (depth)
        recurse(depth - 1, unit);
    else
        shared(2 * unit);
}

int main(int argc, char **argv)
{
    clock_t end = (argc > 1 ? atol(argv[1]) : 400) * (CLOCKS_PER_SEC / 1000);
    while (clock() < end) {
        // Rounds of uneven length cannot keep step with the sampling timer.
        uint64_t unit = 30000 + (uint64_t)random() % 30000;
        light(unit);
        heavy(unit);
        host(unit);
        recurse(4, unit);
    }
    return 0;
}
