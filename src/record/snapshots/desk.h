// The thread that takes agents' parcels: it answers which dispatches are wanted, and passes each
// snapshot on to the callbacks, the spool and the capture.
#pragma once

#include "protocol/protocol.h"
#include "record/source.h"

struct snapshot_desk;

bool snapshot_options_take_any(const struct snapshot_options *options);

// Takes copies of the descriptors. The sender is held until the parcel has been dealt with.
void snapshot_desk_take(struct snapshot_desk *desk, int64_t process, enum message_kind kind,
                        int socket_fd, int memory_fd);

// Whether some snapshot has been begun, and has not been dealt with to its end.
bool snapshot_desk_is_busy(struct snapshot_desk *desk);
