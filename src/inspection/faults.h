// What the checker found in kernels, for people and as a table.
#pragma once

#include "base/intern.h"
#include "inspection/local_files.h"
#include "model/commands.h"
#include "replay/replay.h"

// Each text is NULL where it is not known.
struct fault_side {
    const char *file;
    int64_t line; // may be NULL
    const char *text;
    const char *item; // its global id, as in 7,1
};

struct kernel_fault {
    const char *rule;
    const char *kernel;
    int64_t dispatch;                     // the first that had it
    const struct device_command *command; // of that one; may be NULL
    const char *message;
    const char *variable; // may be NULL
    struct fault_side side;
    struct fault_side other; // of a race or a divergence
    int64_t count;           // over all dispatches
};

// One for each kernel, rule, place and variable. All zeros is an empty list.
struct fault_list {
    ARRAY(struct kernel_fault) all;
    struct intern_set keys;
    struct arena arena;
};

// Copies a new fault and gives it, until the next call. A repeat is counted, and gives NULL.
struct kernel_fault *faults_add(struct fault_list *list, struct kernel_fault fault);
const struct kernel_fault *faults_add_finding(struct fault_list *list,
                                              const struct snapshot *snapshot,
                                              const struct replay_finding *finding,
                                              const struct local_files *files);
void faults_free(struct fault_list *list);

// What to change, for a rule.
const char *fault_remedy(const char *rule) NEVER_NULL;

// A few lines for a terminal, with the source. The stream only decides width and colour.
void fault_append_text(struct buffer *out, const struct kernel_fault *fault, FILE *stream);

enum {
    FAULT_COLUMN_COUNT = 18
};
extern const struct column fault_columns[FAULT_COLUMN_COUNT];
bool fault_add_row(struct table *table, const struct kernel_fault *fault);

// The source or header that a replay names, or NULL.
const struct snapshot_file *replay_place_file(const struct snapshot *snapshot,
                                              struct replay_place place);

// A global id, as in 7,1.
struct item_text {
    char text[64];
};
struct item_text replay_actor_item(const struct snapshot *snapshot,
                                   const struct replay_actor *actor);

// What the user calls the place's file: a program's source goes by the file that has its text.
const char *replay_place_name(const struct snapshot *snapshot, struct replay_place place,
                              const struct local_files *files);
