#include "model/opengl_totals.h"

#include "api/signature.h"

static int compare_counts(const void *first_item, const void *second_item)
{
    const struct opengl_total *first = first_item;
    const struct opengl_total *second = second_item;
    return COMPARE(second->count, first->count) ?: strcmp(first->name, second->name);
}

// The mark is the call's last word.
static bool is_redundant(struct call_reader *reader)
{
    struct bytes words = scan_bytes(&reader->scan, CALL_ARGUMENTS, reader->row);
    return words.size >= sizeof(uint64_t) && call_reader_duration_ns(reader) != NULL_INTEGER &&
           ((const char *)words.data)[words.size - sizeof(uint64_t)];
}

static void add_call(struct opengl_total *total, struct call_reader *reader)
{
    if (!total->count++)
        total->first_call_id = scan_integer(&reader->scan, CALL_ID, reader->row);
    amount_add(&total->total_ns, call_reader_duration_ns(reader));
    if (total->redundant_count == NULL_INTEGER || !is_redundant(reader))
        return;
    if (!total->redundant_count++)
        total->redundant_call_id = scan_integer(&reader->scan, CALL_ID, reader->row);
    amount_add(&total->redundant_ns, call_reader_duration_ns(reader));
}

opengl_totals opengl_totals_find(struct model *model, const struct filter *filter)
{
    static const struct opengl_function unknown;
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, filter);
    opengl_totals totals = {0};
    array_reserve(&totals, reader.functions->all.count);
    FOR_EACH (function, &reader.functions->all) {
        bool is_followed =
            function->signature && function->signature->result.type == TYPE_REDUNDANT;
        reader.is_wanted[function->index] &= strcmp(function->api, "opengl") == 0;
        array_push(&totals, (struct opengl_total){
                                function->name, opengl_function_named(function->name) ?: &unknown,
                                .redundant_count = is_followed ? 0 : NULL_INTEGER});
    }
    while (call_reader_advance(&reader))
        add_call(&totals.items[call_reader_function(&reader)->index], &reader);
    array_sort(&totals, compare_counts);
    while (totals.count && !totals.items[totals.count - 1].count)
        totals.count--;
    return totals;
}
