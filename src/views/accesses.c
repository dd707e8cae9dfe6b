// What precise samples tell of single operations: by source line, cache line and memory level.
#include "views/cpu_profile.h"
#include "views/view.h"

#include <linux/perf_event.h>

#define CACHE_LINE_BYTES 64

enum grouping {
    BY_PLACE,
    BY_CACHE_LINE,
    BY_LEVEL,
};

// clang-format off
#define ACCESS_COLUMNS(...) { \
    {"samples", COLUMN_COUNT, "Precise samples"}, \
    {"latency_percent", COLUMN_PERCENT, "Share of all the sampled latency"}, \
    {"mean_cycles", COLUMN_REAL, "Mean latency, of the samples that tell one"}, \
    {"max_cycles", COLUMN_COUNT, "The longest"}, \
    {"miss_percent", COLUMN_PERCENT, "Missed the first-level cache, of those that tell"}, \
    {"tlb_miss_percent", COLUMN_PERCENT, "Missed the TLB, of those that tell"}, \
    {"loads", COLUMN_COUNT, "Samples known to be loads", true}, \
    {"stores", COLUMN_COUNT, "Samples known to be stores", true}, \
    __VA_ARGS__ \
}

static const struct column place_columns[] = ACCESS_COLUMNS(
    {"place", COLUMN_TEXT, "File and line, in short"},
    {"function", COLUMN_TEXT, "--name matches this"},
    {"branches", COLUMN_COUNT, "Samples that were branches, where the hardware tells", true},
    {"mispredicted", COLUMN_COUNT, "Those of them that were mispredicted", true});

static const struct column cache_line_columns[] = ACCESS_COLUMNS(
    {"address", COLUMN_ADDRESS, "Of the 64 bytes"},
    {"pid", COLUMN_INTEGER, "Process"},
    {"threads", COLUMN_COUNT, "Threads that touched it; several, with stores, may be false sharing"},
    {"function", COLUMN_TEXT, "Where its slowest access was; --name matches any access's function"});

static const struct column level_columns[] = ACCESS_COLUMNS(
    {"level", COLUMN_TEXT, "Where the data came from"});
// clang-format on

// How often something was so, of the samples that tell either way.
struct rate {
    int64_t told;
    int64_t count;
};

struct access {
    int64_t address;
    int64_t latency_cycles;
    const char *level;
    struct rate loads, stores, misses, tlb_misses, branches, mispredicted;
};

struct access_total {
    struct access sum; // with the first one's address and level
    int64_t pid;
    int64_t samples;
    int64_t latency_count;
    int64_t max_cycles;
    int64_t thread_count;
    const struct location *slowest;
};

struct access_totals {
    ARRAY(struct access_total) all;
    struct intern_set keys;
    struct map seen_threads;
    int64_t latency_cycles;
};

static void access_totals_free(struct access_totals *totals)
{
    array_free(&totals->all);
    intern_free(&totals->keys);
    map_free(&totals->seen_threads);
}

// The kernel has an older set of bits for the level and a newer number; drivers fill either.
static const char *level_name(union perf_mem_data_src source)
{
    static const char *const by_number[16] = {
        [PERF_MEM_LVLNUM_L1] = "L1",
        [PERF_MEM_LVLNUM_L2] = "L2",
        [PERF_MEM_LVLNUM_L3] = "L3",
        [PERF_MEM_LVLNUM_L4] = "L4",
        [PERF_MEM_LVLNUM_RAM] = "RAM",
        [PERF_MEM_LVLNUM_LFB] = "fill buffer",
        [PERF_MEM_LVLNUM_ANY_CACHE] = "other cache",
        [PERF_MEM_LVLNUM_PMEM] = "persistent memory",
    };
    static const char *const by_bit[] = {
        "L1",         "fill buffer",  "L2",           "L3",  "RAM",     "remote RAM",
        "remote RAM", "remote cache", "remote cache", "I/O", "uncached"};
    uint64_t bits = source.mem_lvl / PERF_MEM_LVL_L1;
    if ((source.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) == PERF_MEM_LVL_MISS)
        return bits & PERF_MEM_LVL_L3 / PERF_MEM_LVL_L1 ? "beyond L3" : "beyond L1";
    if (source.mem_remote)
        return source.mem_lvl_num == PERF_MEM_LVLNUM_RAM ? "remote RAM" : "remote cache";
    return by_number[source.mem_lvl_num] ?: bits ? by_bit[__builtin_ctzll(bits)] : NULL;
}

