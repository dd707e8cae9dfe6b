// restless: a service that keeps making new threads, stacks and buffers. At a line of input it
// changes from "early" threads to "late" ones, and at the end of input it ends.
#include "support.h"

#include <poll.h>
#include <pthread.h>
#include <stdint.h>

#define TURNS 24

static struct setup setup;
static bool is_late;

__attribute__((noinline)) static void early_work(void)
{
    for (volatile int step = 0; step < 300000; step++)
        continue;
    CHECK(clReleaseMemObject(MADE(clCreateBuffer(setup.context, 0, 777, NULL, &status))));
}

__attribute__((noinline)) static void late_work(void)
{
    for (volatile int step = 0; step < 300000; step++)
        continue;
    CHECK(clReleaseMemObject(MADE(clCreateBuffer(setup.context, 0, 888, NULL, &status))));
    usleep(6000);
}

// Each path takes other turns, and so is another stack.
__attribute__((noinline)) static void turn(uint64_t path, int left)
{
    static volatile int ones, zeros;
    if (!left) {
        (is_late ? late_work : early_work)();
    } else if (path & 1) {
        turn(path >> 1, left - 1);
        ones++;
    } else {
        turn(path >> 1, left - 1);
        zeros++;
    }
}

static void *serve(void *path)
{
    pthread_setname_np(pthread_self(), is_late ? "late" : "early");
    turn((uintptr_t)path, TURNS);
    return NULL;
}

static void *await_event(void *event)
{
    CHECK(clWaitForEvents(1, event));
    return NULL;
}

int main(void)
{
    setup = set_up(0);
    cl_event event = MADE(clCreateUserEvent(setup.context, &status));
    pthread_t waiter, worker;
    pthread_create(&waiter, NULL, await_event, &event);
    pthread_setname_np(waiter, "waiter");
    for (uint64_t count = 1;; count++) {
        pthread_create(&worker, NULL, serve, (void *)(count * 2654435761));
        pthread_join(worker, NULL);
        if (count == 100) {
            puts("ready");
            fflush(stdout);
        }
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 1 &&
            !(is_late = read(STDIN_FILENO, &(char){0}, 1) == 1))
            break;
    }
    CHECK(clSetUserEventStatus(event, CL_COMPLETE));
    pthread_join(waiter, NULL);
}
