// Debugging inside a kernel: a session over one snapshot, in a worker that stays until it is
// closed. Every value comes from the replay, none from the device.
//
// A session is always at one step of one work-item, before that step's line has run; it starts at
// the first line of the first item. Breakpoints are met in the order of groups, of items within a
// group, and of an item's steps, so `continue` follows the selected item to its end first.
//
// For one thread at a time, but for stepper_interrupt. What a call gives back belongs to the
// session, and lasts until the next call. After a failure the session is where it was.
#pragma once

#include "replay/replay.h"

struct stepper;

// Compiles the kernel. The snapshot is not needed afterwards. A stepper takes its worker from
// `idle` and leaves it there, with the kernels that it has compiled; replayer_close ends that one.
bool stepper_open(const struct snapshot *snapshot, struct replayer *idle, struct stepper **stepper,
                  struct error *error);
void stepper_close(struct stepper *stepper);
DEFINE_CLEANUP(struct stepper, stepper_close)

// Ends the call under way soon: a move stops with STEPPER_INTERRUPTED, a grid or a comparison
// covers what it got to, and a search for a writer fails. Safe from any thread and in a signal
// handler; between calls it does nothing.
void stepper_interrupt(struct stepper *stepper);

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define STEPPER_LIST(name, type)                                                                   \
    struct name {                                                                                  \
        const type *items;                                                                         \
        size_t count;                                                                              \
    }

STEPPER_LIST(stepper_places, struct replay_place);

struct stepper_argument {
    const char *name;
    const char *type;
    // What it points to, or else its own type, without typedefs, as in float4; "" for any other.
    const char *element;
    const char *reals; // in one such element, as datatype_mark_reals gives them
};

STEPPER_LIST(stepper_arguments, struct stepper_argument);

bool stepper_arguments(struct stepper *stepper, struct stepper_arguments *arguments,
                       struct error *error);

// Every line that the kernel can stop at, by file and line.
bool stepper_lines(struct stepper *stepper, struct stepper_places *lines, struct error *error);

// Adds or replaces breakpoint `id`, which the caller chooses. A NULL or empty `file` is the source
// that holds the kernel; else it is a source or a header, of which the last parts of the path are
// enough. A line without code moves on to the next of its function that has some, and `placed` says
// where. `condition` may be NULL. Fails, and says why, for a line that this kernel cannot reach.
bool stepper_break(struct stepper *stepper, int64_t id, struct replay_place place,
                   const char *condition, struct replay_place *placed, struct error *error);

// Adds or replaces watchpoint `id`: moves stop where the expression, as it is read in this frame,
// changes for the selected item. Ids are shared with breakpoints. Frame 0 is the innermost.
bool stepper_watch(struct stepper *stepper, int64_t id, int64_t frame, const char *expression,
                   struct error *error);

// An unknown id is no error.
bool stepper_delete(struct stepper *stepper, int64_t id, struct error *error);

enum stepper_motion {
    STEPPER_STAY, // only tells where the session is
    STEPPER_RUN,  // to the dispatch's first breakpoint, be it on the very first line
    STEPPER_CONTINUE,
    STEPPER_STEP,
    STEPPER_NEXT,
    STEPPER_FINISH,
    STEPPER_REVERSE_CONTINUE,
    STEPPER_REVERSE_STEP,
    STEPPER_REVERSE_NEXT,
    STEPPER_REVERSE_FINISH,
};

enum stepper_reason {
    STEPPER_MOVED, // as far as was asked
    STEPPER_BREAKPOINT,
    STEPPER_WATCHPOINT,
    STEPPER_FAULT,      // the line is about to make, or has made, an access out of bounds
    STEPPER_ITEM_START, // there is no earlier step
    STEPPER_ITEM_END,   // the item has no later step; `continue` goes on to the next items
    STEPPER_FINISHED,   // no breakpoint lies ahead in the dispatch; the session has not moved
    STEPPER_INTERRUPTED,
};

struct stepper_frame {
    const char *function;
    const char *arguments; // as in `a=0.5, n=3`
    struct replay_place place;
};

struct stepper_stop {
    int64_t reason;
    int64_t id;          // of the breakpoint or watchpoint
    const char *message; // sentences for the user: old and new value, a fault, a result; or ""
    int64_t item[3];     // the global id
    int64_t local_id[3];
    int64_t group[3];
    int64_t step;                       // counts the item's steps, from 0
    const struct stepper_frame *frames; // the innermost first; at least one
    size_t frame_count;
};

