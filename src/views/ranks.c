// The captures of a merged model side by side, and where they differ most.
#include "base/sort.h"
#include "model/commands.h"
#include "model/rank_times.h"
#include "table/units.h"
#include "views/overview.h"

#include <inttypes.h>

static const struct column rank_columns[] = {
    {"rank", COLUMN_INTEGER, "In the job; for other captures, the place among the files"},
    {"host", COLUMN_TEXT, "Where it ran; --name matches this"},
    {"pid", COLUMN_INTEGER, "Its process, as the other tables have it"},
    {"start_ns", COLUMN_TIME, "When its recording began, on the common clock"},
    {"duration_ns", COLUMN_DURATION, "How long it lasted"},
    {"kernel_ns", COLUMN_DURATION, "Its kernels' time on the device, if it has timed commands"},
    {"transfer_ns", COLUMN_DURATION, "Its transfers', likewise"},
    {"cpu_ns", COLUMN_DURATION, "CPU time outside MPI, estimated from samples"},
    {"mpi_ns", COLUMN_DURATION, "CPU time inside MPI, likewise: mostly waiting for other ranks"},
    {"clock_uncertainty_ns", COLUMN_DURATION,
     "How far its times may be off the common clock; NULL where that is unknown", true},
    {"recorded_ns", COLUMN_DURATION, "Its duration less its pauses", true},
    {"exit_status", COLUMN_INTEGER, "Of its program", true},
    {"is_whole", COLUMN_INTEGER, "0 where the capture was cut short", true},
    {"capture", COLUMN_TEXT, "Its file", true},
};

static const struct column imbalance_columns[] = {
    {"kind", COLUMN_TEXT, "total, kernel, transfer, marker, function or mpi"},
    {"name", COLUMN_TEXT, "What the time went to; --name matches this"},
    {"excess_ns", COLUMN_DURATION, "The most less the mean: what an even split would save"},
    {"imbalance_percent", COLUMN_PERCENT, "That, as a share of the most"},
    {"mean_ns", COLUMN_DURATION, "Over the ranks"},
    {"min_ns", COLUMN_DURATION, "The least of any rank"},
    {"max_ns", COLUMN_DURATION, "The most"},
    {"max_rank", COLUMN_INTEGER, "The rank with the most"},
    {"min_rank", COLUMN_INTEGER, "The rank with the least", true},
    {"ranks", COLUMN_COUNT, "Ranks that measured such things", true},
    {"source", COLUMN_TEXT, "measured, or estimated from samples", true},
};

static bool has_ranks(const struct model *model, struct table *table)
{
    if (!model->merge)
        table_note(table, "this is one capture; name those of all ranks, as in run.*.hets");
    return model->merge;
}

static void add_rank_notes(struct model *model, struct table *table)
{
    if (!model->merge)
        return;
    AUTO_FREE char *clock = merge_describe_clock(model->merge);
    table_note(table, "the captures are %s", clock);
    commands_add_notes(model, table);
}

static bool fill_ranks(struct model *model, const struct filter *filter, struct table *table,
                       UNUSED struct error *error)
{
    if (!has_ranks(model, table))
        return true;
    AUTO(rank_times_free) struct rank_times times = rank_times_find(model, filter);
    FOR_EACH (member, &model->merge->members) {
        const struct run *run = model_run(member->model);
        int64_t pid = run_fact_number(run, "pid");
        pid = pid > 0 ? pid + member->task_offset : NULL_INTEGER;
        struct cell totals[TOTAL_COUNT];
        for (size_t total = 0; total < TOTAL_COUNT; total++)
            totals[total] = cell_integer(rank_time_ns(
                &times, &times.items.items[total], (size_t)(member - model->merge->members.items)));
        if (filter_has_name(filter, member->host ?: "") && filter_has_process(filter, pid) &&
            !TABLE_ADD(table, cell_integer(member->rank), cell_text(member->host),
                       cell_integer(pid), cell_integer(member->offset_ns),
                       cell_integer(run->duration_ns), totals[TOTAL_KERNELS],
                       totals[TOTAL_TRANSFERS], totals[TOTAL_CPU], totals[TOTAL_MPI],
                       cell_integer(member->uncertainty_ns),
                       cell_integer(run_recorded_ns(run, &FILTER_ALL)),
                       cell_integer(run_fact_number(run, "exit_status")),
                       cell_integer(member->model->capture->is_whole),
                       cell_text(member->model->capture->path)))
            break;
    }
    return true;
}

struct spread {
    const struct rank_item *item;
    int64_t count;
    int64_t mean_ns;
    struct keyed least; // the time, and the rank
    struct keyed most;
};

