#include "record/trace/listener.h"

#include "base/memory.h"
#include "protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/socket.h>

#define SOCKET_LIMIT 16
// Connections that have sent nothing yet. An agent sends at once, so the oldest can be let go.
#define SILENT_LIMIT 128

struct listener {
    pthread_t thread;
    struct agents *agents;
    int wake_fd;
    atomic_bool must_stop;

    pthread_mutex_t lock;
    size_t socket_count;
    size_t connection_count;
    int sockets[SOCKET_LIMIT];
    int connections[SILENT_LIMIT]; // oldest first, so that a hello is taken before its rings
};

bool listener_choose_address(struct recorder_address *address, struct error *error)
{
    unsigned long long random[3];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return fail(error, "cannot get random numbers: %m");
    snprintf(address->socket_name, sizeof address->socket_name, "hetscope-%016llx", random[0]);
    snprintf(address->token, sizeof address->token, "%016llx%016llx", random[1], random[2]);
    return true;
}

static void close_connection(struct listener *listener, size_t index)
{
    close(listener->connections[index]);
    memmove(&listener->connections[index], &listener->connections[index + 1],
            (--listener->connection_count - index) * sizeof(int));
}

static void take_messages(struct listener *listener)
{
    for (size_t index = 0; index < listener->connection_count;) {
        struct message message;
        AUTO_CLOSE int memory_fd = -1;
        if (channel_receive(listener->connections[index], &message, &memory_fd)) {
            agents_take_message(listener->agents, listener->connections[index], &message,
                                memory_fd);
        } else if (errno == EAGAIN) {
            index++;
            continue;
        }
        close_connection(listener, index);
    }
}

void listener_catch_up(struct listener *listener)
{
    pthread_mutex_lock(&listener->lock);
    for (size_t index = 0; index < listener->socket_count; index++) {
        // No more than the backlog holds, in case someone keeps connecting.
        for (int taken = 0, fd; taken <= SOMAXCONN; taken++) {
            if ((fd = accept4(listener->sockets[index], NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) <
                0)
                break;
            if (listener->connection_count == SILENT_LIMIT)
                close_connection(listener, 0);
            listener->connections[listener->connection_count++] = fd;
            take_messages(listener);
        }
    }
    take_messages(listener);
    pthread_mutex_unlock(&listener->lock);
    if (!pthread_equal(pthread_self(), listener->thread))
        eventfd_write(listener->wake_fd, 1);
}

static void *run_listener(void *argument)
{
    struct listener *listener = argument;
    while (!listener->must_stop) {
        struct pollfd watched[1 + SOCKET_LIMIT + SILENT_LIMIT] = {{listener->wake_fd, POLLIN}};
        size_t count = 1;
        pthread_mutex_lock(&listener->lock);
        for (size_t index = 0; index < listener->socket_count; index++)
            watched[count++] = (struct pollfd){listener->sockets[index], POLLIN};
        for (size_t index = 0; index < listener->connection_count; index++)
            watched[count++] = (struct pollfd){listener->connections[index], POLLIN};
        pthread_mutex_unlock(&listener->lock);
        poll(watched, count, -1);
        eventfd_read(listener->wake_fd, &(eventfd_t){0});
        listener_catch_up(listener);
    }
    return NULL;
}

bool listener_add_socket(struct listener *listener, int socket_fd)
{
    pthread_mutex_lock(&listener->lock);
    bool has_room = listener->socket_count < SOCKET_LIMIT;
    if (has_room)
        listener->sockets[listener->socket_count++] = socket_fd;
    else
        close(socket_fd);
    pthread_mutex_unlock(&listener->lock);
    eventfd_write(listener->wake_fd, 1);
    return has_room;
}

static void free_listener(struct listener *listener)
{
    while (listener->connection_count)
        close_connection(listener, 0);
    for (size_t index = 0; index < listener->socket_count; index++)
        cleanup_descriptor(&listener->sockets[index]);
    cleanup_descriptor(&listener->wake_fd);
    free(listener);
}

bool listener_start(const struct recorder_address *address, struct agents *agents,
                    struct listener **out, struct error *error)
{
    struct listener *listener = NEW(struct listener);
    *listener = (struct listener){.agents = agents,
                                  .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .socket_count = 1,
                                  .sockets = {channel_listen(address)}};
    pthread_mutex_lock(&listener->lock);
    bool is_started = listener->wake_fd >= 0 && listener->sockets[0] >= 0 &&
                      !(errno = pthread_create(&listener->thread, NULL, run_listener, listener));
    pthread_mutex_unlock(&listener->lock);
    if (is_started) {
        *out = listener;
        return true;
    }
    error_set(error, false, "allow Unix sockets, or add --no-opencl",
              "cannot listen for the program's agent: %m");
    free_listener(listener);
    return false;
}

void listener_stop(struct listener *listener)
{
    listener->must_stop = true;
    listener_catch_up(listener);
    pthread_join(listener->thread, NULL);
    free_listener(listener);
}