static void take_data_source(struct access *access, union perf_mem_data_src source)
{
    if (source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)) {
        access->loads = (struct rate){1, !!(source.mem_op & PERF_MEM_OP_LOAD)};
        access->stores = (struct rate){1, !!(source.mem_op & PERF_MEM_OP_STORE)};
    }
    if ((access->level = level_name(source)))
        access->misses = (struct rate){1, strcmp(access->level, "L1") != 0};
    // Intel marks a hit in either level as one in both, so only its walks count as misses.
    uint64_t tlb = source.mem_dtlb;
    bool is_hit = tlb & PERF_MEM_TLB_HIT && tlb & PERF_MEM_TLB_L1;
    if (tlb & (PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS))
        access->tlb_misses = (struct rate){1, !is_hit};
}

static void take_traits(struct access *access, int64_t traits)
{
    access->loads = (struct rate){1, !!(traits & TRAIT_LOAD)};
    access->stores = (struct rate){1, !!(traits & TRAIT_STORE)};
    access->branches = (struct rate){1, !!(traits & TRAIT_BRANCH)};
    access->mispredicted = (struct rate){1, !!(traits & TRAIT_MISPREDICTED)};
    if (traits & (TRAIT_LOAD | TRAIT_STORE | TRAIT_FETCH)) {
        access->misses = (struct rate){1, !!(traits & TRAIT_CACHE_MISS)};
        access->tlb_misses = (struct rate){1, !!(traits & TRAIT_TLB_MISS)};
    }
}

static bool read_access(struct sample_scan *samples, struct access *access)
{
    *access = (struct access){sample_value(samples, SAMPLE_DATA_ADDRESS),
                              amount_bounded(sample_value(samples, SAMPLE_LATENCY))};
    int64_t source = sample_value(samples, SAMPLE_DATA_SOURCE);
    int64_t traits = sample_value(samples, SAMPLE_TRAITS);
    if (source != NULL_INTEGER)
        take_data_source(access, (union perf_mem_data_src){.val = (uint64_t)source});
    if (traits != NULL_INTEGER)
        take_traits(access, traits);
    return access->address != NULL_INTEGER || access->latency_cycles != NULL_INTEGER ||
           access->level || traits != NULL_INTEGER;
}

static void rate_add(struct rate *total, struct rate part)
{
    total->told += part.told;
    total->count += part.count;
}

static void add_access(struct access_total *total, const struct access *access,
                       const struct location *location)
{
    total->samples++;
    total->latency_count += access->latency_cycles != NULL_INTEGER;
    amount_add(&total->sum.latency_cycles, access->latency_cycles);
    if (access->latency_cycles > total->max_cycles) {
        total->max_cycles = access->latency_cycles;
        total->slowest = location;
    }
    rate_add(&total->sum.loads, access->loads);
    rate_add(&total->sum.stores, access->stores);
    rate_add(&total->sum.misses, access->misses);
    rate_add(&total->sum.tlb_misses, access->tlb_misses);
    rate_add(&total->sum.branches, access->branches);
    rate_add(&total->sum.mispredicted, access->mispredicted);
}

// False where the sample lacks what this grouping goes by.
static bool number_group(struct access_totals *totals, enum grouping grouping,
                         const struct access *access, int64_t pid, const struct location *location,
                         size_t *number)
{
    int64_t place[] = {location->function, location->file, location->line};
    int64_t line[] = {pid, access->address & -CACHE_LINE_BYTES};
    if (grouping == BY_PLACE)
        *number = intern_bytes(&totals->keys, place, sizeof place);
    else if (grouping == BY_CACHE_LINE && access->address != NULL_INTEGER)
        *number = intern_bytes(&totals->keys, line, sizeof line);
    else if (grouping == BY_LEVEL && access->level)
        *number = intern_text(&totals->keys, access->level);
    else
        return false;
    return true;
}

