#include "support/unit.h"

#include "base/sort.h"
#include "model/spans.h"

UNIT_TEST(sort_orders_any_keys_and_keeps_equals_in_order)
{
    uint64_t seed = 3;
    for (int round = 0; round < 256; round++) {
        struct keyed items[300];
        int64_t keys[LENGTH(items)];
        size_t count = unit_random(&seed) % LENGTH(items);
        for (size_t index = 0; index < count; index++) {
            keys[index] = (int64_t)unit_random(&seed) >> round % 64;
            items[index] = (struct keyed){keys[index], (int64_t)index};
        }
        sort_keyed(items, count);
        for (size_t index = 0; index < count; index++) {
            assert_int_equal(items[index].key, keys[items[index].value]);
            assert_true(!index || (COMPARE(items[index - 1].key, items[index].key)
                                       ?: COMPARE(items[index - 1].value, items[index].value)) < 0);
        }
    }
}

// A bit for each of the moments 0 to 62.
static uint64_t bits_of(struct span span)
{
    return (UINT64_C(1) << span.end_ns) - (UINT64_C(1) << span.start_ns);
}

static struct span random_span(uint64_t *seed)
{
    int64_t start_ns = (int64_t)(unit_random(seed) % 52);
    return (struct span){start_ns, start_ns + (int64_t)(unit_random(seed) % 12)};
}

UNIT_TEST(spans_agree_with_sets_of_bits)
{
    uint64_t seed = 4;
    for (int round = 0; round < 500; round++) {
        span_list lists[2] = {0};
        uint64_t bits[2] = {0};
        for (int index = 0; index < round % 14; index++) {
            struct span span = random_span(&seed);
            spans_add(&lists[index % 2], span, (struct span){0, 63});
            bits[index % 2] |= bits_of(span);
        }
        spans_merge(&lists[0]);
        spans_merge(&lists[1]);
        AUTO(array_free) span_list either = spans_union(&lists[0], &lists[1]);
        AUTO(array_free) span_list both = spans_intersection(&lists[0], &lists[1]);
        assert_int_equal(spans_total_ns(&either), __builtin_popcountll(bits[0] | bits[1]));
        assert_int_equal(spans_total_ns(&both), __builtin_popcountll(bits[0] & bits[1]));
        AUTO(coverage_free) struct coverage coverage = coverage_make(&either);
        for (int index = 0; index < 8; index++) {
            struct span span = random_span(&seed);
            assert_int_equal(coverage_ns(&coverage, span),
                             __builtin_popcountll(bits_of(span) & (bits[0] | bits[1])));
        }
        array_free(&lists[0]);
        array_free(&lists[1]);
    }
}
