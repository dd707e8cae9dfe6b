// A piece of one work-item's run, as the changes to memory between its steps. Undoing and redoing
// them puts the machine at any step of the piece; for a step outside it, the group runs again. So
// no run is too long, and the cost of a step has nothing to do with the size of the buffers.
#pragma once

#include "kernel/debug/machine.h"

struct recorded_change {
    struct stretch stretch;
    size_t other; // where in `bytes` the stretch's contents on the change's other side are
};

struct recorded_step {
    size_t change_count; // before it
    size_t printed_bytes;
    char *fault; // the first in it, or NULL
};

struct recording {
    struct visitor visitor;
    struct machine *machine;
    struct position target;
    uint64_t run_count;      // the machine's, when this was made
    uint64_t heir_run_count; // and when it was last handed an item
    uint64_t first_step;
    ARRAY(struct recorded_step) steps;
    ARRAY(struct recorded_change) changes;
    size_t applied_count;
    struct buffer bytes;
    ARRAY(struct stretch) compared; // small memories, whose changes are found by comparing
    struct buffer copies;
    bool reaches_end; // of the item
};

// Puts the machine at a position. False where the item has no such step, or after an interrupt.
bool recording_seek(struct recording *recording, struct position position);

// Makes it the machine's heir, so that there is a piece from wherever an interrupt comes.
void recording_start(struct recording *recording, struct machine *machine);
// Completes that piece, once machine_run has returned false.
void recording_adopt(struct recording *recording);

// Whether seeking is sure to need no run.
bool recording_holds(const struct recording *recording, struct position position);

// Of a position that has just been sought.
static inline const struct recorded_step *recording_step(const struct recording *recording,
                                                         uint64_t step)
{
    return &recording->steps.items[step - recording->first_step];
}
