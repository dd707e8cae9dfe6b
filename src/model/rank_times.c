#include "model/rank_times.h"

#include "capture/marker_tables.h"
#include "model/commands.h"
#include "model/samples.h"
#include "model/spans.h"
#include "model/stacks.h"

#include <fnmatch.h>

struct rank_finder {
    struct rank_times *times;
    struct model *model;
    const struct filter *filter;
    struct span range;
};

static uint32_t item_for(struct rank_times *times, enum rank_kind kind, const char *name,
                         enum rank_total measured_by)
{
    AUTO_FREE char *key = memory_format("%c%s", 'a' + kind, name);
    size_t number = intern_text(&times->names, key);
    if (number == times->items.count)
        array_push(&times->items,
                   (struct rank_item){kind, interned_text(&times->names, number) + 1, measured_by});
    return (uint32_t)number;
}

static void add_time(struct rank_finder *finder, uint32_t number, const struct member *member,
                     int64_t time_ns)
{
    struct rank_item *item = &finder->times->items.items[number];
    uint64_t index = (uint64_t)(member - finder->model->merge->members.items);
    amount_add((int64_t *)map_insert(&item->by_member, index), time_ns);
    amount_add(&item->sum_ns, time_ns);
}

static void read_commands(struct rank_finder *finder)
{
    const struct commands *commands = model_commands(finder->model);
    AUTO_FREE uint32_t *items = memory_allocate(commands->operations.count, sizeof *items);
    FOR_EACH (command, &commands->all) {
        const struct operation *operation = command->operation;
        const struct member *member =
            merge_member_of(finder->model->merge, operation->process->pid);
        if (!member || !command_is_timed_work(command) ||
            !filter_has_thread(finder->filter, operation->process->pid, operation->tid))
            continue;
        bool is_kernel = command_is_kernel(command);
        enum rank_total total = is_kernel ? TOTAL_KERNELS : TOTAL_TRANSFERS;
        if (!items[operation->index]) {
            items[operation->index] = item_for(
                finder->times, is_kernel ? RANK_KERNEL : RANK_TRANSFER, operation->name, total);
            add_time(finder, TOTAL_KERNELS, member, 0);
            add_time(finder, TOTAL_TRANSFERS, member, 0);
        }
        int64_t time_ns =
            span_overlap_ns((struct span){command->start_ns, command->end_ns}, finder->range);
        add_time(finder, items[operation->index], member, time_ns);
        add_time(finder, total, member, time_ns);
    }
}

static bool is_mpi(const struct stacks *stacks, const struct location *location)
{
    const char *name = stacks_function_name(stacks, location->function);
    const char *module = stacks_module_of(stacks, location->function)->name;
    return strncmp(name + (*name == 'P'), "MPI_", strlen("MPI_")) == 0 ||
           fnmatch("libmpi@(.|_|ch|fort)*", module, FNM_EXTMATCH) == 0 ||
           fnmatch("@(libopen-pal.|mca_)*", module, FNM_EXTMATCH) == 0;
}

// For each stack, the outermost function of MPI's in it, or 0. The caller frees it.
static uint32_t *find_mpi_entries(const struct stacks *stacks)
{
    AUTO_FREE uint32_t *by_frame = memory_allocate(stacks->frames.count, sizeof *by_frame);
    FOR_EACH (frame, &stacks->frames)
        if (is_mpi(stacks, stacks_locations(stacks, frame)))
            by_frame[frame - stacks->frames.items] = stacks_locations(stacks, frame)->function;
    uint32_t *entries = memory_allocate(stacks->nodes.count, sizeof *entries);
    FOR_EACH (node, &stacks->nodes)
        entries[node - stacks->nodes.items] = entries[node->parent] ?: by_frame[node->frame];
    return entries;
}

