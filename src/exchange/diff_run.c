#include "exchange/diff_run.h"

#include "exchange/statistics.h"
#include "model/commands.h"
#include "model/profile.h"

#include <math.h>

struct measuring {
    struct diff_run *run;
    struct model *model;
    const struct filter *filter;
    struct intern_set *items;
};

static size_t item_of(struct measuring *measuring, enum diff_kind kind, const char *name)
{
    AUTO_FREE char *key = memory_format("%c%s", kind, name);
    return intern_text(measuring->items, key);
}

static struct diff_figure *figure_of(struct measuring *measuring, size_t item)
{
    struct diff_run *run = measuring->run;
    return MAP_ITEM(&run->by_item, &run->figures, item,
                    (struct diff_figure){.spread_ns = NAN, .warm_up_ns = NAN});
}

// Adds to a figure where one of the two is known.
static void add_known(double *sum, double part)
{
    if (!isnan(part))
        *sum = isnan(*sum) ? part : *sum + part;
}

// The commands of one name and size. Mixing sizes would pass their differences off as noise.
struct stratum {
    size_t item;
    bool is_kernel;
    int64_t untimed_count;
    struct batches warm_up;
    struct batches steady;
};

typedef ARRAY(struct stratum) stratum_list;

static uint64_t size_of(const struct device_command *command)
{
    const uint64_t *global = command->operation->shape.global;
    // Transfers of nearly one size go together.
    return command_is_kernel(command) ? map_hash(map_hash(global[0]) + global[1]) + global[2]
           : command->bytes > 0       ? (uint64_t)__builtin_clzll((uint64_t)command->bytes)
                                      : 0;
}

static void sort_into_strata(struct measuring *measuring, int64_t warm_up_count,
                             stratum_list *strata)
{
    const struct commands *commands = model_commands(measuring->model);
    AUTO(map_free) struct map by_size = {0};
    AUTO_FREE size_t *items = memory_allocate(commands->operations.count, sizeof *items); // plus 1
    FOR_EACH (command, &commands->all) {
        bool is_kernel = command_is_kernel(command);
        if ((!is_kernel && !command_is_transfer(command)) ||
            !command_matches(command, measuring->filter))
            continue;
        size_t *item = &items[command->operation->index];
        if (!*item)
            *item = 1 + item_of(measuring, is_kernel ? DIFF_KERNEL : DIFF_TRANSFER,
                                command->operation->name);
        struct stratum *stratum = MAP_ITEM(&by_size, strata, map_hash(size_of(command)) + *item,
                                           (struct stratum){*item - 1, is_kernel});
        // One that a snapshot slowed serves only as the first, which is a warm-up if others follow.
        if (command->source == TIMES_UNAVAILABLE || (command->is_slowed && stratum->warm_up.count))
            stratum->untimed_count++;
        else
            batches_add(stratum->warm_up.count < warm_up_count ? &stratum->warm_up
                                                               : &stratum->steady,
                        (double)command_duration_ns(command));
    }
}

// Leaves a sum over all the commands in `value_ns` and `spread_ns`.
static void add_stratum(struct diff_figure *figure, const struct stratum *stratum)
{
    bool has_steady = stratum->steady.count;
    const struct batches *batches = has_steady ? &stratum->steady : &stratum->warm_up;
    double count =
        (double)(stratum->warm_up.count + stratum->steady.count + stratum->untimed_count);
    figure->count += count;
    figure->total_ns += stratum->warm_up.sum + stratum->steady.sum;
    figure->value_ns += count * batches_typical(batches);
    add_known(&figure->spread_ns, count * batches_spread(batches));
    if (has_steady && stratum->warm_up.count)
        add_known(&figure->warm_up_ns, stratum->warm_up.sum);
}

