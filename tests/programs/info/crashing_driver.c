// A driver that greets on stdout and then dies, as soon as it is loaded.
#include <signal.h>
#include <stdio.h>

__attribute__((constructor)) static void crash(void)
{
    puts("hello from the driver");
    fflush(stdout);
    raise(SIGKILL);
}
