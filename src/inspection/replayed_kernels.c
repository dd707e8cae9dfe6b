#include "inspection/replayed_kernels.h"

#include <math.h>

#define NOT_CHOSEN "none of its dispatches was chosen; see --kernel and --dispatch"

// The groups that a key makes, and the way from a replay to its group.
struct grouping {
    group_key *key;
    command_groups groups;
    struct intern_set keys; // numbered as the groups
};

static size_t group_number(struct grouping *grouping, const struct device_command *command)
{
    AUTO(buffer_free) struct buffer key = {0};
    grouping->key(command->operation, &key);
    return intern_bytes(&grouping->keys, buffer_text(&key), key.size);
}

static struct grouping grouping_make(struct model *model, const struct filter *filter,
                                     group_key *key)
{
    struct grouping grouping = {key, command_groups_find(model, filter, key)};
    FOR_EACH (group, &grouping.groups)
        group_number(&grouping, group->first);
    return grouping;
}

static void grouping_free(struct grouping *grouping)
{
    array_free(&grouping->groups);
    intern_free(&grouping->keys);
}

// The replays of one launch shape.
struct shape_sums {
    int64_t count;
    const struct stored_replay *first;
    bool are_unlike;
};

struct kernel_sums {
    double weight;
    double time_ns;
    struct map places;
};

// A snapshot may slow its own dispatch. Where the replays all did the same work, the others are
// taken to do that too, and their median is the better time.
static double time_of(const struct stored_replay *replay, const struct shape_sums *shape,
                      const struct command_group *group)
{
    int64_t own_ns = command_duration_ns(replay->command);
    bool takes_median = own_ns == NULL_INTEGER || (shape->count > 1 && !shape->are_unlike);
    int64_t time_ns = takes_median && group->timed_count ? group->median_ns : own_ns;
    return time_ns > 0 ? (double)time_ns : NAN;
}

static int output_rank(const char *output)
{
    return !output ? 0 : strcmp(output, "exact") == 0 ? 1 : strcmp(output, "rounded") == 0 ? 2 : 3;
}

static void add_replay(struct replayed_kernel *kernel, struct kernel_sums *sums,
                       const struct stored_replay *replay, double weight)
{
    if (!kernel->replayed_count++) {
        kernel->replay = replay;
        kernel->source = "modelled";
        kernel->doubt = NULL;
    }
    if (replay->replayed_groups < replay->groups)
        kernel->source = stored_replay_source(replay);
    if (replay->doubt && (!kernel->doubt || stored_replay_differs(replay)))
        kernel->doubt = replay->doubt;
    if (output_rank(replay->output) > output_rank(kernel->output))
        kernel->output = replay->output;
    sums->weight += weight;
    kernel->memory_bytes += weight * (double)replay->memory_bytes;
    tally_add(&kernel->mean, &replay->tally, weight);
    FOR_EACH (line, &replay->lines)
        tally_add(&tallied_lines_find(&kernel->lines, &sums->places, line->file, line->line)->tally,
                  &line->tally, weight);
}

// A mean of equal counts must be that count, whatever the weights' rounding did to it.
static void divide(struct tally *tally, double weight)
{
    for (size_t metric = 0; metric < MODELLED_METRIC_COUNT; metric++) {
        double mean = tally->values[metric] / weight;
        tally->values[metric] = fabs(mean - round(mean)) < 1e-12 * mean ? round(mean) : mean;
    }
}

static void finish(struct replayed_kernel *kernel, struct kernel_sums *sums)
{
    map_free(&sums->places);
    kernel->time_ns = kernel->replayed_count ? sums->time_ns / sums->weight : NAN;
    if (!kernel->replayed_count) {
        kernel->mean = tally_unknown();
        return;
    }
    kernel->memory_bytes /= sums->weight;
    divide(&kernel->mean, sums->weight);
    FOR_EACH (line, &kernel->lines)
        divide(&line->tally, sums->weight);
    tally_derive(&kernel->mean, kernel->replay->bank_count);
    tallied_lines_finish(&kernel->lines, kernel->replay->bank_count);
}

static void add_to_shape(struct shape_sums *shape, const struct stored_replay *replay)
{
    shape->count++;
    shape->first = shape->first ?: replay;
    shape->are_unlike |= replay->tally.values[COUNTER_ACTIVE_LANES] !=
                         shape->first->tally.values[COUNTER_ACTIVE_LANES];
}

replayed_kernels replayed_kernels_find(struct model *model, const struct filter *filter,
                                       group_key *key)
{
    const struct stored_replays *replays = model_replays(model);
    replayed_kernels kernels = {0};
    if (!replays->counts.count)
        return kernels;
    AUTO(grouping_free) struct grouping wanted = grouping_make(model, filter, key);
    AUTO(grouping_free)
    struct grouping shapes = grouping_make(model, filter, group_by_kernel_and_shape);
    AUTO_FREE struct shape_sums *by_shape = memory_allocate(shapes.groups.count, sizeof *by_shape);
    AUTO_FREE struct kernel_sums *sums = memory_allocate(wanted.groups.count, sizeof *sums);
    FOR_EACH (group, &wanted.groups)
        array_push(&kernels,
                   (struct replayed_kernel){*group, .source = "unavailable", .doubt = NOT_CHOSEN});

    // A replay stands for all the dispatches of its shape, so it counts outside the range too.
    FOR_EACH (replay, &replays->counts) {
        size_t shape = group_number(&shapes, (*replay)->command);
        if (shape < shapes.groups.count && !(*replay)->refusal)
            add_to_shape(&by_shape[shape], *replay);
    }
    FOR_EACH (each, &replays->counts) {
        const struct stored_replay *replay = *each;
        size_t shape = group_number(&shapes, replay->command);
        size_t number = group_number(&wanted, replay->command);
        if (shape >= shapes.groups.count || number >= kernels.count)
            continue;
        struct replayed_kernel *kernel = &kernels.items[number];
        if (!replay->refusal) {
            const struct command_group *group = &shapes.groups.items[shape];
            double weight = (double)group->count / (double)by_shape[shape].count;
            add_replay(kernel, &sums[number], replay, weight);
            sums[number].time_ns += weight * time_of(replay, &by_shape[shape], group);
        } else if (!kernel->replay) {
            kernel->replay = replay;
            kernel->doubt = replay->refusal;
        }
    }
    FOR_EACH (kernel, &kernels)
        finish(kernel, &sums[kernel - kernels.items]);
    return kernels;
}

void replayed_kernels_free(replayed_kernels *kernels)
{
    FOR_EACH (kernel, kernels)
        array_free(&kernel->lines);
    array_free(kernels);
}