static void measure_commands(struct measuring *measuring, int64_t warm_up_count)
{
    AUTO(array_free) stratum_list strata = {0};
    sort_into_strata(measuring, warm_up_count, &strata);
    FOR_EACH (stratum, &strata)
        add_stratum(figure_of(measuring, stratum->item), stratum);
    FOR_EACH (figure, &measuring->run->figures) {
        figure->value_ns /= figure->count;
        figure->spread_ns /= figure->count;
        figure->total_ns = isnan(figure->value_ns) ? NAN : figure->total_ns;
    }
    size_t total_item = item_of(measuring, DIFF_TOTAL, DIFF_KERNEL_TIME);
    FOR_EACH (stratum, &strata)
        if (stratum->is_kernel)
            add_stratum(figure_of(measuring, total_item), stratum);
}

static void measure_calls(struct measuring *measuring)
{
    const struct functions *functions = model_functions(measuring->model);
    AUTO_FREE struct batches *all = memory_allocate(functions->all.count, sizeof *all);
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(measuring->model, measuring->filter);
    while (call_reader_advance(&reader))
        if (call_reader_duration_ns(&reader) != NULL_INTEGER)
            batches_add(&all[call_reader_function(&reader)->index],
                        (double)call_reader_duration_ns(&reader));
    FOR_EACH (function, &functions->all) {
        const struct batches *batches = &all[function->index];
        if (!batches->count)
            continue;
        struct diff_figure *figure =
            figure_of(measuring, item_of(measuring, DIFF_CALL, function->name));
        figure->value_ns = figure->total_ns += batches->sum;
        figure->count += (double)batches->count;
        // The sum has every outlier in it, so its spread must too.
        figure->spread_ns = (double)batches->count * batches_deviation(batches);
    }
}

static void add_share(struct diff_figure *figure, struct share share)
{
    figure->value_ns = figure->total_ns += (double)share.weight;
    figure->count += (double)share.samples;
    figure->spread_ns = figure->value_ns / sqrt(figure->count); // of counting at random moments
}

static bool measure_functions(struct measuring *measuring, struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!profile_build(measuring->model, measuring->filter, &profile, error))
        return false;
    if (!profile.event->is_time || !profile.whole.samples)
        return true;
    measuring->run->has_kind[DIFF_FUNCTION] = true;
    add_share(figure_of(measuring, item_of(measuring, DIFF_TOTAL, DIFF_CPU_TIME)), profile.whole);
    AUTO(array_free) struct tally tally = profile_tally_functions(&profile);
    FOR_EACH (entry, &tally) {
        const char *name = stacks_function_name(profile.stacks, (uint32_t)entry->key);
        if (entry->self.samples && filter_has_name(measuring->filter, name))
            add_share(figure_of(measuring, item_of(measuring, DIFF_FUNCTION, name)), entry->self);
    }
    return true;
}

bool diff_run_measure(struct diff_run *run, struct model *model, const struct filter *filter,
                      int64_t warm_up_count, struct intern_set *items, struct error *error)
{
    struct measuring measuring = {run, model, filter, items};
    run->has_kind[DIFF_KERNEL] = run->has_kind[DIFF_TRANSFER] = run->has_kind[DIFF_CALL] =
        capture_row_count(model->capture, &calls_table) > 0;
    measure_commands(&measuring, warm_up_count);
    measure_calls(&measuring);
    double wall_ns = (double)run_recorded_ns(model_run(model), filter);
    *figure_of(&measuring, item_of(&measuring, DIFF_TOTAL, DIFF_WALL_TIME)) =
        (struct diff_figure){wall_ns, NAN, wall_ns, NAN, NAN};
    return measure_functions(&measuring, error) && capture_check(model->capture, error);
}

void diff_run_free(struct diff_run *run)
{
    map_free(&run->by_item);
    array_free(&run->figures);
}

const struct diff_figure *diff_run_figure(const struct diff_run *run, size_t item)
{
    const uint64_t *number = map_find(&run->by_item, item);
    return number ? &run->figures.items[*number - 1] : NULL;
}
