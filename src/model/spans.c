#include "model/spans.h"

#include "base/sort.h"

void spans_add(span_list *spans, struct span span, struct span range)
{
    span = span_within(span, range);
    if (span.end_ns <= span.start_ns)
        return;
    struct span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    if (last && span.start_ns >= last->start_ns && span.start_ns <= last->end_ns)
        last->end_ns = GREATER(last->end_ns, span.end_ns);
    else
        array_push(spans, span);
}

static const struct span all_time = {INT64_MIN, INT64_MAX};

void spans_merge(span_list *spans)
{
    size_t count = spans->count;
    AUTO_FREE struct keyed *by_start = memory_allocate(count, sizeof *by_start);
    for (size_t index = 0; index < count; index++)
        by_start[index] = (struct keyed){spans->items[index].start_ns, spans->items[index].end_ns};
    sort_keyed(by_start, count);
    spans->count = 0;
    for (size_t index = 0; index < count; index++)
        spans_add(spans, (struct span){by_start[index].key, by_start[index].value}, all_time);
}

span_list spans_union(const span_list *first, const span_list *second)
{
    span_list both = {0};
    for (size_t left = 0, right = 0; left < first->count || right < second->count;) {
        bool takes_left =
            right == second->count ||
            (left < first->count && first->items[left].start_ns < second->items[right].start_ns);
        spans_add(&both, takes_left ? first->items[left++] : second->items[right++], all_time);
    }
    return both;
}

span_list spans_intersection(const span_list *first, const span_list *second)
{
    span_list common = {0};
    for (size_t left = 0, right = 0; left < first->count && right < second->count;) {
        spans_add(&common, first->items[left], second->items[right]);
        ++*(first->items[left].end_ns < second->items[right].end_ns ? &left : &right);
    }
    return common;
}

int64_t spans_total_ns(const span_list *merged)
{
    int64_t total_ns = 0;
    FOR_EACH (span, merged)
        total_ns += span->end_ns - span->start_ns;
    return total_ns;
}

size_t spans_first_after(const span_list *merged, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = merged->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (merged->items[middle].end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct coverage coverage_make(const span_list *merged)
{
    int64_t *before_ns = memory_allocate(merged->count + 1, sizeof *before_ns);
    for (size_t index = 0; index < merged->count; index++)
        before_ns[index + 1] =
            before_ns[index] + (merged->items[index].end_ns - merged->items[index].start_ns);
    return (struct coverage){merged, before_ns};
}

void coverage_free(struct coverage *coverage)
{
    free(coverage->before_ns);
}

static int64_t covered_before_ns(struct coverage *coverage, int64_t time_ns)
{
    const struct span *spans = coverage->spans->items;
    size_t count = coverage->spans->count;
    size_t place = coverage->place;
    place += place < count && spans[place].end_ns <= time_ns;
    if ((place < count && spans[place].end_ns <= time_ns) ||
        (place && spans[place - 1].end_ns > time_ns))
        place = spans_first_after(coverage->spans, time_ns);
    coverage->place = place;
    bool is_inside = place < count && spans[place].start_ns < time_ns;
    return coverage->before_ns[place] + (is_inside ? time_ns - spans[place].start_ns : 0);
}

int64_t coverage_ns(struct coverage *coverage, struct span span)
{
    int64_t before_start_ns = covered_before_ns(coverage, span.start_ns);
    return covered_before_ns(coverage, span.end_ns) - before_start_ns;
}
