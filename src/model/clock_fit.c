#include "model/clock_fit.h"

#include "base/cleanup.h"
#include "model/amounts.h"

#include <math.h>

// Twice what NTP may slew a clock by. Anything faster is taken for jumps.
#define DRIFT_LIMIT 1e-3
// Device timers tick as slowly as once a microsecond, so a line may miss by that much.
#define TICK_NS 1100
// Less than this is noise, and more is a jump or a wrong stamp.
#define JUMP_NS 20000
#define LOOK_AHEAD 5
#define PART_COUNT 6
#define PART_MINIMUM 4

// The offset, which added to a stamp gives the capture's time, is within these.
struct bounds {
    double stamp; // from the base
    double low;
    double high;
};

// Stamps can be near 2^64, which a double cannot hold to the nanosecond. Differences it can.
static int64_t stamps_apart(uint64_t from, uint64_t to)
{
    return time_bounded((int64_t)(to - from) == NULL_INTEGER ? INT64_MAX : (int64_t)(to - from));
}

static struct bounds bounds_of(const struct clock_sample *sample, const struct clock_sample *base)
{
    int64_t stamp = stamps_apart(base->stamp, sample->stamp);
    double low = (double)(sample->earliest_ns - base->earliest_ns - stamp);
    return (struct bounds){(double)stamp, low,
                           sample->room_ns == NULL_INTEGER ? INFINITY
                                                           : low + (double)sample->room_ns};
}

// What is known of the offset, from the samples since the last jump.
struct tracker {
    const struct clock_sample *base;
    struct bounds known;
    int64_t time_ns;
};

static struct tracker tracker_from(const struct clock_sample *sample)
{
    return (struct tracker){sample, bounds_of(sample, sample), sample->earliest_ns};
}

// Takes the sample in if it agrees.
static bool track(struct tracker *tracker, const struct clock_sample *sample)
{
    double wander = DRIFT_LIMIT * (double)(sample->earliest_ns - tracker->time_ns);
    struct bounds bounds = bounds_of(sample, tracker->base);
    bounds.low = GREATER(bounds.low, tracker->known.low - wander);
    bounds.high = LESSER(bounds.high, tracker->known.high + wander);
    if (bounds.low > bounds.high + JUMP_NS)
        return false;
    tracker->known = bounds;
    tracker->time_ns = sample->earliest_ns;
    return true;
}

// A sample that disagrees is an outlier if most of those after it still agree with those before.
static bool is_outlier(struct tracker tracker, const struct clock_sample *after, size_t count)
{
    count = LESSER(count, (size_t)LOOK_AHEAD);
    size_t agreeing = 0;
    for (size_t index = 0; index < count; index++)
        agreeing += track(&tracker, &after[index]);
    return agreeing * 2 > count;
}

// Marks outliers, and gives the number of samples before the clock jumps.
static size_t find_jump(struct clock_sample *samples, size_t count)
{
    struct tracker tracker = tracker_from(samples);
    samples[0].is_outlier = false;
    for (size_t index = 1; index < count; index++) {
        samples[index].is_outlier = !track(&tracker, &samples[index]);
        if (samples[index].is_outlier &&
            !is_outlier(tracker, samples + index + 1, count - index - 1))
            return index;
    }
    return count;
}

static bool is_below_chord(struct bounds first, struct bounds middle, struct bounds last)
{
    return (middle.low - first.low) * (last.stamp - first.stamp) <=
           (last.low - first.low) * (middle.stamp - first.stamp);
}

// Of the lines that pass above every lower bound, the one nearest to them all is the edge of their
// upper hull that spans their mean (Moon, Skelly and Towsley, 1999).
static double drift_of(const struct clock_sample *samples, size_t count,
                       const struct clock_sample *base)
{
    AUTO(array_free) ARRAY(struct bounds) hull = {0};
    double sum = 0;
    double used_count = 0;
    for (size_t index = 0; index < count; index++) {
        struct bounds point = bounds_of(&samples[index], base);
        if (samples[index].is_outlier ||
            (hull.count && point.stamp <= hull.items[hull.count - 1].stamp))
            continue;
        while (hull.count > 1 &&
               is_below_chord(hull.items[hull.count - 2], hull.items[hull.count - 1], point))
            hull.count--;
        array_push(&hull, point);
        sum += point.stamp;
        used_count++;
    }
    for (size_t index = 1; index < hull.count; index++) {
        struct bounds left = hull.items[index - 1];
        struct bounds right = hull.items[index];
        if (right.stamp >= sum / used_count)
            return fmax(-DRIFT_LIMIT,
                        fmin(DRIFT_LIMIT, (right.low - left.low) / (right.stamp - left.stamp)));
    }
    return 0;
}