static uint32_t item_of_stack(struct rank_times *times, const struct stacks *stacks, uint32_t stack,
                              uint32_t mpi_entry)
{
    if (!mpi_entry)
        return item_for(times, RANK_FUNCTION,
                        stacks_function_name(stacks, stacks_innermost(stacks, stack)->function),
                        TOTAL_CPU);
    const char *name = stacks_function_name(stacks, mpi_entry);
    return item_for(times, RANK_MPI, name + (strncmp(name, "PMPI_", strlen("PMPI_")) == 0),
                    TOTAL_MPI);
}

static void read_samples(struct rank_finder *finder)
{
    const struct sampled_events *events = model_sampled_events(finder->model);
    uint32_t event = 0;
    while (event < events->all.count &&
           !(events->all.items[event].is_time && events->all.items[event].sample_count))
        event++;
    if (event == events->all.count)
        return;
    FOR_EACH (member, &finder->model->merge->members) {
        FOR_EACH (id, &member->new_ids[DICTIONARY_EVENTS]) {
            if (*id == event) {
                add_time(finder, TOTAL_CPU, member, 0);
                add_time(finder, TOTAL_MPI, member, 0);
            }
        }
    }
    const struct stacks *stacks = model_stacks(finder->model);
    AUTO_FREE uint32_t *entries = find_mpi_entries(stacks);
    AUTO_FREE uint32_t *items = memory_allocate(stacks->nodes.count, sizeof *items);
    AUTO(sample_scan_close)
    struct sample_scan samples = sample_scan_open(finder->model, finder->filter, event);
    while (sample_scan_next(&samples)) {
        const struct member *member =
            merge_member_of(finder->model->merge, sample_value(&samples, SAMPLE_PID));
        uint32_t stack = samples.stack;
        if (!member)
            continue;
        items[stack] = items[stack] ?: item_of_stack(finder->times, stacks, stack, entries[stack]);
        add_time(finder, items[stack], member, samples.share.weight);
        add_time(finder, entries[stack] ? TOTAL_MPI : TOTAL_CPU, member, samples.share.weight);
    }
}

static void read_markers(struct rank_finder *finder)
{
    AUTO(scan_close) struct scan scan = scan_open(finder->model->capture, &markers_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t pid = scan_integer(&scan, MARKER_PID, row);
        const struct member *member = merge_member_of(finder->model->merge, pid);
        if (!member ||
            !filter_has_thread(finder->filter, pid, scan_integer(&scan, MARKER_TID, row)))
            continue;
        struct span span = span_from(scan_integer(&scan, MARKER_START, row),
                                     scan_integer(&scan, MARKER_DURATION, row));
        if (span.end_ns == NULL_INTEGER)
            span.end_ns = member->offset_ns + model_run(member->model)->duration_ns;
        add_time(
            finder,
            item_for(finder->times, RANK_MARKER, scan_text(&scan, MARKER_NAME, row), TOTAL_COUNT),
            member, span_overlap_ns(span, finder->range));
    }
}

struct rank_times rank_times_find(struct model *model, const struct filter *filter)
{
    static const char *const names[TOTAL_COUNT] = {"kernels", "transfers", "CPU outside MPI",
                                                   "CPU inside MPI"};
    struct rank_times times = {0};
    for (enum rank_total total = 0; total < TOTAL_COUNT; total++)
        item_for(&times, RANK_TOTAL, names[total], total);
    struct rank_finder finder = {&times, model, filter, run_range(model_run(model), filter)};
    read_commands(&finder);
    read_samples(&finder);
    read_markers(&finder);
    return times;
}

void rank_times_free(struct rank_times *times)
{
    FOR_EACH (item, &times->items)
        map_free(&item->by_member);
    array_free(&times->items);
    intern_free(&times->names);
}

int64_t rank_time_ns(const struct rank_times *times, const struct rank_item *item, size_t member)
{
    const uint64_t *time_ns = map_find(&item->by_member, member);
    if (time_ns)
        return (int64_t)*time_ns;
    return item->measured_by == TOTAL_COUNT ||
                   map_find(&times->items.items[item->measured_by].by_member, member)
               ? 0
               : NULL_INTEGER;
}
