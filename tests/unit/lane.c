#include "support/unit.h"

#include "base/cleanup.h"
#include "base/macros.h"
#include "model/lane.h"

// Durations and pauses of every scale, so that some summaries straddle long gaps.
static struct lane random_lane(uint64_t *seed, size_t count)
{
    struct lane lane = {0};
    int64_t time_ns = 0;
    for (size_t index = 0; index < count; index++) {
        int64_t start_ns =
            time_ns + 1 + (int64_t)(unit_random(seed) % (1U << unit_random(seed) % 20));
        time_ns = start_ns + (int64_t)(unit_random(seed) % (1U << unit_random(seed) % 20));
        array_push(&lane.slices, (struct slice){start_ns, time_ns});
    }
    lane_index(&lane);
    return lane;
}

static int64_t length_ns(const struct lane *lane, size_t index)
{
    return lane->slices.items[index].end_ns - lane->slices.items[index].start_ns;
}

// Gives the index after the bucket's slices.
static size_t check_bucket(const struct lane *lane, const struct bucket *bucket, size_t first,
                           int64_t pixel_ns)
{
    size_t end = first + bucket->count;
    assert_int_equal(bucket->start_ns, lane->slices.items[first].start_ns);
    assert_int_equal(bucket->end_ns, lane->slices.items[end - 1].end_ns);
    assert_in_range(bucket->peak, first, end - 1);
    assert_true(bucket->count == 1 || bucket->end_ns - bucket->start_ns <= 2 * pixel_ns);
    int64_t busy_ns = 0;
    for (size_t index = first; index < end; index++) {
        busy_ns += length_ns(lane, index);
        assert_true(length_ns(lane, index) <= length_ns(lane, bucket->peak));
    }
    assert_int_equal((int64_t)bucket->busy_ns, busy_ns);
    return end;
}

UNIT_TEST(lane_draws_every_slice_in_range_once_and_in_place)
{
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        AUTO(lane_free) struct lane lane = random_lane(&seed, 1 + unit_random(&seed) % 3000);
        int64_t end_ns = lane.slices.items[lane.slices.count - 1].end_ns;
        int64_t from_ns = (int64_t)(unit_random(&seed) % (uint64_t)(end_ns + 1));
        int64_t width = 1 + (int64_t)(unit_random(&seed) % 200);
        int64_t pixel_ns = 1 + (int64_t)(unit_random(&seed) % (1U << unit_random(&seed) % 22));
        int64_t to_ns = from_ns + width * pixel_ns;
        AUTO(array_free) bucket_list buckets = {0};
        lane_draw(&lane, from_ns, to_ns, pixel_ns, &buckets);
        assert_true(buckets.count <= 2 * (size_t)width + 4);

        size_t first = lane_seek(&lane, buckets.count ? buckets.items[0].start_ns : from_ns);
        assert_true(!first || lane.slices.items[first - 1].end_ns < from_ns);
        FOR_EACH (bucket, &buckets)
            first = check_bucket(&lane, bucket, first, pixel_ns);
        assert_true(first == lane.slices.count || lane.slices.items[first].start_ns > to_ns);
    }
}

UNIT_TEST(lane_of_piled_up_slices_still_draws_by_the_pixel)
{
    AUTO(lane_free) struct lane lane = {0};
    for (int64_t index = 0; index < 100000; index++)
        array_push(&lane.slices, (struct slice){index, 1000000});
    lane_index(&lane);
    AUTO(array_free) bucket_list buckets = {0};
    lane_draw(&lane, 0, 1000000, 10000, &buckets);
    assert_in_range(buckets.count, 1, 210);
    uint32_t count = 0;
    FOR_EACH (bucket, &buckets)
        count += bucket->count;
    assert_int_equal(count, 100000);
}
