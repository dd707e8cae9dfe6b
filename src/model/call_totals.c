#include "model/call_totals.h"

static int compare_totals(const void *first_item, const void *second_item)
{
    const struct call_total *first = first_item;
    const struct call_total *second = second_item;
    return COMPARE(second->total_ns, first->total_ns)
               ?: strcmp(first->function->name, second->function->name);
}

static void add_call(struct call_total *total, struct call_reader *reader)
{
    int64_t status = scan_integer(&reader->scan, CALL_STATUS, reader->row);
    int64_t duration_ns = call_reader_duration_ns(reader);
    total->count++;
    total->error_count += status && status != NULL_INTEGER;
    if (UNLIKELY(duration_ns == NULL_INTEGER)) {
        total->unfinished_count++;
        return;
    }
    total->total_ns = LESSER(total->total_ns + duration_ns, TIME_LIMIT_NS);
    total->shortest_ns = LESSER(total->shortest_ns, duration_ns);
    if (UNLIKELY(duration_ns > total->longest_ns)) {
        total->longest_ns = duration_ns;
        total->longest_call_id = scan_integer(&reader->scan, CALL_ID, reader->row);
    }
}

call_totals call_totals_find(struct model *model, const struct filter *filter)
{
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, filter);
    call_totals totals = {0};
    array_reserve(&totals, reader.functions->all.count);
    FOR_EACH (function, &reader.functions->all)
        array_push(&totals, (struct call_total){function, .shortest_ns = INT64_MAX,
                                                .longest_ns = NULL_INTEGER,
                                                .longest_call_id = NULL_INTEGER});
    while (call_reader_advance(&reader))
        add_call(&totals.items[call_reader_function(&reader)->index], &reader);
    size_t kept_count = 0;
    FOR_EACH (total, &totals) {
        if (total->count == total->unfinished_count)
            total->total_ns = total->shortest_ns = NULL_INTEGER;
        if (total->count)
            totals.items[kept_count++] = *total;
    }
    totals.count = kept_count;
    array_sort(&totals, compare_totals);
    return totals;
}
