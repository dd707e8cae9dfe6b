// A held dispatch: its snapshot, its run on the device, and its replays.
#pragma once

#include "base/intern.h"
#include "debug/debugger.h"
#include "replay/stepper.h"

struct breakpoint;
struct hold;

// All zeros is one of which nothing is known yet. Each step is tried once, and its failure is kept.
struct dispatch {
    bool has_tried_snapshot, has_snapshot;
    bool is_postponed; // it cannot start yet, and comes again as a hold of its own once it can
    struct error snapshot_failure;
    struct snapshot snapshot;

    bool has_tried_device, has_result;
    struct error device_failure;

    bool is_checked;
    struct replay_result check;

    struct stepper *stepper; // while the session is inside the kernel
    bool is_replayed;        // to its end, so its lines are not stopped at again
    bool is_compared;
    int64_t agreement;
    char comparison[1024];
    int64_t call_id; // in a capture
};

// What a kernel declares of an argument. The API tells that only of some programs.
struct kernel_parameter {
    const char *name;
    const char *type;
    const char *element; // what a pointer leads to, or the type itself, as in float4; else ""
    const char *reals;   // as in struct stepper_argument
};

typedef ARRAY(struct kernel_parameter) kernel_signature;

// Of the kernels that have been compiled for a replay. All zeros is an empty set.
struct signatures {
    ARRAY(kernel_signature) all;
    struct map by_source; // an index plus 1, as is the next
    struct map by_object;
    struct intern_set memory_names;
    ARRAY(const char *) memory_elements; // by the name's number: as it was last passed
    struct arena texts;
};

bool dispatch_take_snapshot(struct debugger *debugger, struct hold *hold, struct error *error);

// Lets the device run it, and waits for its result. A failure is left in `device_failure`.
bool dispatch_run_on_device(struct debugger *debugger, struct hold *hold);

// Opens its stepper, at the first line of the first item.
bool dispatch_enter(struct debugger *debugger, struct hold *hold, struct error *error);
void dispatch_leave(struct debugger *debugger, struct dispatch *dispatch);

// Whether some line breakpoint may lie in it. It takes the snapshot only where one names a file.
bool dispatch_has_line_breakpoints(struct debugger *debugger, struct hold *hold);

// Places every line breakpoint, and gives how many could be. Where one that names this kernel
// could not, and that is news, `complaint` says why.
size_t dispatch_place_breakpoints(struct debugger *debugger, struct hold *hold,
                                  struct buffer *complaint);

// For a new or enabled one: places it if the session is inside a kernel that it is meant for.
bool dispatch_try_breakpoint(struct debugger *debugger, struct breakpoint *breakpoint,
                             struct error *error);

// Sets `agreement` and `comparison`. Without `is_patient`, it gives a large dispatch up.
void dispatch_compare(struct dispatch *dispatch, bool is_patient);

void dispatch_free(struct debugger *debugger, struct dispatch *dispatch);

// In dispatch_faults.c. It leaves the findings in `check`.
bool dispatch_run_checker(struct debugger *debugger, struct hold *hold, struct error *error);
// Each adds lines that say what it found, and notes what it could not do.
bool dispatch_check(struct debugger *debugger, struct hold *hold, struct buffer *details);
bool dispatch_find_nan(struct debugger *debugger, struct hold *hold, struct buffer *details);

// In signatures.c. It compiles the kernel unless that was done before.
bool signatures_of_dispatch(struct debugger *debugger, struct hold *hold,
                            const kernel_signature **signature, struct error *error);
// These give NULL where it is not known.
const kernel_signature *signatures_of_object(const struct signatures *signatures, int64_t pid,
                                             uint64_t kernel_number);
const char *signatures_element_of(struct signatures *signatures, const char *memory_name);
void signatures_free(struct signatures *signatures);
