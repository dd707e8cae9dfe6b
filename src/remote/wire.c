#include "remote/wire.h"

#include "base/cleanup.h"
#include "base/cursor.h"

#include <errno.h>
#include <fcntl.h>

#define OTHER_LIMIT 6

struct packet_header {
    uint32_t kind;
    uint32_t size;
};

struct wire wire_make(int read_fd, int write_fd)
{
    fcntl(read_fd, F_SETFL, O_NONBLOCK);
    fcntl(write_fd, F_SETFL, O_NONBLOCK);
    return (struct wire){read_fd, write_fd};
}

void wire_close(struct wire *wire)
{
    cleanup_descriptor(&wire->read_fd);
    cleanup_descriptor(&wire->write_fd);
    buffer_free(&wire->incoming);
    buffer_free(&wire->outgoing);
    *wire = (struct wire){-1, -1, .is_broken = true};
}

void wire_send(struct wire *wire, enum packet_kind kind, const void *data, size_t size)
{
    if (wire->is_broken)
        return;
    buffer_append(&wire->outgoing, &(struct packet_header){kind, (uint32_t)size},
                  sizeof(struct packet_header));
    buffer_append(&wire->outgoing, data, size);
}

void wire_send_number(struct wire *wire, enum packet_kind kind, int32_t number)
{
    wire_send(wire, kind, &number, sizeof number);
}

static void receive(struct wire *wire)
{
    buffer_drop_front(&wire->incoming, wire->taken_bytes);
    wire->taken_bytes = 0;
    char piece[WIRE_PIECE_BYTES];
    ssize_t size = read(wire->read_fd, piece, sizeof piece);
    if (size > 0)
        buffer_append(&wire->incoming, piece, (size_t)size);
    else if (!size || (errno != EAGAIN && errno != EINTR))
        wire->is_broken = true;
}

// Only the reading side says that the wire is broken: the other end's last words may be unread.
static void transmit(struct wire *wire)
{
    ssize_t size = write(wire->write_fd, wire->outgoing.data, wire->outgoing.size);
    if (size >= 0 || (errno != EAGAIN && errno != EINTR))
        buffer_drop_front(&wire->outgoing, size >= 0 ? (size_t)size : wire->outgoing.size);
}

void wire_transfer(struct wire *wire, struct pollfd *others, size_t other_count, int timeout_ms)
{
    struct pollfd all[2 + OTHER_LIMIT] = {
        {wire->is_broken ? -1 : wire->read_fd, POLLIN},
        {wire->is_broken || !wire->outgoing.size ? -1 : wire->write_fd, POLLOUT},
    };
    for (size_t index = 0; index < other_count; index++)
        all[2 + index] = others[index];
    poll(all, 2 + other_count, timeout_ms);
    for (size_t index = 0; index < other_count; index++)
        others[index] = all[2 + index];
    if (all[0].revents)
        receive(wire);
    if (all[1].revents)
        transmit(wire);
}

bool wire_next(struct wire *wire, struct packet *packet)
{
    struct cursor in = cursor_over(buffer_text(&wire->incoming) + wire->taken_bytes,
                                   wire->incoming.size - wire->taken_bytes);
    struct packet_header header = CURSOR_READ(&in, struct packet_header);
    wire->is_broken |= header.size > WIRE_PACKET_LIMIT_BYTES;
    *packet = (struct packet){header.kind, cursor_take(&in, header.size), header.size};
    if (!in.overran)
        wire->taken_bytes += sizeof header + header.size;
    return !in.overran;
}

int32_t packet_number(struct packet packet)
{
    struct cursor in = cursor_over(packet.data, packet.size);
    return CURSOR_READ(&in, int32_t);
}
