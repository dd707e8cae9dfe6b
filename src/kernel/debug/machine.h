// Runs any group, as often as the debugger likes and always with the same outcome.
//
// Groups that cannot depend on each other all start from the snapshot's memory, so the last is as
// near as the first. Those of an ordered kernel start from what the groups before them left.
#pragma once

#include "kernel/debug/probes.h"
#include "kernel/replay/tool.h"
#include "replay/stepper_wire.h"

struct position {
    uint64_t group;
    unsigned item; // the linear local id
    uint64_t step;
};

// Whoever has a group run embeds this as its first member. Only `choose` is needed.
struct visitor {
    // The stops at which to visit an item; NULL for one that is of no interest. A group runs only
    // while some item of interest has not finished.
    const uint8_t *(*choose)(struct visitor *visitor, uint64_t group, unsigned item);
    void (*visit)(struct visitor *visitor, struct item *item, struct progress *progress);
    // These come for every item. A write is one to a buffer or an image, and is yet to be made.
    void (*on_write)(struct visitor *visitor, struct item *item, uint8_t *bytes,
                     uint64_t size_bytes);
    void (*on_fault)(struct visitor *visitor, struct item *item, const char *message);
};

struct stretch {
    uint8_t *bytes;
    size_t size_bytes;
};

struct machine {
    struct outline outline;
    struct build build;
    struct run run;
    struct runner *runner;
    const stepper_interrupt_flag *interrupt;
    int64_t deadline_ns;      // works as an interrupt; 0 for none
    bool (*is_outdone)(void); // and so does this, unless it is NULL
    const uint8_t *all_stops; // for visitors to choose
    const uint8_t *no_stops;
    struct visitor *bystander;       // lets a group run to its end
    ARRAY(struct stretch) variables; // those of the program's scope that can change
    uint64_t run_count;              // tells whether memory is still as someone left it
    // An interrupt hands the work-item that it finds to `heir`, for a few more turns.
    struct visitor *heir;
    bool has_halted;
    struct position halt;
    int64_t patience_ns;   // a group that runs longer is interrupted; 0 for no limit
    bool has_run_for_long; // the interrupt was the machine's own
    struct buffer notices; // of faults, one for each line, that the user has not been told of

    // Its own.
    struct visitor *visitor;
    uint8_t *progress;
    const uint8_t *uninteresting;
    bool is_halting;
    unsigned last_turns;
    bool is_whole;       // the last group ran to its end
    bool keeps_writes;   // memory is as machine_run_all left it
    uint64_t done_count; // the groups whose writes memory holds, besides the last one's
    int64_t group_start_ns;
    int64_t polled_ns;
    struct map saved_chunks;
    uintptr_t last_chunk;
    struct buffer saved;
    struct buffer first_variables;
    struct intern_set noticed;
};

// It is compiled first, and then started in the sandbox, where it is the only one.
bool machine_compile(struct machine *machine, const struct snapshot *snapshot, struct error *error);
bool machine_start(struct machine *machine, struct error *error);

// Memory stays as the group leaves it. False after an interrupt.
bool machine_run(struct machine *machine, uint64_t group, struct visitor *visitor);

// Runs all groups in order, each from what the last left. Gives how many finished before an
// interrupt; memory holds the writes of just those.
uint64_t machine_run_all(struct machine *machine);

// Ends the process if the debugger has gone.
bool machine_is_interrupted(struct machine *machine);

// For visitors: an item is of no more interest.
void machine_release(struct machine *machine, unsigned item);

static inline struct progress *machine_progress(const struct machine *machine, unsigned item)
{
    return (struct progress *)(machine->progress + item * progress_bytes(&machine->outline));
}

static inline const struct outline_stop *machine_stop(const struct machine *machine, uint64_t stop)
{
    return &machine->outline.stops.items[stop];
}

// Of the work-item that is running, or that a visitor is told of.
static inline struct position machine_position(const struct machine *machine,
                                               const struct item *item)
{
    return (struct position){machine->runner->group, item->index,
                             GREATER(machine_progress(machine, item->index)->steps, 1U) - 1};
}
