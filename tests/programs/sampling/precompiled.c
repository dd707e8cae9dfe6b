// Runs code from a file in the format of Windows, as .NET does. That code calls back.
#include "spin.h"

#include <stdio.h>
#include <sys/mman.h>

static __attribute__((noinline)) void leaf(void)
{
    for (volatile int count = 0; count < 500000; count++)
        continue;
}

int main(void)
{
    static const char contents[] = "MZ"
                                   "\x48\x83\xec\x18" // sub $24, %rsp
                                   "\xff\xd7"         // call *%rdi
                                   "\x48\x83\xc4\x18" // add $24, %rsp
                                   "\xc3";
    FILE *file = fopen("library.dll", "w+");
    if (!file || !fwrite(contents, sizeof contents, 1, file) || fflush(file))
        return 1;
    char *code = mmap(NULL, sizeof contents, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0);
    FOR_MILLISECONDS(300)
    ((void (*)(void (*)(void)))(code + 2))(leaf);
    return fclose(file);
}
