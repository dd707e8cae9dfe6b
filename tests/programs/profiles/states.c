// Threads that run, wait for a core, sleep and change cores. Each prints, as a line of JSON, what
// the kernel's own accounts and the clock say that it did.
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static int cores[2];

static long read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void move_to(int core)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(core, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void spin(void)
{
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 100000000)
        continue;
}

static __attribute__((noinline)) void take_naps(void)
{
    for (int nap = 0; nap < 3; nap++)
        usleep(100000); // the nap
}

static void hop(void)
{
    for (int move = 1; move <= 10; move++)
        move_to(cores[move % 2]);
}

static struct role {
    const char *name;
    void (*act)(void);
    pthread_t thread;
} roles[] = {{"rival-1", spin}, {"rival-2", spin}, {"sleeper", take_naps}, {"hopper", hop}};

static void *play(void *argument)
{
    const struct role *role = argument;
    pthread_setname_np(pthread_self(), role->name);
    long start_ns = read_ns(CLOCK_MONOTONIC_RAW);
    role->act();
    long wall_ns = read_ns(CLOCK_MONOTONIC_RAW) - start_ns;
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    printf("{\"name\": \"%s\", \"wall_ns\": %ld, \"cpu_ns\": %ld, \"switches\": %ld}\n", role->name,
           wall_ns, read_ns(CLOCK_THREAD_CPUTIME_ID), usage.ru_nvcsw + usage.ru_nivcsw);
    return NULL;
}

int main(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int core = 0, count = 0; core < CPU_SETSIZE && count < 2; core++)
        if (CPU_ISSET(core, &allowed))
            cores[1] = cores[count++] = core;
    move_to(cores[0]);
    for (struct role *role = roles; role < roles + 4; role++)
        pthread_create(&role->thread, NULL, play, role);
    for (struct role *role = roles; role < roles + 4; role++)
        pthread_join(role->thread, NULL);
    return 0;
}