// What the samples together allow as the offset at the base, given the drift.
static struct bounds common_bounds(const struct clock_sample *samples, size_t count,
                                   const struct clock_sample *base, double drift)
{
    struct bounds common = {0, -INFINITY, INFINITY};
    for (size_t index = 0; index < count; index++) {
        if (samples[index].is_outlier)
            continue;
        struct bounds bounds = bounds_of(&samples[index], base);
        common.low = GREATER(common.low, bounds.low - drift * bounds.stamp);
        common.high = LESSER(common.high, bounds.high - drift * bounds.stamp);
    }
    return common;
}

// Long calls leave room for one offset though the clock drifts. Drift still shows in how far the
// line lies above the nearest lower bound in each part of the run, given samples enough.
static double widest_miss(const struct clock_sample *samples, size_t count, double drift,
                          struct bounds line)
{
    size_t part_size = count / PART_COUNT;
    double miss = 0;
    for (size_t part = 0; part < PART_COUNT && part_size >= PART_MINIMUM; part++)
        miss = fmax(miss,
                    line.low -
                        common_bounds(samples + part * part_size, part_size, samples, drift).low);
    return miss;
}

static int64_t rounded_up(double time_ns)
{
    return (int64_t)ceil(fmax(-(double)TIME_LIMIT_NS, fmin((double)TIME_LIMIT_NS, time_ns)));
}

// One offset where one serves, else one line, else a fit for each half. The first sample is no
// outlier. Of the offsets that serve, the lowest is taken: then no command starts before its call,
// and none ends later than it did.
static void fit_pieces(struct clock_fit *fit, struct clock_sample *samples, size_t count)
{
    double drift = 0;
    struct bounds common = common_bounds(samples, count, samples, drift);
    double miss = widest_miss(samples, count, drift, common);
    if (common.low > common.high || miss > TICK_NS) {
        double slope = drift_of(samples, count, samples);
        struct bounds sloped = common_bounds(samples, count, samples, slope);
        if (common.low > common.high
                ? sloped.high - sloped.low > common.high - common.low
                : sloped.low <= sloped.high &&
                      widest_miss(samples, count, slope, sloped) < miss / PART_COUNT) {
            drift = slope;
            common = sloped;
        }
    }
    size_t half = count / 2;
    while (half < count && samples[half].is_outlier)
        half++;
    if (common.low > common.high + TICK_NS && half && half < count) {
        fit_pieces(fit, samples, half);
        fit_pieces(fit, samples + half, count - half);
        return;
    }
    for (size_t index = 0; index < count; index++)
        samples[index].piece = (uint32_t)fit->pieces.count;
    array_push(&fit->pieces,
               (struct clock_piece){
                   samples->stamp, samples->earliest_ns + rounded_up(common.low), drift,
                   isinf(common.high) ? NULL_INTEGER : rounded_up(fabs(common.high - common.low))});
}

static struct clock_fit fit_stretches(struct clock_sample *samples, size_t count)
{
    struct clock_fit fit = {0};
    for (size_t first = 0, length; first < count; first += length) {
        length = find_jump(samples + first, count - first);
        size_t first_piece = fit.pieces.count;
        fit_pieces(&fit, samples + first, length);
        for (size_t piece = first_piece; piece < fit.pieces.count; piece++)
            fit.pieces.items[piece].stretch_end = (uint32_t)fit.pieces.count;
        fit.jump_count += first > 0;
    }
    for (size_t index = 0; index < count; index++)
        fit.outlier_count += samples[index].is_outlier;
    return fit;
}

struct clock_fit clock_fit_make(struct clock_sample *samples, size_t count)
{
    struct clock_fit fit = fit_stretches(samples, count);
    if (fit.jump_count <= LOOK_AHEAD || (size_t)fit.jump_count * 8 < count)
        return fit;
    // No clock jumps so often: this driver takes its stamps after the call, at a flush perhaps.
    clock_fit_free(&fit);
    for (size_t index = 0; index < count; index++)
        samples[index].room_ns = NULL_INTEGER;
    return fit_stretches(samples, count);
}

void clock_fit_free(struct clock_fit *fit)
{
    array_free(&fit->pieces);
}

int64_t clock_fit_time_ns(const struct clock_fit *fit, const struct clock_sample *sample,
                          uint64_t stamp)
{
    // A command may run long after its call, where a later piece knows the clock better.
    const struct clock_piece *pieces = fit->pieces.items;
    size_t low = sample->piece;
    for (size_t high = pieces[low].stretch_end; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(stamps_apart(pieces[middle].first_stamp, stamp) >= 0 ? &low : &high) = middle;
    }
    int64_t elapsed_ns = stamps_apart(pieces[low].first_stamp, stamp);
    return time_bounded(pieces[low].first_ns + elapsed_ns +
                        (int64_t)(pieces[low].drift * (double)elapsed_ns));
}
