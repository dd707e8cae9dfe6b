// scribbles SEED: between calls, writes noise over whatever shared memory hetscope has put in it.
#include "support.h"

static void scribble(unsigned *seed, bool spares_control)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; fgets(line, sizeof line, maps);) {
        if (!strstr(line, "memfd:hetscope") || (spares_control && !strstr(line, "ring")))
            continue;
        unsigned char *start = (unsigned char *)strtoul(line, NULL, 16);
        size_t reach = strstr(line, "ring") ? 4096 + 65536 : 256;
        for (int count = 0; count < 3000; count++)
            start[rand_r(seed) % reach] = (unsigned char)rand_r(seed);
    }
    fclose(maps);
}

int main(int argc, char **argv)
{
    unsigned seed = (unsigned)strtoul(argv[argc - 1], NULL, 10);
    struct setup setup = set_up(0);
    for (int round = 0; round < 20; round++) {
        for (int index = 0; index < 100; index++)
            CHECK(clEnqueueMarkerWithWaitList(setup.queue, 0, NULL, NULL));
        CHECK(clFinish(setup.queue));
        scribble(&seed, round < 18);
    }
    puts("unharmed");
    return 0;
}
