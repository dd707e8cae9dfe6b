// Counts the page faults of known numbers of fresh pages, and prints each reading.
#include "hetscope.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void *touch(void *page_count)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (uintptr_t)page_count * page_bytes;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page_bytes)
        ((volatile char *)pages)[offset] = 1;
    munmap(pages, size);
    return NULL;
}

static void print(struct hetscope_events *events, const char *step)
{
    struct hetscope_count counts[4];
    if (!hetscope_events_read(events, counts, 4, NULL))
        _exit(2);
    for (size_t index = 0; index < hetscope_events_count(events); index++)
        if (counts[index].is_available)
            printf("%s %s %lu\n", step, counts[index].name, counts[index].value);
}

int main(int argc, char **argv)
{
    struct hetscope_events *events;
    struct hetscope_error error;
    errno = EDOM;
    if (!hetscope_events_open(argc > 1 ? argv[1] : NULL, &events, &error)) {
        int seen_errno = errno;
        printf("%s; %s\n", error.message, error.remedy);
        return seen_errno == EDOM && !events ? 1 : 2;
    }
    touch((void *)500);
    print(events, "opened");
    hetscope_events_start(events, NULL);
    touch((void *)1000);
    hetscope_events_stop(events, NULL);
    touch((void *)500);
    print(events, "stopped");
    hetscope_events_start(events, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, touch, (void *)2000);
    pthread_join(thread, NULL);
    print(events, "joined");
    hetscope_events_reset(events, NULL);
    touch((void *)300);
    print(events, "reset");
    bool took_too_little_room = hetscope_events_read(events, NULL, 0, &error);
    hetscope_events_close(events);
    return took_too_little_room ? 2 : 0;
}
