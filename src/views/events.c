// The sampled events: each by itself, and their ratios by function.
#include "cpu/ratios.h"
#include "model/profile.h"
#include "views/view.h"

static const struct column event_columns[] = {
    {"event", COLUMN_TEXT, "What was sampled; --name matches this"},
    {"samples", COLUMN_COUNT, "Samples taken"},
    {"weight", COLUMN_COUNT, "How much of the event they stand for"},
    {"count", COLUMN_COUNT, "The counter's own total, over the whole recording"},
    {"unit", COLUMN_TEXT, "Of weight, count and period"},
    {"period", COLUMN_COUNT, "Between two samples, where it was fixed"},
    {"running_percent", COLUMN_PERCENT, "How much of the time it had a counter"},
    {"includes_kernel", COLUMN_INTEGER, "0 where the kernel's part has no samples"},
    {"source", COLUMN_TEXT, "estimated where it was scaled up, else measured"},
};

// Beyond this many events, ratios are not looked for.
#define COMPARED_EVENT_LIMIT 64

static bool fill_events(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    const struct sampled_events *events = model_sampled_events(model);
    AUTO_FREE struct share *shares = memory_allocate(events->all.count, sizeof *shares);
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, ANY_EVENT);
    while (sample_scan_next(&samples))
        share_add(&shares[samples.event], samples.share);
    for (size_t id = shares[0].samples ? 0 : 1; id < events->all.count; id++) {
        const struct sampled_event *event = &events->all.items[id];
        // perf adds an event that counts nothing, to hear of mappings and threads.
        bool is_dummy = !event->sample_count && strncmp(event->name, "dummy", strlen("dummy")) == 0;
        if (!is_dummy && filter_has_name(filter, event->name))
            TABLE_ADD(table, cell_text(event->name), cell_integer(shares[id].samples),
                      cell_integer(shares[id].weight), cell_integer(event->count),
                      cell_text(event->is_time ? "ns" : "events"), cell_integer(event->period),
                      event->count == NULL_INTEGER ? cell_null() : cell_real(100 / event->scale),
                      cell_integer(event->includes_kernel),
                      cell_text(event->scale > 1 ? "estimated" : "measured"));
    }
    return true;
}

const struct view events_view = {
    .name = "events",
    .summary = "The CPU events that were sampled, and their totals",
    .columns = event_columns,
    .column_count = LENGTH(event_columns),
    .gap_subject = "cpu",
    .fill = fill_events,
};

static const struct column ratio_columns[] = {
    {"ratio", COLUMN_TEXT, "Such as ipc or l1d-miss-rate"},
    {"value", COLUMN_REAL, "Estimated from the two events' samples in the function itself"},
    {"unit", COLUMN_TEXT, "Of the value"},
    {"dividend_samples", COLUMN_COUNT, "The fewer there are, the rougher the value"},
    {"divisor_samples", COLUMN_COUNT, "Likewise"},
    {"function", COLUMN_TEXT, "(all) for every sample; --name matches this"},
    {"module", COLUMN_TEXT, "Executable or library", true},
    {"dividend", COLUMN_TEXT, "The event above the line", true},
    {"divisor", COLUMN_TEXT, "The event below it", true},
};

struct found_ratio {
    const struct ratio *ratio;
    size_t dividend;
    size_t divisor;
};

struct function_events {
    uint32_t function;
    int64_t samples;
    struct share *by_event;
};

struct ratio_report {
    const char *names[COMPARED_EVENT_LIMIT];
    size_t event_count;
    ARRAY(struct found_ratio) found;
    ARRAY(struct function_events) functions; // the first stands for all
    struct arena shares;
};

static void ratio_report_free(struct ratio_report *report)
{
    array_free(&report->found);
    array_free(&report->functions);
    arena_free(&report->shares);
}

static void find_ratios(struct ratio_report *report, const struct sampled_events *events)
{
    report->event_count = LESSER(events->all.count, LENGTH(report->names));
    for (size_t id = 0; id < report->event_count; id++)
        if (events->all.items[id].sample_count || events->all.items[id].count != NULL_INTEGER)
            report->names[id] = events->all.items[id].name;
    for (struct found_ratio found = {ratios}; found.ratio < ratios + ratio_count; found.ratio++)
        if (ratio_find_events(found.ratio, report->names, report->event_count, &found.dividend,
                              &found.divisor))
            array_push(&report->found, found);
}

static size_t add_function(struct ratio_report *report, uint32_t function)
{
    struct share *shares = arena_allocate(&report->shares, report->event_count * sizeof *shares);
    array_push(&report->functions, (struct function_events){function, 0, shares});
    return report->functions.count - 1;
}

static int compare_functions(const void *first_item, const void *second_item)
{
    const struct function_events *first = first_item;
    const struct function_events *second = second_item;
    return COMPARE(second->samples, first->samples) ?: COMPARE(first->function, second->function);
}

static void sum_functions(struct ratio_report *report, struct model *model,
                          const struct filter *filter)
{
    const struct stacks *stacks = model_stacks(model);
    AUTO_FREE uint32_t *places = memory_allocate(stacks->functions.count, sizeof *places);
    add_function(report, 0);
    AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, ANY_EVENT);
    while (sample_scan_next(&samples)) {
        if (samples.event >= report->event_count)
            continue;
        uint32_t function = stacks_innermost(stacks, samples.stack)->function;
        if (!places[function])
            places[function] = add_function(report, function);
        struct function_events *all = report->functions.items;
        all[places[function]].samples++;
        share_add(&all[places[function]].by_event[samples.event], samples.share);
        share_add(&all->by_event[samples.event], samples.share);
    }
    qsort(report->functions.items + 1, report->functions.count - 1, sizeof *report->functions.items,
          compare_functions);
}

static bool fill_ratios(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    AUTO(ratio_report_free) struct ratio_report report = {0};
    find_ratios(&report, model_sampled_events(model));
    if (!report.found.count) {
        table_note(table, "no two of the sampled events make a ratio; record with --event assess");
        return true;
    }
    sum_functions(&report, model, filter);
    const struct stacks *stacks = model_stacks(model);
    FOR_EACH (entry, &report.functions) {
        bool is_all = entry == report.functions.items;
        const char *name = is_all ? "(all)" : stacks_function_name(stacks, entry->function);
        const char *module = is_all ? NULL : stacks_module_of(stacks, entry->function)->name;
        FOR_EACH (found, &report.found) {
            struct share dividend = entry->by_event[found->dividend];
            struct share divisor = entry->by_event[found->divisor];
            if ((dividend.samples || divisor.samples) && filter_has_name(filter, name) &&
                !TABLE_ADD(table, cell_text(found->ratio->name),
                           cell_ratio(dividend.weight, divisor.weight, found->ratio->scale),
                           cell_text(found->ratio->unit), cell_integer(dividend.samples),
                           cell_integer(divisor.samples), cell_text(name), cell_text(module),
                           cell_text(report.names[found->dividend]),
                           cell_text(report.names[found->divisor])))
                return true;
        }
    }
    return true;
}

const struct view ratios_view = {
    .name = "ratios",
    .summary = "Instructions a cycle and miss rates, by function",
    .columns = ratio_columns,
    .column_count = LENGTH(ratio_columns),
    .gap_subject = "cpu",
    .fill = fill_ratios,
};
