// Replays dispatches, and stores what it finds in a capture.
#pragma once

#include "base/intern.h"
#include "capture/writer.h"
#include "inspection/local_files.h"
#include "inspection/machine.h"
#include "record/snapshots/options.h"

// Set the first members; the rest start as zeros. For one thread at a time.
struct inspector {
    enum replay_purpose purpose;
    const struct target *target; // NULL models each dispatch's own device
    bool counts_every_group;
    int64_t time_limit_ns;         // for one work-group; 0 for the default
    bool may_store_contents;       // of buffers, as where outputs differ
    struct capture_writer *writer; // NULL stores nothing
    struct replayer replayer;

    int64_t latest_id;
    int64_t earlier_file_id; // the highest that the capture had before
    struct local_files local_files;
    struct intern_set files; // by a hash of the name and the text
};

// Stores into the recording's capture from now on, and knows the kernel files near its program.
void inspector_join(struct inspector *inspector, const struct recording *recording);

// A dispatch that cannot be replayed is stored too, with the reason.
bool inspector_replay(struct inspector *inspector, struct dispatch_key key,
                      const struct snapshot *snapshot, struct replay_result *result,
                      struct error *error);

void inspector_store_refusal(struct inspector *inspector, struct dispatch_key key,
                             const char *kernel, int64_t dispatch, const char *reason,
                             const char *remedy);

// Whether the kernel worker is here.
bool inspector_can_replay(struct error *error);

void inspector_close(struct inspector *inspector);