bool stepper_move(struct stepper *stepper, enum stepper_motion motion, struct stepper_stop *stop,
                  struct error *error);

// Selects a work-item by its global id, at the same line and the same pass through its loops. Where
// the item never gets there, the session goes to the nearest step and the message says so.
bool stepper_select(struct stepper *stepper, const int64_t item[3], struct stepper_stop *stop,
                    struct error *error);

struct stepper_value {
    const char *name;
    const char *type;
    const char *text;       // one line, cut short where it is long; `<why>` if it cannot be read
    const char *expression; // gives this value again, in the same frame
    int64_t child_count;    // elements, components, members, or what a pointer leads to
    int64_t is_argument;
};

STEPPER_LIST(stepper_values, struct stepper_value);

// Arguments, then the variables in scope in the order of their declarations.
bool stepper_locals(struct stepper *stepper, int64_t frame, struct stepper_values *values,
                    struct error *error);

// A C expression without side effects. `p[2]@8` is the eight elements from p[2] on. `format` is 0,
// 'x' for hexadecimal, or 't' for binary.
bool stepper_print(struct stepper *stepper, int64_t frame, const char *expression, char format,
                   struct stepper_value *value, struct error *error);

#define STEPPER_CHILD_LIMIT 10000

// At most `count` of an expression's children, from number `first` on.
bool stepper_children(struct stepper *stepper, int64_t frame, const char *expression, int64_t first,
                      int64_t count, struct stepper_values *values, struct error *error);

// From the least to the most noteworthy.
enum stepper_state {
    STEPPER_NOT_RUN, // interrupted first
    STEPPER_VALUE,
    STEPPER_UNREACHED, // never at the line in this pass
    STEPPER_OUTLIER,   // far from the others; see docs/kernel-debugging.md
    STEPPER_UNREADABLE,
    STEPPER_INFINITE,
    STEPPER_NAN,
    STEPPER_STATE_COUNT,
};

// Where a cell stands for many items, it shows the most noteworthy of them.
struct stepper_cell {
    double value; // with STEPPER_VALUE, STEPPER_OUTLIER, STEPPER_INFINITE and STEPPER_NAN
    int64_t state;
    int64_t item[3];
};

#define STEPPER_CELL_LIMIT 65536

struct stepper_grid {
    const char *type; // of the expression
    int64_t is_integer;
    int64_t origin[3];                   // the global id of the first item
    int64_t items[3];                    // how many it covers
    int64_t cell_items[3];               // how many a cell stands for
    int64_t size[3];                     // in cells; x varies fastest
    int64_t counts[STEPPER_STATE_COUNT]; // of items, not cells
    double minimum, maximum, mean;       // of the finite values; NaN where there are none
    const struct stepper_cell *cells;
    size_t cell_count;
};

// Multi-watch: a scalar expression for every item of the group or of the whole range, each at the
// line and the pass that the session is at. `cell_limit` is cut to STEPPER_CELL_LIMIT; 0 means
// that.
bool stepper_grid(struct stepper *stepper, int64_t frame, const char *expression,
                  bool is_whole_range, int64_t cell_limit, struct stepper_grid *grid,
                  struct error *error);

// These go to the step that last wrote some global memory; the message says what was written, and
// who else wrote there. They fail where no item did. The first takes an element, such as `c[17]`;
// the second, bytes of the buffer that is the kernel's argument number `argument`, from 0.
bool stepper_find_writer(struct stepper *stepper, int64_t frame, const char *expression,
                         struct stepper_stop *stop, struct error *error);
bool stepper_find_byte_writer(struct stepper *stepper, int64_t argument, uint64_t offset_bytes,
                              uint64_t size_bytes, struct stepper_stop *stop, struct error *error);
// The first NaN, or else infinity, that the dispatch leaves in the buffer that the pointer
// `expression` leads to. With NULL or "", in any buffer of floating-point numbers that it writes.
bool stepper_find_nan(struct stepper *stepper, int64_t frame, const char *expression,
                      struct stepper_stop *stop, struct error *error);

// What the selected item's group has printed with printf, up to this step.
bool stepper_printed(struct stepper *stepper, const char **text, struct error *error);

struct stepper_comparison {
    int64_t agreement;    // a replay_agreement
    const char *sentence; // for the user, whatever the outcome
};

// Replays the whole dispatch, once, and compares its output with the device's. Past `limit_ms`
// (0 for none) it gives up with AGREEMENT_UNKNOWN.
bool stepper_compare(struct stepper *stepper, int64_t limit_ms,
                     struct stepper_comparison *comparison, struct error *error);
