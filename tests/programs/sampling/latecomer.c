// Starts a thread while a recorder, whose id it reads, is opening events on its other threads.
// That thread works once another line comes.
#include "spin.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define EVENT_COUNT 800

static void *idle(void *unused)
{
    pause();
    return unused;
}

static APART void *late(void *unused)
{
    puts("started");
    getchar();
    FOR_MILLISECONDS(200)
    spin(100000);
    puts("done");
    return unused;
}

static void *watch(void *unused)
{
    char line[32], path[64];
    int recorder;
    puts("ready");
    if (!fgets(line, sizeof line, stdin) || sscanf(line, "%d", &recorder) != 1)
        _exit(1);
    snprintf(path, sizeof path, "/proc/%d/fd", recorder);
    char event[96];
    snprintf(event, sizeof event, "%s/%d", path, EVENT_COUNT / 8);
    while (access(event, F_OK) != 0)
        if (access(path, F_OK) != 0)
            _exit(1);
    pthread_t thread;
    pthread_create(&thread, NULL, late, NULL);
    pthread_join(thread, NULL);
    return unused;
}

int main(void)
{
    setlinebuf(stdout);
    pthread_t thread;
    // Each thread gets two events on each core, and the youngest gets them last.
    for (long count = 0; count < EVENT_COUNT; count += 2 * sysconf(_SC_NPROCESSORS_ONLN))
        pthread_create(&thread, NULL, idle, NULL);
    pthread_create(&thread, NULL, watch, NULL);
    return pthread_join(thread, NULL);
}
