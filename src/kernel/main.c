// The kernel worker: hetscope starts it for whatever needs LLVM, so that a crash or a runaway
// compile costs only a message.
#include "kernel/analyze/schedule.h"
#include "kernel/debug/serve.h"
#include "kernel/replay/serve.h"

#include <stdio.h>

static const struct {
    const char *name;
    bool (*serve)(struct error *error);
} verbs[] = {
    {"analyze", schedule_serve},
    {"replay", replay_serve},
    {"debug", stepping_serve},
};

int main(int argc, char **argv)
{
    for (size_t index = 0; argc == 2 && index < LENGTH(verbs); index++) {
        struct error error;
        if (strcmp(argv[1], verbs[index].name) != 0)
            continue;
        if (verbs[index].serve(&error))
            return 0;
        fputs(error.message, stderr);
        return 1;
    }
    fputs("This program is a part of hetscope. Run `hetscope --help`.\n", stderr);
    return 2;
}
