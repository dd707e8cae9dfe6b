#include "model/command_groups.h"

#include "base/sort.h"

#define NO_GROUP UINT32_MAX

typedef ARRAY(struct keyed) duration_list;

// The durations' values are group numbers. In one pass over them, in order, each group meets its
// own durations in order.
static void find_ranks(command_groups *groups, duration_list *durations)
{
    sort_keyed(durations->items, durations->count);
    AUTO_FREE int64_t *ranks = memory_allocate(groups->count, sizeof *ranks);
    FOR_EACH (duration, durations) {
        struct command_group *group = &groups->items[duration->value];
        int64_t rank = ++ranks[duration->value];
        if (rank == 1)
            group->shortest_ns = duration->key;
        if (rank == (group->typical_count + 1) / 2)
            group->median_ns = duration->key;
        if (rank == group->typical_count / 2 + 1)
            group->median_ns += (duration->key - group->median_ns) / 2;
        if (rank == (group->typical_count * 99 + 99) / 100)
            group->p99_ns = duration->key;
    }
}

static void add_command(struct command_group *group, const struct device_command *command)
{
    group->first = group->first ?: command;
    group->count++;
    amount_add(&group->bytes, command->bytes);
    int64_t duration_ns = command_duration_ns(command);
    if (duration_ns == NULL_INTEGER)
        return;
    group->timed_count++;
    amount_add(&group->total_ns, duration_ns);
    group->slowed_count += command->is_slowed;
    if (command->bytes != NULL_INTEGER) {
        amount_add(&group->timed_bytes, command->bytes);
        amount_add(&group->bytes_time_ns, duration_ns);
    }
}

static void add_typical(command_groups *groups, uint32_t number,
                        const struct device_command *command, duration_list *durations)
{
    struct command_group *group = &groups->items[number];
    int64_t duration_ns = command_duration_ns(command);
    group->typical_count++;
    amount_add(&group->typical_ns, duration_ns);
    if (!group->longest || duration_ns > command_duration_ns(group->longest))
        group->longest = command;
    array_push(durations, (struct keyed){duration_ns, number});
}

static int compare_groups(const void *first_item, const void *second_item)
{
    const struct command_group *first = first_item;
    const struct command_group *second = second_item;
    return COMPARE(!first->count, !second->count) ?: COMPARE(second->total_ns, first->total_ns)
           ?: COMPARE((uintptr_t)first->first, (uintptr_t)second->first);
}

command_groups command_groups_find(struct model *model, const struct filter *filter, group_key *key)
{
    static const struct command_group empty = {
        .bytes = NULL_INTEGER,
        .timed_bytes = NULL_INTEGER,
        .bytes_time_ns = NULL_INTEGER,
        .total_ns = NULL_INTEGER,
        .typical_ns = NULL_INTEGER,
        .shortest_ns = NULL_INTEGER,
        .median_ns = NULL_INTEGER,
        .p99_ns = NULL_INTEGER,
    };
    const struct commands *commands = model_commands(model);
    AUTO_FREE uint32_t *numbers = memory_allocate(commands->operations.count, sizeof *numbers);
    AUTO(intern_free) struct intern_set keys = {0};
    AUTO(buffer_free) struct buffer text = {0};
    FOR_EACH (operation, &commands->operations) {
        buffer_truncate(&text, 0);
        key(*operation, &text);
        numbers[(*operation)->index] =
            text.size ? (uint32_t)intern_bytes(&keys, text.data, text.size) : NO_GROUP;
    }
    command_groups groups = {0};
    while (groups.count < keys.entries.count)
        array_push(&groups, empty);
    AUTO(array_free) duration_list durations = {0};
    AUTO(array_free) ARRAY(const struct device_command *) slowed = {0};
    FOR_EACH (command, &commands->all) {
        uint32_t number = numbers[command->operation->index];
        if (number >= groups.count || !command_matches(command, filter))
            continue;
        add_command(&groups.items[number], command);
        if (command->source != TIMES_UNAVAILABLE && command->is_slowed)
            array_push(&slowed, command);
        else if (command->source != TIMES_UNAVAILABLE)
            add_typical(&groups, number, command, &durations);
    }
    FOR_EACH (command, &slowed) {
        uint32_t number = numbers[(*command)->operation->index];
        if (groups.items[number].slowed_count == groups.items[number].timed_count)
            add_typical(&groups, number, *command, &durations);
    }
    find_ranks(&groups, &durations);
    array_sort(&groups, compare_groups);
    while (groups.count && !groups.items[groups.count - 1].count)
        groups.count--;
    return groups;
}

// The texts of objects and builds are interned, so their addresses tell them apart. A device is the
// same in two processes where its name and number are.
static void append_words(struct buffer *key, const struct operation *operation, const void *name,
                         const void *options, uint64_t hash)
{
    const struct object *device = operation->device;
    uint64_t words[] = {(uintptr_t)name, (uintptr_t)options, hash, (uintptr_t)object_name(device),
                        device ? device->number : 0};
    buffer_append(key, words, sizeof words);
}

void group_by_kernel(const struct operation *operation, struct buffer *key)
{
    const struct object *program = operation->kernel ? operation->kernel->parent : NULL;
    const struct build *build = operation->build;
    if (kind_is_kernel(operation->kind))
        append_words(key, operation, operation->name,
                     build && *build->options ? build->options : NULL,
                     program ? program->source_hash : 0);
}

void group_by_kernel_and_shape(const struct operation *operation, struct buffer *key)
{
    group_by_kernel(operation, key);
    if (key->size)
        buffer_append(key, &operation->shape, offsetof(struct launch_shape, global_text));
}

void group_by_kernel_name(const struct operation *operation, struct buffer *key)
{
    if (kind_is_kernel(operation->kind))
        buffer_append(key, &operation->name, sizeof operation->name);
}

void group_by_transfer(const struct operation *operation, struct buffer *key)
{
    if (kind_is_transfer(operation->kind))
        append_words(key, operation, operation->function, NULL, operation->kind);
}
