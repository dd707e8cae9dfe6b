// Sets of moments, as lists of spans. A merged list is in order, and its spans are apart.
#pragma once

#include "model/run.h"

typedef ARRAY(struct span) span_list;

// A NULL end lasts to the end of the range. Where nothing is left, the end is not after the start.
static inline struct span span_within(struct span span, struct span range)
{
    return (struct span){GREATER(span.start_ns, range.start_ns),
                         span.end_ns == NULL_INTEGER ? range.end_ns
                                                     : LESSER(span.end_ns, range.end_ns)};
}

// Adds the part of `span` that lies within `range`.
void spans_add(span_list *spans, struct span span, struct span range);
void spans_merge(span_list *spans);

// These take merged lists, and give one.
span_list spans_union(const span_list *first, const span_list *second);
span_list spans_intersection(const span_list *first, const span_list *second);

int64_t spans_total_ns(const span_list *merged);

// The index of the first span that ends after this time, or the count.
size_t spans_first_after(const span_list *merged, int64_t time_ns);

static inline bool spans_hold(const span_list *merged, int64_t time_ns)
{
    size_t place = spans_first_after(merged, time_ns);
    return place < merged->count && merged->items[place].start_ns <= time_ns;
}

// Tells how much of a span a merged list covers, at once where the spans asked about come in order.
struct coverage {
    const span_list *spans;
    int64_t *before_ns; // for each span, the total of those before it
    size_t place;
};

struct coverage coverage_make(const span_list *merged);
void coverage_free(struct coverage *coverage);
int64_t coverage_ns(struct coverage *coverage, struct span span);
