// One dispatch under way: its memory, a runner for each thread, and its work-items.
#pragma once

#include "kernel/replay/build.h"
#include "kernel/replay/regions.h"

#include <stdatomic.h>

#define GROUP_ITEM_LIMIT 8192
#define DEFAULT_TIME_LIMIT_SECONDS 20

enum item_state {
    ITEM_RUNNABLE,
    ITEM_PAUSED,  // it has looped for long, and lets the others have a turn
    ITEM_MEETING, // in a sub-group function that others may skip
    ITEM_AT_SUB_GROUP_BARRIER,
    ITEM_AT_GROUP_BARRIER,
    ITEM_FINISHED,
};

struct item {
    void *frame;             // the compiled code's: what it keeps while it waits without a stack
    continuation *resume;    // where it then goes on; NULL before its first such wait
    void *stack_pointer;     // NULL unless it waits on a stack
    uint64_t *trace;         // for the counters: where its next event goes
    uint8_t *private_memory; // twice the build's `private_bytes`; the second half is the tool's
    struct runner *runner;
    uint32_t fuel;  // turns of a loop until it pauses
    uint32_t place; // of its last call of a built-in function that can wait or access
    uint16_t local_id[3];
    uint16_t index; // its linear local id
    uint8_t state;
    uint8_t fences;    // of the barrier at which it waits
    bool has_met;      // it was at its sub-group's last meeting
    uint8_t path;      // for the checker: a digest of the calls that it is in
    uint32_t position; // of the meeting that it waits for
    uint32_t turns;    // for the checker: a digest of the turn that it is in, of each loop
};

struct noted_finding {
    struct replay_finding finding;
    uint64_t group;
};

// Pieces of one size, at most one for each work-item of a group. The last to be given back is the
// next to be taken, so few are ever touched.
struct room {
    uint8_t *start;
    size_t piece_bytes;
    uint8_t *untouched;
    ARRAY(uint8_t *) given_back;
};

struct runner {
    struct run *run;
    const struct tool *tool;
    unsigned number;
    void *tool_data;
    struct region *regions; // REGION_LIMIT of them
    uint8_t *local_memory;
    uint8_t *scratch; // stands in for memory that is out of bounds
    uint64_t *slots;

    uint64_t group; // linear, with the first dimension varying fastest
    uint64_t group_id[3];
    uint64_t local_size[3];
    struct item *items;
    unsigned item_count;
    int64_t group_start_ns; // 0 until a work-item has paused

    // The scheduler's own.
    struct item *next_item;
    struct item *end_item;
    void *stack_pointer;
    bool is_abandoned;
    unsigned state_counts[ITEM_FINISHED + 1];
    struct room stacks;
    struct room private_memories;
    uint8_t *new_stack; // of the fiber that is starting
    void *ended_stack_pointer;
    uint8_t *frames;

    uint64_t finished_groups;
    uint64_t finished_items;
    ARRAY(struct noted_finding) findings;
    struct intern_set finding_keys;
    struct arena arena;
    struct buffer printed;
};

struct run {
    const struct build *build;
    const struct snapshot *snapshot; // mapped; the kernel changes its `before` contents in place
    struct replay_settings settings;
    const struct snapshot *original; // or NULL: mapped again, to compare a run of only some groups
    void *tool_data;
    uint64_t local_size[3];
    uint64_t group_counts[3];
    uint64_t group_count;
    unsigned group_items;
    unsigned sub_group_size;
    uint64_t local_bytes;
    ARRAY(struct region) regions; // local ones start from 0; each runner has its own copy
    size_t first_shared_region;
    ARRAY(const void *) arguments;
    ARRAY(struct runner *) runners;
    unsigned thread_count;
    uint64_t turn_groups;
    uint64_t turn_stride;
    atomic_uint_fast64_t next_turn;
    atomic_size_t next_runner;
    atomic_bool wants_rest;
    atomic_bool is_ending;    // no further group starts
    atomic_bool is_abandoned; // and those under way stop, because one met the time limit
    struct arena arena;
};

// The work-item that this thread runs.
extern __thread struct item *running_item;

// Checks the snapshot against the kernel, and lays out its memory. A run lives in a child of
// sandbox_fork, and ends with it: nothing frees it.
bool run_prepare(struct run *run, const struct build *build, const struct snapshot *snapshot,
                 const struct replay_settings *settings, struct error *error);

// Runs groups on so many threads, 0 for one a core, until all are done or `is_ending` is set.
// Scattered, any first part of them is an even sample.
void run_groups(struct run *run, unsigned thread_count, bool is_scattered);

// Calls `work` on up to as many threads as the groups had, and waits for them.
void run_on_threads(const struct run *run, void *(*work)(void *context), void *context);

// Or a tool runs the groups it chooses, on its own thread. False where one was abandoned.
struct runner *run_add_runner(struct run *run);
bool group_run(struct runner *runner, uint64_t group);

// From the scheduler's stack: runs each of these work-items that can run, until it yields.
void group_resume(struct item *first, unsigned count);

// From a work-item's stack.
void group_yield(struct item *item, enum item_state state);
// The same, but makes group_run return false at once. Memory stays as it is until the next group.
// It never returns, but is not declared so: AddressSanitizer would take the fiber for a bad stack.
void group_abandon(struct item *item);

// The group's id, and a work-item's global id, from linear ones.
void run_group_id(const struct run *run, uint64_t group, uint64_t id[3]);
void run_group_size(const struct run *run, const uint64_t id[3], uint64_t size[3]);
void run_global_id(const struct run *run, uint64_t group, unsigned index, int64_t id[3]);

// Zeros that take room only once they are touched.
void *run_allocate(size_t size_bytes) NEVER_NULL;

// Whether the kernel's code could write to one of the run's regions.
static inline bool run_may_write(const struct run *run, size_t region)
{
    return region - 1 >= run->build->parameters.count ||
           run->build->parameters.items[region - 1].may_be_written;
}

struct region *run_find_shared_region(const struct runner *runner, uint64_t pointer,
                                      uint64_t *offset);

// The region that a pointer belongs to, and its offset there, which may be out of bounds.
static inline struct region *run_find_region(const struct runner *runner, uint64_t pointer,
                                             uint64_t *offset)
{
    uint64_t number = region_number(pointer);
    *offset = pointer - region_pointer(number);
    return LIKELY(number) ? &runner->regions[number]
                          : run_find_shared_region(runner, pointer, offset);
}

static inline uint8_t *run_region_start(const struct item *item, const struct region *region)
{
    return (uint8_t *)(region->start + ((uintptr_t)item->private_memory & region->private_mask));
}

// Where these bytes are on the host; NULL where they are out of bounds.
uint8_t *run_address(const struct item *item, uint64_t pointer, uint64_t size_bytes);

// Like run_address; but out of bounds it notes a finding, and gives zeros that may be overwritten.
uint8_t *run_access(struct item *item, const struct site *site, uint64_t pointer,
                    uint64_t size_bytes);

// Adds the findings, what was printed, the totals, and how the output agrees with the device's.
void run_summarize(struct run *run, struct replay_result *result);
