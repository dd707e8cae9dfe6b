// The system calls under the protocol. Each leaves the cause of a failure in errno.
#pragma once

#include "protocol/protocol.h"

#include <stddef.h>

// A non-blocking socket, or -1.
int channel_listen(const struct recorder_address *address);
int channel_connect(const struct recorder_address *address);

// A message and the shared memory that comes with it. `memory_fd` is -1 where none came.
bool channel_send(int socket_fd, const struct message *message, int memory_fd);
bool channel_receive(int socket_fd, struct message *message, int *memory_fd);

// The same for any bytes; a signal interrupts neither. What a shorter message leaves of `data` is
// zeroed.
bool channel_send_data(int socket_fd, const void *data, size_t size, int memory_fd);
bool channel_receive_data(int socket_fd, void *data, size_t size, int *memory_fd);

// Shared memory that can never shrink, so that touching a mapping of it can never fault.
int shared_memory_create(const char *name, size_t size_bytes);

// The largest that shared_memory_create can make: it counts as a file against `ulimit -f`.
size_t shared_memory_limit_bytes(void);

// Maps all of it, at `place` unless that is NULL. Gives NULL for memory that could shrink.
void *shared_memory_map(int memory_fd, void *place, size_t *size_bytes);

// Sleeps while the word holds `value`, at most for the timeout. It may return early.
void futex_wait(atomic_uint *word, unsigned value, int64_t timeout_ns);
void futex_sleep(int64_t duration_ns); // unlike nanosleep, no cancellation point
void futex_wake(atomic_uint *word);

void doorbell_ring(struct doorbell *doorbell);
