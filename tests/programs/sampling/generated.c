// Runs code that it has made, and names it in a perf map at the end, as a Java machine may.
#include "spin.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    static const char loop[] = "\x48\x83\xec\x18" // sub $24, %rsp
                               "\x48\xff\xcf"     // dec %rdi
                               "\x75\xfb"         // jnz back
                               "\x48\x83\xc4\x18" // add $24, %rsp
                               "\xc3";
    void *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    FOR_MILLISECONDS(300)
    ((void (*)(long))code)(500000);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%p %zx int Example.count(int)\n", code, sizeof loop);
    puts(path);
    usleep(100000);
    return fclose(map);
}
