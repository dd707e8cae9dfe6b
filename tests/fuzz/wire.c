// The input is what another machine has sent.
#include "remote/wire.h"
#include "fuzz/driver/target.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct wire wire = {-1, -1};
    struct wire copy = {-1, -1};
    buffer_append(&wire.incoming, data, size);
    for (struct packet packet; wire_next(&wire, &packet) && !wire.is_broken;) {
        packet_number(packet);
        wire_send(&copy, packet.kind, packet.data, packet.size);
    }
    if (copy.outgoing.size && memcmp(copy.outgoing.data, data, copy.outgoing.size) != 0)
        abort();
    wire_close(&wire);
    wire_close(&copy);
    return 0;
}
