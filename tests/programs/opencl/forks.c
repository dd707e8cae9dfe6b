// Makes 10 calls before a fork, 20 in the child and 30 after it. Then it closes every descriptor,
// makes 40 on a new thread, and becomes the program in its arguments.
#include "support.h"

#include <pthread.h>
#include <sys/wait.h>

static cl_platform_id platform;

static void *ask(void *count)
{
    for (size_t index = 0; index < (size_t)count; index++)
        CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &(size_t){0}));
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    ask((void *)10);
    if (fork() == 0) {
        ask((void *)20);
        return 0;
    }
    wait(NULL);
    ask((void *)30);
    closefrom(3);
    pthread_t thread;
    pthread_create(&thread, NULL, ask, (void *)40);
    pthread_join(thread, NULL);
    return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
