// Packets over a pair of descriptors: all that passes through ssh once the relay runs. Both ends
// are one build, as the near end has copied the far one there. Neither ever waits to write.
#pragma once

#include "base/buffer.h"

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

#define WIRE_PIECE_BYTES 65536
#define WIRE_PACKET_LIMIT_BYTES (8 << 20)

// The most input that may be on its way, so that a signal never queues behind unread input.
#define WIRE_INPUT_WINDOW_BYTES (1 << 20)

// The line by which the relay says that the shell has made way for it.
#define WIRE_GREETING "hetscope-relay"

enum packet_kind {
    // To the relay.
    PACKET_RUN,           // the recorder's arguments, each ending in a NUL
    PACKET_INPUT,         // empty at the end of the input
    PACKET_SIGNAL,        // a number
    PACKET_OUTPUT_CLOSED, // nobody reads the program's output any more
    PACKET_RECEIVED,      // the whole capture is safe at the near end
    // From it.
    PACKET_SPOOL, // the path of the capture there
    PACKET_OUTPUT,
    PACKET_ERRORS,
    PACKET_CAPTURE,
    PACKET_INPUT_TAKEN, // a number of bytes
    PACKET_EXIT,        // a number; nothing follows
};

struct wire {
    int read_fd;
    int write_fd;
    struct buffer incoming;
    size_t taken_bytes; // of `incoming`
    struct buffer outgoing;
    bool is_broken;
};

struct packet {
    enum packet_kind kind;
    const char *data; // until the wire next transfers
    size_t size;
};

// Takes the descriptors, and makes them non-blocking.
struct wire wire_make(int read_fd, int write_fd);
void wire_close(struct wire *wire);

void wire_send(struct wire *wire, enum packet_kind kind, const void *data, size_t size);
void wire_send_number(struct wire *wire, enum packet_kind kind, int32_t number);

// Waits until the wire or one of the other descriptors is ready, and moves what bytes it can.
void wire_transfer(struct wire *wire, struct pollfd *others, size_t other_count, int timeout_ms);

// False where no whole one has arrived.
bool wire_next(struct wire *wire, struct packet *packet);
int32_t packet_number(struct packet packet);
