// Part of each program under study in the ThreadSanitizer build. The runtime does not know the
// thread that an attach starts, and crashes on it. So that thread finds this entry in place of the
// agent's, and a thread which the runtime does know loads RACES_AGENT and makes the call.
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

static void *relay(void *agent_path)
{
    for (struct attach_request request; read(questions[0], &request, sizeof request) > 0;) {
        __typeof__(&hetscope_agent_attach) attach =
            dlsym(dlopen(agent_path, RTLD_NOW | RTLD_GLOBAL), ATTACH_FUNCTION);
        enum attach_answer answer = attach(&request);
        if (write(answers[1], &answer, sizeof answer) < 0)
            break;
    }
    return NULL;
}

__attribute__((constructor)) static void start_relay(void)
{
    char *agent_path = getenv("RACES_AGENT");
    pthread_t thread;
    if (agent_path && (pipe(questions) != 0 || pipe(answers) != 0 ||
                       pthread_create(&thread, NULL, relay, agent_path) != 0))
        abort();
}
