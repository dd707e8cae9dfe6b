// Which dispatches are snapshotted, and who gets the snapshots.
#pragma once

#include "snapshot/snapshot.h"

#define SNAPSHOT_DEFAULT_LIMIT_MIB 1024

struct recording;
struct snapshot_spool;

// Names a command in a capture's stored tables, as COMMAND_PROCESS and COMMAND_SERIAL do. The id
// that users see is derived on reading: see model/snapshots.h.
struct dispatch_key {
    int64_t process;
    int64_t serial;
};

// Snapshots are taken if they are kept or either callback is set.
struct snapshot_options {
    bool keeps_contents; // in the capture
    bool takes_all;      // else the 1st, 4th and 16th dispatch of each kernel and launch shape
    bool tracks_objects; // even if none is taken, so that a debugger can ask for one
    bool skips_counted_devices;  // those that hardware counters are sampled on
    ARRAY(const char *) kernels; // each a pattern, or several between commas
    const char *dispatches;      // N, N-M or N-, counting each kernel's from 1
    ARRAY(const char *) sources; // each PROGRAM=FILE [OPTION]...
    int64_t limit_mib;           // on one dispatch's memory; 0 for the default

    // With the state before a dispatch that the driver has accepted, and that is kept from the
    // device until this returns. All calls come on one thread, which outlives `on_end`.
    void (*on_held)(void *context, struct recording *recording, struct dispatch_key key,
                    const struct snapshot *snapshot);

    // On the main thread, once all is measured and before the capture is closed.
    void (*on_end)(void *context, struct recording *recording, const struct snapshot_spool *spool);
    bool spools_contents; // so that `on_end` can load them
    void *context;
};
