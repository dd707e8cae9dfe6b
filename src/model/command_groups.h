// Commands summed by what they have in common.
#pragma once

#include "model/commands.h"

struct command_group {
    const struct device_command *first;
    const struct device_command *longest; // NULL where none has times
    int64_t count;
    int64_t timed_count;
    // `longest` and the figures from `shortest_ns` on leave out the dispatches that a snapshot
    // slowed, unless no other has times.
    int64_t slowed_count;
    int64_t typical_count;
    int64_t typical_ns; // summed
    // Each is NULL where no command has one.
    int64_t bytes;
    int64_t timed_bytes;   // of the commands that have both a size and times
    int64_t bytes_time_ns; // of the same
    int64_t total_ns;
    int64_t shortest_ns;
    int64_t median_ns;
    int64_t p99_ns; // by nearest rank
};

typedef ARRAY(struct command_group) command_groups;

// Appends what sets an operation's group apart. Appending nothing leaves its commands out.
typedef void group_key(const struct operation *operation, struct buffer *key);

// The costliest first. Free it with array_free.
command_groups command_groups_find(struct model *model, const struct filter *filter,
                                   group_key *key);

// A kernel's name, source, build options and device; and the same with its launch shape.
group_key group_by_kernel;
group_key group_by_kernel_and_shape;
group_key group_by_kernel_name; // and nothing else

// A transfer's kind, function and device.
group_key group_by_transfer;

// A map or a migration may move nothing at all, so its size over its time means nothing.
static inline struct cell transfer_bandwidth(enum command_kind kind, int64_t bytes, int64_t time_ns)
{
    return kind >= KIND_READ && kind <= KIND_FILL ? cell_ratio(bytes, time_ns, 1e9) : cell_null();
}

static inline struct cell group_bandwidth(const struct command_group *group)
{
    return transfer_bandwidth(group->first->operation->kind, group->timed_bytes,
                              group->bytes_time_ns);
}