static void sum_accesses(struct access_totals *totals, struct model *model,
                         const struct filter *filter, uint32_t event, enum grouping grouping)
{
    const struct stacks *stacks = model_stacks(model);
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, event);
    while (sample_scan_next(&samples)) {
        struct access access;
        if (!read_access(&samples, &access))
            continue;
        amount_add(&totals->latency_cycles, access.latency_cycles);
        const struct location *location = stacks_innermost(stacks, samples.stack);
        int64_t pid = sample_value(&samples, SAMPLE_PID);
        size_t number;
        if (!filter_has_name(filter, stacks_function_name(stacks, location->function)) ||
            !number_group(totals, grouping, &access, pid, location, &number))
            continue;
        if (number == totals->all.count)
            array_push(&totals->all,
                       (struct access_total){{access.address, NULL_INTEGER, access.level},
                                             pid,
                                             .max_cycles = NULL_INTEGER,
                                             .slowest = location});
        add_access(&totals->all.items[number], &access, location);
        uint64_t thread = number << 32 | (uint32_t)sample_value(&samples, SAMPLE_TID);
        totals->all.items[number].thread_count += !(*map_insert(&totals->seen_threads, thread))++;
    }
}

static int compare_totals(const void *first_item, const void *second_item)
{
    const struct access_total *first = first_item;
    const struct access_total *second = second_item;
    return COMPARE(second->sum.latency_cycles, first->sum.latency_cycles)
               ?: COMPARE(second->samples, first->samples)
                      ?: COMPARE(first->sum.address, second->sum.address);
}

static struct cell count_cell(struct rate rate)
{
    return rate.told ? cell_integer(rate.count) : cell_null();
}

static bool add_total(const struct stacks *stacks, const struct access_total *total,
                      int64_t all_cycles, enum grouping grouping, struct table *table)
{
    const struct access *sum = &total->sum;
    const struct location *slowest = total->slowest;
    struct cell function = cell_text(stacks_function_name(stacks, slowest->function));
    AUTO(buffer_free) struct buffer place = {0};
    const struct cell own[][4] = {
        [BY_PLACE] = {cpu_view_place(stacks, slowest->file, slowest->line, &place), function,
                      count_cell(sum->branches), count_cell(sum->mispredicted)},
        [BY_CACHE_LINE] = {cell_integer(sum->address & -CACHE_LINE_BYTES), cell_integer(total->pid),
                           cell_integer(total->thread_count), function},
        [BY_LEVEL] = {cell_text(sum->level)},
    };
    return TABLE_ADD(
        table, cell_integer(total->samples), cell_ratio(sum->latency_cycles, all_cycles, 100),
        cell_ratio(sum->latency_cycles, total->latency_count, 1), cell_integer(total->max_cycles),
        cell_ratio(sum->misses.count, sum->misses.told, 100),
        cell_ratio(sum->tlb_misses.count, sum->tlb_misses.told, 100), count_cell(sum->loads),
        count_cell(sum->stores), own[grouping][0], own[grouping][1], own[grouping][2],
        own[grouping][3]);
}

static bool fill_grouped(struct model *model, const struct filter *filter, enum grouping grouping,
                         struct table *table, struct error *error)
{
    uint32_t event = ANY_EVENT;
    if (filter->event && !samples_choose_event(model, filter, &event, error))
        return false;
    AUTO(access_totals_free) struct access_totals totals = {0};
    sum_accesses(&totals, model, filter, event, grouping);
    if (!totals.all.count)
        table_note(table, "no sample here tells this; record with --event loads, on a processor "
                          "that samples single instructions");
    array_sort(&totals.all, compare_totals);
    FOR_EACH (total, &totals.all)
        if (!add_total(model_stacks(model), total, totals.latency_cycles, grouping, table))
            break;
    return true;
}

#define DEFINE_ACCESS_VIEW(view_name, title, grouping, view_columns, view_summary)                 \
    static bool fill_##view_name(struct model *model, const struct filter *filter,                 \
                                 struct table *table, struct error *error)                         \
    {                                                                                              \
        return fill_grouped(model, filter, grouping, table, error);                                \
    }                                                                                              \
    const struct view view_name##_view = {title,                                                   \
                                          view_summary,                                            \
                                          view_columns,                                            \
                                          LENGTH(view_columns),                                    \
                                          "cpu",                                                   \
                                          .fill = fill_##view_name,                                \
                                          .table_name = #view_name}

DEFINE_ACCESS_VIEW(accesses, "accesses", BY_PLACE, place_columns,
                   "Latency and misses of precise CPU samples, by source line");
DEFINE_ACCESS_VIEW(cache_lines, "cache-lines", BY_CACHE_LINE, cache_line_columns,
                   "The cache lines that precise CPU samples waited for longest");
DEFINE_ACCESS_VIEW(cache_levels, "cache-levels", BY_LEVEL, level_columns,
                   "Where the data of precise CPU samples came from");
