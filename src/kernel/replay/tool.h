// What a use of the engine adds to it. Every member may be left out.
#pragma once

#include "kernel/replay/run.h"

struct tool_symbol {
    const char *name;
    void *address;
};

struct tool {
    // Functions of ours that the tool's calls name, up to one without a name.
    const struct tool_symbol *symbols;

    // Sees the program's functions as clang made them, with their debug intrinsics; but a struct
    // parameter has been copied to a variable, and an access to a vector's components touches no
    // others. A variable whose address the tool passes to a call stays in memory, and the call gets
    // a kernel's pointer to it.
    void (*instrument_source)(struct build *build);
    // Sees them once the other variables are registers and `sites` is known, but not yet checked.
    void (*instrument_sites)(struct build *build);
    // Sees them last: what it adds now is not checked, and works on the host's addresses.
    void (*instrument_checked)(struct build *build);
    void (*free_build)(struct build *build);

    bool keeps_variables;    // all that have a name stay in memory
    bool watches_writes;     // all come to `access`, whatever the region says
    bool watches_variables;  // even an access that cannot be out of bounds obeys its region
    bool watches_misaligned; // these too come to `access`
    // Each private byte has a second one, which a write clears. A plain access to private memory
    // then comes to `access` only if it is faulty, or is a read of a byte where that is set.
    bool shadows_private;

    // May lower the regions' unwatched sizes: the run's before any runner is made, or a runner's.
    void (*start_run)(struct run *run);
    void (*start_runner)(struct runner *runner);
    void (*start_group)(struct runner *runner);
    void (*finish_group)(struct runner *runner);
    // Once the tool has set the run's `wants_rest`, and no group is under way.
    void (*rest)(struct run *run);

    // Comes before the access, and returns what run_access would. `value` is what will be written,
    // where `watches_writes` is set and that is known: not for atomic updates, nor memset.
    uint8_t *(*access)(struct item *item, const struct site *site, uint64_t pointer,
                       uint64_t size_bytes, const void *value);

    // Told of every finding, repeats too. `item` is one of the group under way.
    void (*on_finding)(struct item *item, const struct replay_finding *finding);

    // Gives all of the group's work-items a turn, in place of one group_resume.
    void (*resume)(struct runner *runner);

    // These work-items are about to go on from a barrier; their states are still those of the wait.
    void (*pass_barrier)(struct runner *runner, struct item *first, unsigned count,
                         bool is_sub_group);
};
