// Part of each program under study in the ThreadSanitizer build. The runtime does not know the
// thread that an attach starts, and crashes on it. So that thread finds this entry in place of the
// agent's, and a thread which the runtime does know calls the one that RACES_AGENT names.
#include "protocol/attach.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// The runtime intercepts the C library's own read and write.
#define UNSEEN __attribute__((no_sanitize_thread))

static int questions[2];
static int answers[2];

__attribute__((visibility("default"))) UNSEEN enum attach_answer
hetscope_agent_attach(const struct attach_request *request)
{
    enum attach_answer answer = ATTACH_NO_RESOURCES;
    syscall(SYS_write, questions[1], request, sizeof *request);
    syscall(SYS_read, answers[0], &answer, sizeof answer);
    return answer;
}

static void *relay(void *agent)
{
    __typeof__(&hetscope_agent_attach) attach = dlsym(agent, ATTACH_FUNCTION);
    for (struct attach_request request; read(questions[0], &request, sizeof request) > 0;) {
        enum attach_answer answer = attach(&request);
        if (write(answers[1], &answer, sizeof answer) < 0)
            break;
    }
    return NULL;
}

// Suppressions go by names, and the runtime finds none in a library that comes after a report.
__attribute__((constructor)) static void start_relay(void)
{
    char *agent_path = getenv("RACES_AGENT");
    pthread_t thread;
    if (agent_path &&
        (pipe(questions) != 0 || pipe(answers) != 0 ||
         pthread_create(&thread, NULL, relay, dlopen(agent_path, RTLD_NOW | RTLD_GLOBAL)) != 0))
        abort();
}
