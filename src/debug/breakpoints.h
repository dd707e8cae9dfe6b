// Breakpoints, watchpoints and displayed expressions. A new kind is a row in breakpoint_kinds.c.
#pragma once

#include "debug/holds.h"

struct breakpoint;

// What the agent is to stop for.
struct stop_wishes {
    unsigned flags;
    struct buffer functions, kernels; // patterns, each with its NUL
};

struct breakpoint_kind {
    const char *name;
    const char *help;   // where set, `break NAME` alone makes one
    enum phase phase;   // in which `fires` is asked
    bool needs_program; // a capture will not do
    // Either may be NULL.
    void (*arm)(const struct breakpoint *breakpoint, struct stop_wishes *wishes);
    // `hold` is NULL in PHASE_EXIT. It may add lines to `details`.
    bool (*fires)(struct debugger *debugger, struct hold *hold, const struct breakpoint *breakpoint,
                  struct buffer *details);
    unsigned mark; // of OpenGL's calls. Without --opengl, `name` is then free for a kernel.
};

extern const struct breakpoint_kind call_breakpoint, kernel_breakpoint, line_breakpoint;
extern const struct breakpoint_kind watch_breakpoint, display_breakpoint;

// Those that have `help`. It ends in NULL.
extern const struct breakpoint_kind *const named_breakpoint_kinds[];

// It owns its texts, of which any but `place` may be NULL.
struct breakpoint {
    int64_t id;
    const struct breakpoint_kind *kind;
    char *place;   // as the user gave it; of a watch or a display, the expression
    char *pattern; // of functions or kernels
    char *file;
    int64_t line;
    char *condition;
    int64_t frame;      // of a watch
    bool may_be_helper; // a kernel's, by a name that no source is known to have yet
    bool is_enabled;
    bool is_temporary, is_spent; // the first stop spends it
    int64_t hits, ignore_count;

    // Of a line: where it was last placed, or else why it could not be.
    char *placed_file;
    int64_t placed_line;
    char *note;
};

struct breakpoints {
    ARRAY(struct breakpoint) all;
    int64_t last_id;
    int64_t lender_id;           // whose ignored hits the agents count by themselves; 0 for none
    uint32_t lent_count;         // of those hits
    struct map lineless_kernels; // those that no present line breakpoint can be placed in
};

struct breakpoint *breakpoints_find(struct breakpoints *breakpoints, int64_t id);

// Tells the agents what to stop for: these, the goal, and every call while the program is stopped.
// It brings the hits up to date too.
void breakpoints_arm(struct debugger *debugger);

// Counts the hits of a phase. Gives the first breakpoint that stops there, or NULL.
struct breakpoint *breakpoints_try(struct debugger *debugger, struct hold *hold, enum phase phase,
                                   struct buffer *details);

// Counts a hit, and gives whether it stops.
bool breakpoint_hit(struct breakpoint *breakpoint);

// Takes NULL too.
void breakpoint_set_note(struct breakpoint *breakpoint, const char *note);

// Deletes the temporary ones that have stopped.
void breakpoints_drop_spent(struct debugger *debugger);

// When their dispatch is over.
void breakpoints_drop_watches(struct breakpoints *breakpoints);

// Adds a line for each that named something which never came.
void breakpoints_explain_unused(struct debugger *debugger, struct buffer *out);

void breakpoint_free(struct breakpoint *breakpoint);
void breakpoints_free(struct breakpoints *breakpoints);

// In breakpoint_text.c. The breakpoint is to be freed whether or not it fails.
bool breakpoint_parse(struct debugger *debugger, const char *text, struct breakpoint *breakpoint,
                      struct error *error);

// Makes a line's breakpoint of one that `may_be_helper`, once a source shows that it is.
void breakpoint_resolve_name(struct debugger *debugger, struct breakpoint *breakpoint);

// An empty one takes it away.
bool breakpoint_set_condition(struct breakpoint *breakpoint, const char *text, struct error *error);

// How many letters must be added, dropped or changed, whatever their case.
size_t breakpoint_name_distance(const char *first, const char *second);
