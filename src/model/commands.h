// Device commands, with their times on the capture's clock. They are held in memory, 88 bytes each.
#pragma once

#include "model/calls.h"

#define DIMENSION_LIMIT 3

struct launch_shape {
    size_t dimension_count; // 0 where the command is no kernel
    uint64_t global[DIMENSION_LIMIT];
    uint64_t local[DIMENSION_LIMIT]; // 0 where the driver chooses
    const char *global_text;         // 1024x768, or NULL
    const char *local_text;          // 16x16; NULL where the driver chooses
};

// What the commands of a loop have in common.
struct operation {
    uint32_t index; // in `commands.operations`
    enum command_kind kind;
    const char *name; // the kernel's, or else the function's
    const struct process *process;
    int64_t tid;
    const struct api_function *function;
    const struct object *queue;
    bool is_blocking;
    struct launch_shape shape;

    // Each of these may be NULL.
    const struct object *device;
    const struct object *kernel;
    const struct build *build;          // that the kernel came from
    const struct object *source_memory; // what it reads, maps or migrates
    const struct object *target_memory; // what it writes
};

// How good a command's times are. Its duration is always the driver's own.
enum time_source {
    TIMES_UNAVAILABLE,
    TIMES_MEASURED,
    TIMES_ESTIMATED, // the driver's stamps leave its place on the capture's clock in doubt
};

// Why they are not measured.
enum time_doubt {
    DOUBT_NONE,
    DOUBT_UNFINISHED,
    DOUBT_NOT_TIMED,
    DOUBT_FAILED,
    DOUBT_REFUSED,
    DOUBT_BAD_STAMPS,
    DOUBT_OFF_THE_CLOCK,
    DOUBT_COUNT,
};

// With times, call_start <= queued <= submit <= start <= end; `queued` and `submit` may be NULL
// even then. Without, all four are NULL.
struct device_command {
    const struct operation *operation;
    int64_t call_id; // NULL where the call was not recorded
    int64_t call_start_ns;
    int64_t call_end_ns; // may be NULL
    int64_t queued_ns;
    int64_t submit_ns;
    int64_t start_ns;
    int64_t end_ns;
    int64_t bytes; // may be NULL
    uint32_t id;   // its index plus 1
    uint32_t stored_row;
    uint32_t event;     // the number of the event that the program asked for, or 0
    int16_t status;     // the error that it ended in, or that asking for its times gave; or 0
    uint8_t source : 7; // enum time_source
    bool is_slowed : 1; // by a snapshot, which leaves caches and clocks other than they would be
    uint8_t doubt;      // enum time_doubt
};

// How one device's clock was fitted in one process.
struct device_clock {
    const struct process *process;
    const struct object *device; // may be NULL
    int64_t command_count;
    int64_t outlier_count;
    int64_t jump_count;
    double drift;           // of the last piece
    int64_t uncertainty_ns; // of the worst; may be NULL
};

struct commands {
    ARRAY(struct device_command) all; // in the order that their calls began
    ARRAY(struct operation *) operations;
    ARRAY(struct device_clock) clocks;
    ARRAY(struct gap) gaps; // one for each doubt that some command has
    struct arena arena;
};

const struct commands *model_commands(struct model *model) NEVER_NULL;

// "measured", "estimated" or "unavailable"; and the reason for the last two, or NULL.
const char *command_source_name(const struct device_command *command);
const char *command_doubt_reason(const struct device_command *command);

// By the enqueuing thread, by its name or kind, and by its time on the device or else its call's.
bool command_matches(const struct device_command *command, const struct filter *filter);

// For a view's `add_notes`: the commands that lack good times.
void commands_add_notes(struct model *model, struct table *table);

static inline int64_t command_duration_ns(const struct device_command *command)
{
    return time_between(command->start_ns, command->end_ns);
}

static inline bool kind_is_kernel(enum command_kind kind)
{
    return kind == KIND_KERNEL || kind == KIND_NATIVE_KERNEL || kind == KIND_COMMAND_BUFFER;
}

static inline bool kind_is_transfer(enum command_kind kind)
{
    return kind >= KIND_READ && kind <= KIND_MIGRATE;
}

static inline bool command_is_kernel(const struct device_command *command)
{
    return kind_is_kernel(command->operation->kind);
}

static inline bool command_is_transfer(const struct device_command *command)
{
    return kind_is_transfer(command->operation->kind);
}

// Markers and barriers are none: some drivers count the time that they wait as their duration.
static inline bool command_is_timed_work(const struct device_command *command)
{
    return command->source != TIMES_UNAVAILABLE &&
           (command_is_kernel(command) || command_is_transfer(command));
}

// An entry of a command's wait list.
struct wait {
    const struct device_command *command;
    const struct device_command *awaited; // NULL for a user event, or one from before the recording
    int64_t event;
};

// In the order of their commands.
typedef ARRAY(struct wait) wait_list;
const wait_list *model_waits(struct model *model) NEVER_NULL;
