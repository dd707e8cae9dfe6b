// Does what being stopped could disturb, and fails if anything was: short waits that must not be
// interrupted, signals that must each arrive once, and threads that come and go.
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>

static volatile sig_atomic_t received;

static void count_signal(int number)
{
    (void)number;
    received++;
}

static void *work(void *argument)
{
    spin(200000);
    return argument;
}

int main(void)
{
    int poller = epoll_create1(0), sent = 0;
    signal(SIGUSR2, count_signal);
    FOR_MILLISECONDS(150)
    {
        struct epoll_event event;
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        for (int turn = 0; turn < 500; turn++, sent++)
            raise(SIGUSR2);
        if (epoll_wait(poller, &event, 1, 1) != 0 || received != sent)
            return 1;
        pthread_join(thread, NULL);
    }
    return 7;
}
