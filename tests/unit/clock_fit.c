// A simulated device whose true times are known, behind calls of uneven length.
#include "support/unit.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "model/clock_fit.h"
#include "table/table.h"

#include <math.h>

#define SAMPLE_COUNT 20000
#define PERIOD_NS INT64_C(500000)
#define LEAST_LATENCY_NS 300

struct device {
    uint64_t ahead_ns;
    double drift;
    double wander_ns;  // the amplitude of a slow sine
    int64_t jump_ns;   // half-way through
    int outlier_every; // 0 for none
    int blocking_every;
    int64_t tick_ns;
    int64_t stamp_delay_ns; // after the call has returned
};

static uint64_t stamp_at(struct device device, int64_t time_ns)
{
    int64_t shown_ns = time_ns + llround(device.drift * (double)time_ns +
                                         device.wander_ns * sin((double)time_ns / 1e9));
    shown_ns += time_ns > SAMPLE_COUNT / 2 * PERIOD_NS ? device.jump_ns : 0;
    return device.ahead_ns +
           (uint64_t)(shown_ns - (device.tick_ns ? shown_ns % device.tick_ns : 0));
}

struct outcome {
    int64_t earliest_error_ns;
    int64_t latest_error_ns;
    int64_t jump_count;
    int64_t outlier_count;
    size_t piece_count;
    struct clock_piece last;
};

static struct outcome fit_device(struct device device)
{
    uint64_t seed = 1;
    AUTO_FREE struct clock_sample *samples = memory_allocate(SAMPLE_COUNT, sizeof *samples);
    AUTO_FREE int64_t *truths = memory_allocate(SAMPLE_COUNT, sizeof *truths);
    for (int index = 0; index < SAMPLE_COUNT; index++) {
        int64_t call_ns = index * PERIOD_NS + 1;
        int64_t latency_ns = LEAST_LATENCY_NS + (int64_t)(unit_random(&seed) % 3000);
        bool blocks = device.blocking_every && index % device.blocking_every == 0;
        truths[index] = call_ns + latency_ns;
        samples[index] = (struct clock_sample){stamp_at(device, truths[index]), call_ns,
                                               latency_ns + (blocks ? 400000 : 500)};
        if (device.stamp_delay_ns)
            samples[index].stamp += unit_random(&seed) % (uint64_t)device.stamp_delay_ns;
        if (device.outlier_every && index % device.outlier_every == 7)
            samples[index].stamp = index % 2 ? unit_random(&seed) : samples[index].stamp - 90000;
    }
    AUTO(clock_fit_free) struct clock_fit fit = clock_fit_make(samples, SAMPLE_COUNT);
    struct outcome outcome = {INT64_MAX,        INT64_MIN,
                              fit.jump_count,   fit.outlier_count,
                              fit.pieces.count, fit.pieces.items[fit.pieces.count - 1]};
    for (int index = 0; index < SAMPLE_COUNT; index++) {
        int64_t start_ns = truths[index] + 100000;
        int64_t error_ns =
            clock_fit_time_ns(&fit, &samples[index], stamp_at(device, start_ns)) - start_ns;
        outcome.earliest_error_ns = LESSER(outcome.earliest_error_ns, error_ns);
        outcome.latest_error_ns = GREATER(outcome.latest_error_ns, error_ns);
    }
    return outcome;
}

static void assert_within(struct outcome outcome, int64_t limit_ns)
{
    assert_in_range(llabs(outcome.earliest_error_ns), 0, limit_ns);
    assert_in_range(llabs(outcome.latest_error_ns), 0, limit_ns);
}

UNIT_TEST(clock_fit_of_a_steady_clock_is_early_by_the_least_latency_alone)
{
    const uint64_t offsets[] = {0, UINT64_C(1800000000000000000),
                                UINT64_MAX - 5 * UINT64_C(1000000000)};
    for (size_t index = 0; index < LENGTH(offsets); index++) {
        struct outcome outcome = fit_device((struct device){offsets[index], .blocking_every = 3});
        assert_int_equal(outcome.piece_count, 1);
        assert_int_equal(outcome.earliest_error_ns, -LEAST_LATENCY_NS);
        assert_int_equal(outcome.latest_error_ns, -LEAST_LATENCY_NS);
    }
}

UNIT_TEST(clock_fit_finds_drift_even_when_every_call_blocks)
{
    const double drifts[] = {-400e-6, -50e-6, 50e-6, 400e-6};
    for (size_t index = 0; index < LENGTH(drifts); index++) {
        struct outcome outcome = fit_device((struct device){7, drifts[index], .blocking_every = 1});
        assert_within(outcome, 400);
        assert_true(fabs(outcome.last.drift + drifts[index] / (1 + drifts[index])) < 1e-8);
    }
}

UNIT_TEST(clock_fit_finds_drift_that_is_less_than_its_blocking_calls_are_long)
{
    assert_within(fit_device((struct device){7, 20e-6, .blocking_every = 1}), 400);
}

UNIT_TEST(clock_fit_follows_a_wandering_coarse_clock)
{
    struct outcome outcome =
        fit_device((struct device){7, 20e-6, .wander_ns = 100000, .tick_ns = 1024});
    assert_within(outcome, 2500);
    assert_int_equal(outcome.jump_count, 0);
}

UNIT_TEST(clock_fit_passes_over_outliers_and_follows_jumps)
{
    const int64_t jumps_ns[] = {-3600 * INT64_C(1000000000), -100000, 100000, 1000000000};
    for (size_t index = 0; index < LENGTH(jumps_ns); index++) {
        struct outcome outcome = fit_device((struct device){
            UINT64_C(1) << 60, 30e-6, .jump_ns = jumps_ns[index], .outlier_every = 25});
        assert_within(outcome, 400);
        assert_int_equal(outcome.jump_count, 1);
        assert_int_equal(outcome.outlier_count, SAMPLE_COUNT / 25);
    }
}

UNIT_TEST(clock_fit_claims_no_accuracy_for_stamps_taken_after_their_calls)
{
    struct outcome outcome = fit_device((struct device){7, .stamp_delay_ns = 400000});
    assert_within(outcome, 5000);
    assert_true(outcome.last.uncertainty_ns == NULL_INTEGER);
}
