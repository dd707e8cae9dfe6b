// With an argument, it then spins for ever.
#include <stdio.h>

int main(int argc, char **argv)
{
    puts("hello");
    fflush(stdout);
    while (argv[argc > 1 ? 1 : argc])
        continue;
    return 0;
}
