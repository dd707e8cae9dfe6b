// Loads each library in turn, runs its `work`, and unloads it, so that the next takes its place.
#include "spin.h"

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        void *library = dlopen(argv[index], RTLD_NOW);
        void (*work)(void) = (void (*)(void))dlsym(library, "work");
        printf("%p\n", (void *)work);
        FOR_MILLISECONDS(100)
        work();
        dlclose(library);
    }
    return 0;
}
