// The snapshots to replay once a program has ended: in a recording's spool, or in a capture.
#pragma once

#include "inspection/inspector.h"
#include "model/snapshots.h"
#include "record/snapshots/spool.h"

struct waiting_dispatch {
    struct dispatch_key key;
    const char *kernel;
    int64_t dispatch;
    const char *reason; // why it has no snapshot, or NULL
    const char *remedy;
    size_t rank;       // among those of its kernel, from 0
    const void *entry; // in the spool or the model
};

struct waiting_dispatches {
    // Every kernel's first, then every kernel's second: what is done at a Ctrl-C is of most use.
    ARRAY(struct waiting_dispatch) all;
    const struct snapshot_spool *spool;
    struct model *model;
};

struct waiting_dispatches dispatches_of_spool(const struct snapshot_spool *spool);

// Fails where the capture keeps no snapshot.
bool dispatches_of_capture(struct model *model, struct waiting_dispatches *dispatches,
                           struct error *error);

// Gets either the snapshot and the result, or the failure.
typedef void replay_listener(void *context, const struct waiting_dispatch *dispatch,
                             const struct snapshot *snapshot, const struct replay_result *result,
                             const struct error *failure);

// Shows progress, and blocks the signals that end a process. After one of them, the dispatches that
// are left are stored as unavailable; it gives their number.
size_t dispatches_replay(const struct waiting_dispatches *dispatches, struct inspector *inspector,
                         replay_listener *listener, void *context);

// Whether one of those signals is blocked and waiting.
bool stop_signal_is_pending(void);

void dispatches_free(struct waiting_dispatches *dispatches);
