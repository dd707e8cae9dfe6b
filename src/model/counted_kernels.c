#include "model/counted_kernels.h"

#include <math.h>

#define MEASURED_SHARE 0.75

// A counter's values, and the time of the dispatches that have one: under several passes, each
// counter is known for other dispatches.
struct counter_sum {
    double value;
    double duration_ns;
};

struct dispatch_sums {
    int64_t count;
    double duration_ns;
    enum count_doubt doubt; // the worst
    struct counter_sum *counters;
};

struct kernel_sums {
    struct dispatch_sums all;
    struct dispatch_sums measured;
};

static void add_dispatch(struct dispatch_sums *sums, const struct counted_dispatch *dispatch,
                         const struct counter_samples *samples, struct arena *arena)
{
    double duration_ns = fmax((double)command_duration_ns(dispatch->command), 1);
    if (!sums->count++)
        sums->counters = arena_allocate(arena, samples->counters.count * sizeof *sums->counters);
    sums->doubt = GREATER(sums->doubt, dispatch->doubt);
    sums->duration_ns += duration_ns;
    for (size_t index = 0; index < samples->counters.count; index++) {
        if (isnan(dispatch->values[index]))
            continue;
        bool is_additive = samples->counters.items[index].is_additive;
        sums->counters[index].value += dispatch->values[index] * (is_additive ? 1 : duration_ns);
        sums->counters[index].duration_ns += duration_ns;
    }
}

// Where nearly all of its time is measured, the rest would only blur that.
static void set_means(struct counted_kernel *kernel, const struct kernel_sums *both,
                      const struct counter_samples *samples, struct arena *arena)
{
    bool is_measured = both->measured.duration_ns >= MEASURED_SHARE * both->all.duration_ns;
    const struct dispatch_sums *sums = is_measured ? &both->measured : &both->all;
    kernel->mean.device = kernel->first->device;
    kernel->mean.duration_ns = kernel->total_ns == NULL_INTEGER
                                   ? NAN
                                   : (double)kernel->total_ns / (double)kernel->dispatch_count;
    if (!sums->count)
        return;
    double mean_ns = sums->duration_ns / (double)sums->count;
    double *means = arena_allocate(arena, samples->counters.count * sizeof *means);
    for (size_t index = 0; index < samples->counters.count; index++)
        means[index] = sums->counters[index].value / sums->counters[index].duration_ns *
                       (samples->counters.items[index].is_additive ? mean_ns : 1);
    kernel->counted_count = sums->count;
    kernel->doubt = sums->doubt;
    kernel->mean = (struct counts){kernel->first->device, means, mean_ns};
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
    struct counted_kernels kernels = {0};
    AUTO(intern_free) struct intern_set names = {0};
    AUTO(map_free) struct map places = {0};
    AUTO(array_free) ARRAY(struct kernel_sums) sums = {0};
    array_reserve(&sums, 1);
    array_reserve(&kernels.all, 1);
    FOR_EACH (dispatch, &dispatches->all) {
        if (!command_matches(dispatch->command, filter))
            continue;
        // The ranks of a job count together where their GPUs are alike.
        const struct counted_device *device = dispatch->device;
        uint64_t key =
            intern_text(&names, dispatch->command->operation->name) << 32 |
            (!device ? 0
                     : 1 + (device->member ? intern_text(&names, device->name) : device->index));
        struct counted_kernel *kernel =
            MAP_ITEM(&places, &kernels.all, key,
                     (struct counted_kernel){dispatch, .total_ns = NULL_INTEGER, dispatch->doubt});
        if (sums.count < kernels.all.count)
            array_push(&sums, (struct kernel_sums){0});
        struct kernel_sums *both = &sums.items[kernel - kernels.all.items];
        kernel->dispatch_count++;
        amount_add(&kernel->total_ns, command_duration_ns(dispatch->command));
        if (dispatch->doubt < COUNTS_NOT_SAMPLED)
            add_dispatch(&both->all, dispatch, samples, &kernels.arena);
        if (dispatch->doubt == COUNTS_MEASURED)
            add_dispatch(&both->measured, dispatch, samples, &kernels.arena);
    }
    for (size_t place = 0; place < sums.count; place++)
        set_means(&kernels.all.items[place], &sums.items[place], samples, &kernels.arena);
    array_sort(&kernels.all, compare_kernels);
    return kernels;
}

void counted_kernels_free(struct counted_kernels *kernels)
{
    array_free(&kernels->all);
    arena_free(&kernels->arena);
}
