#include "model/counted_kernels.h"

#include <math.h>

// A counter's values, and the time of the dispatches that have one: under several passes, each
// counter is known for other dispatches.
struct counter_sum {
    double value;
    double duration_ns;
};

static void add_dispatch(struct counted_kernel *kernel, struct counter_sum *sums,
                         const struct counted_dispatch *dispatch,
                         const struct counter_samples *samples)
{
    kernel->dispatch_count++;
    amount_add(&kernel->total_ns, command_duration_ns(dispatch->command));
    if (dispatch->doubt >= COUNTS_NOT_SAMPLED)
        return;
    kernel->doubt =
        kernel->counted_count++ ? GREATER(kernel->doubt, dispatch->doubt) : dispatch->doubt;
    double duration_ns = fmax((double)command_duration_ns(dispatch->command), 1);
    kernel->mean.duration_ns += duration_ns;
    for (size_t index = 0; index < samples->counters.count; index++) {
        if (isnan(dispatch->values[index]))
            continue;
        sums[index].value += dispatch->values[index] *
                             (samples->counters.items[index].is_additive ? 1 : duration_ns);
        sums[index].duration_ns += duration_ns;
    }
}

static int compare_kernels(const void *first_item, const void *second_item)
{
    const struct counted_kernel *first = first_item;
    const struct counted_kernel *second = second_item;
    return COMPARE(second->total_ns, first->total_ns) ?: COMPARE(first->first, second->first);
}

struct counted_kernels counted_kernels_make(struct model *model, const struct filter *filter)
{
    const struct counted_dispatches *dispatches = model_counted_dispatches(model);
    const struct counter_samples *samples = dispatches->samples;
    size_t count = samples->counters.count;
    struct counted_kernels kernels = {0};
    AUTO(intern_free) struct intern_set names = {0};
    AUTO(map_free) struct map places = {0};
    AUTO(array_free) ARRAY(struct counter_sum *) sums = {0};
    FOR_EACH (dispatch, &dispatches->all) {
        if (!command_matches(dispatch->command, filter))
            continue;
        uint64_t key = intern_text(&names, dispatch->command->operation->name) << 8 |
                       (dispatch->device ? dispatch->device - samples->devices.items + 1 : 0);
        struct counted_kernel *kernel =
            MAP_ITEM(&places, &kernels.all, key,
                     (struct counted_kernel){dispatch, .total_ns = NULL_INTEGER, dispatch->doubt});
        if (sums.count < kernels.all.count)
            array_push(&sums, arena_allocate(&kernels.arena, count * sizeof **sums.items));
        add_dispatch(kernel, sums.items[kernel - kernels.all.items], dispatch, samples);
    }
    for (size_t place = 0; place < sums.count; place++) {
        struct counted_kernel *kernel = &kernels.all.items[place];
        if (!kernel->counted_count) {
            kernel->mean =
                (struct counts){kernel->first->device, NULL,
                                kernel->total_ns == NULL_INTEGER
                                    ? NAN
                                    : (double)kernel->total_ns / (double)kernel->dispatch_count};
            continue;
        }
        double mean_ns = kernel->mean.duration_ns / (double)kernel->counted_count;
        double *means = arena_allocate(&kernels.arena, count * sizeof *means);
        for (size_t index = 0; index < count; index++)
            means[index] = sums.items[place][index].value / sums.items[place][index].duration_ns *
                           (samples->counters.items[index].is_additive ? mean_ns : 1);
        kernel->mean = (struct counts){kernel->first->device, means, mean_ns};
    }
    array_sort(&kernels.all, compare_kernels);
    return kernels;
}

void counted_kernels_free(struct counted_kernels *kernels)
{
    array_free(&kernels->all);
    arena_free(&kernels->arena);
}
