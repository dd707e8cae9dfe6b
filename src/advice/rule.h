// For writing a rule: a file in this folder with a `rule_NAME` function, and a line in advice.c.
#pragma once

#include "advice/advice.h"
#include "inspection/replayed_kernels.h"
#include "model/command_groups.h"
#include "model/spans.h"
#include "table/units.h"

// Fewer repeats than this are setting up, not a loop.
#define LOOP_MINIMUM 8
// What lasts this many launches is not down to launching.
#define LAUNCHES_IN_A_LONG_TIME 20

struct advisor {
    struct model *model;
    const struct filter *filter; // has no name
    const struct objects *objects;
    ARRAY(const struct device_command *)
    commands;           // those in the filter, in the order of their calls
    struct span active; // from the first of them to the last

    span_list stalls;  // hetscope held the program up
    span_list unseen;  // recording was paused, or calls were dropped
    span_list excused; // those; or a device worked, or a program was built
    struct coverage stall_coverage;
    struct coverage excused_coverage;
    struct map sites;          // by stack
    int64_t *launch_costs_ns;  // by device
    replayed_kernels replayed; // found by the first rule that needs them
    bool has_sought_replayed;

    const char *rule;
    struct advice *advice;
};

// The repeats of one fault.
struct evidence {
    int64_t count;
    int64_t time_ns;
    int64_t bytes;
    int64_t worst_ns;
    int64_t call_id;     // of the repeat with the most time, and of equals the first
    const void *subject; // of the same, for the rule's own use
};

// All zeros is empty.
struct evidence_set {
    struct evidence *items;
    size_t count;
    size_t capacity;
    struct intern_set keys;
};

// The evidence with this key, which is a list of numbers and addresses. It moves at the next call.
#define EVIDENCE(set, ...)                                                                         \
    evidence_find(set, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}))
#define KEY(address) ((int64_t)(intptr_t)(address))
struct evidence *evidence_find(struct evidence_set *set, const int64_t *key,
                               size_t key_bytes) NEVER_NULL;
void evidence_add(struct evidence *evidence, int64_t time_ns, int64_t call_id, const void *subject);
void evidence_set_free(struct evidence_set *set);

// The length of `active`, less what went unseen.
int64_t advisor_seen_ns(const struct advisor *advisor);

// How much a loss of time matters in this run.
enum severity advisor_weigh(const struct advisor *advisor, int64_t time_ns);

// The same for a pattern that is worth telling however little it has cost in this run.
static inline enum severity advisor_weigh_fault(const struct advisor *advisor, int64_t time_ns)
{
    return advisor_weigh(advisor, time_ns) ?: SEVERITY_INFO;
}

// For a finding that may be no fault at all.
static inline enum severity severity_at_most_info(enum severity severity)
{
    return severity ? SEVERITY_INFO : SEVERITY_NONE;
}

// Takes the time, count and call from the evidence. SEVERITY_NONE tells nothing.
void advisor_tell(struct advisor *advisor, enum severity severity, const struct evidence *evidence,
                  const char *remedy, const char *format, ...) PRINTF_LIKE(5);

// How long no device worked in a span, for reasons that are the program's. 0 where a part of the
// span went unseen, as commands enqueued then may have run for the rest of it.
int64_t advisor_idle_ns(struct advisor *advisor, struct span span);

// What one more command costs on a device, as this run shows it; 0 where no command has times.
int64_t advisor_launch_ns(struct advisor *advisor, const struct object *device);

// The idle time between two commands that a wait between them can account for. Beyond that, the
// cause lies elsewhere, as in a kernel compiled at its first launch.
int64_t advisor_round_trip_ns(struct advisor *advisor, const struct device_command *first,
                              const struct device_command *next);

// The length of a span, less the time that hetscope took in it.
int64_t advisor_host_ns(struct advisor *advisor, struct span span);

// Whether the host went from a wait to its next command too soon to have used the wait for much.
bool advisor_follows_at_once(struct advisor *advisor, struct span wait,
                             const struct device_command *next);

// A key for the source line that a call was made from. A compiler may make many calls of one line.
int64_t advisor_site(struct advisor *advisor, int64_t stack_id);

static inline struct span command_call_span(const struct device_command *command)
{
    return (struct span){command->call_start_ns, command->call_end_ns};
}

// Otherwise a release may have come after the recording, or have been dropped from it.
bool advisor_saw_the_end(struct model *model);

// Groups the objects that were never released by where they were made.
void advisor_find_leaks(struct advisor *advisor, const object_list *objects,
                        struct evidence_set *leaks);

// "1 gap", "2,000 gaps"; and of "time", "once".
struct units advice_counted(int64_t count, const char *noun);

// Stores a command under a key, and gives the one that was there, or NULL.
static inline const struct device_command *advisor_exchange(struct map *map, uint64_t key,
                                                            const struct device_command *command)
{
    uint64_t *place = map_insert(map, key);
    const struct device_command *earlier = (const struct device_command *)(uintptr_t)*place;
    *place = (uintptr_t)command;
    return earlier;
}