typedef ARRAY(struct spread) spread_list;

static int64_t excess_ns(const struct spread *spread)
{
    return spread->most.key - spread->mean_ns;
}

static int compare_spreads(const void *first_item, const void *second_item)
{
    const struct spread *first = first_item;
    const struct spread *second = second_item;
    return COMPARE(excess_ns(second), excess_ns(first)) ?: COMPARE(first->item, second->item);
}

// The most uneven first. Free it with array_free.
static spread_list find_spreads(const struct merge *merge, const struct rank_times *times)
{
    spread_list spreads = {0};
    FOR_EACH (item, &times->items) {
        struct spread spread = {item, .least = {INT64_MAX}, .most = {-1}};
        for (size_t index = 0; item->sum_ns && index < merge->members.count; index++) {
            struct keyed own = {rank_time_ns(times, item, index), merge->members.items[index].rank};
            if (own.key == NULL_INTEGER)
                continue;
            spread.count++;
            spread.least = own.key < spread.least.key ? own : spread.least;
            spread.most = own.key > spread.most.key ? own : spread.most;
        }
        spread.mean_ns = cell_mean(item->sum_ns, spread.count).integer;
        if (spread.count)
            array_push(&spreads, spread);
    }
    array_sort(&spreads, compare_spreads);
    return spreads;
}

static bool fill_imbalance(struct model *model, const struct filter *filter, struct table *table,
                           UNUSED struct error *error)
{
    static const char *const kinds[RANK_KIND_COUNT] = {"total",  "kernel",   "transfer",
                                                       "marker", "function", "mpi"};
    if (!has_ranks(model, table))
        return true;
    AUTO(rank_times_free) struct rank_times times = rank_times_find(model, filter);
    AUTO(array_free) spread_list spreads = find_spreads(model->merge, &times);
    FOR_EACH (spread, &spreads) {
        const struct rank_item *item = spread->item;
        bool is_sampled = item->measured_by == TOTAL_CPU || item->measured_by == TOTAL_MPI;
        if (filter_has_name(filter, item->name) &&
            !TABLE_ADD(table, cell_text(kinds[item->kind]), cell_text(item->name),
                       cell_integer(excess_ns(spread)),
                       cell_ratio(excess_ns(spread), spread->most.key, 100),
                       cell_integer(spread->mean_ns), cell_integer(spread->least.key),
                       cell_integer(spread->most.key), cell_integer(spread->most.value),
                       cell_integer(spread->least.value), cell_integer(spread->count),
                       cell_text(is_sampled ? "estimated" : "measured")))
            break;
    }
    return true;
}

const struct view ranks_view = {
    .name = "ranks",
    .summary = "The captures of a parallel job, side by side",
    .columns = rank_columns,
    .column_count = LENGTH(rank_columns),
    .gap_subject = "opencl cpu",
    .fill = fill_ranks,
    .add_notes = add_rank_notes,
    .compares_captures = true,
};

const struct view imbalance_view = {
    .name = "imbalance",
    .summary = "Kernels, functions and markers by how unevenly the ranks share them",
    .columns = imbalance_columns,
    .column_count = LENGTH(imbalance_columns),
    .gap_subject = "opencl cpu markers",
    .fill = fill_imbalance,
    .add_notes = add_rank_notes,
    .compares_captures = true,
};

void overview_add_ranks(struct overview *overview)
{
    const struct merge *merge = overview->model->merge;
    if (!merge)
        return;
    AUTO_FREE char *clock = merge_describe_clock(merge);
    AUTO_FREE char *sentence = memory_format(
        "%zu %s from %zu host%s, %s", merge->members.count, merge->has_ranks ? "ranks" : "captures",
        merge->host_count, merge->host_count > 1 ? "s" : "", clock);
    overview_add(overview, (struct overview_row){sentence});
    AUTO(rank_times_free)
    struct rank_times times = rank_times_find(overview->model, overview->filter);
    AUTO(array_free) spread_list spreads = find_spreads(merge, &times);
    size_t shown_count = 0;
    FOR_EACH (spread, &spreads) {
        // Time in MPI is the result of imbalance elsewhere.
        if (spread->item->kind == RANK_TOTAL || spread->item->kind == RANK_MPI ||
            excess_ns(spread) <= overview->wall_ns / 100 ||
            ++shown_count > OVERVIEW_ROWS_PER_SECTION)
            continue;
        AUTO_FREE char *detail = memory_format("over mean: rank %" PRId64, spread->most.value);
        overview_add_timed(overview, spread->item->name, excess_ns(spread), NULL_INTEGER, detail,
                           NULL_INTEGER);
    }
}
