// The kernel worker: hetscope starts it for whatever needs LLVM, so that a crash or a runaway
// compile costs only a message.
#include "kernel/analyze/schedule.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct error error;
    if (argc != 2 || strcmp(argv[1], "analyze") != 0) {
        fputs("This program is a part of hetscope. Run `hetscope analyze`.\n", stderr);
        return 2;
    }
    if (schedule_serve(&error))
        return 0;
    fputs(error.message, stderr);
    return 1;
}
