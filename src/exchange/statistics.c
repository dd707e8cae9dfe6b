#include "exchange/statistics.h"

#include "base/macros.h"

#include <math.h>
#include <stdlib.h>

#define FEWEST_BATCHES 3
#define DEVIATIONS_PER_MEDIAN_DISTANCE 1.4826 // in a normal distribution

// The 97.5th percentile of Student's t. A fraction of a degree is dropped, which widens it.
static double critical_t(double degrees)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    size_t whole = (size_t)fmax(degrees + 1e-9, 1);
    return whole <= LENGTH(few) ? few[whole - 1] : 1.96 + 2.37 / degrees + 3.1 / degrees / degrees;
}

void batches_add(struct batches *batches, double value)
{
    if (batches->count >> batches->size_log2 == BATCH_LIMIT) {
        for (size_t index = 0; index < BATCH_LIMIT; index++)
            batches->sums[index] = index < BATCH_LIMIT / 2
                                       ? batches->sums[2 * index] + batches->sums[2 * index + 1]
                                       : 0;
        batches->size_log2++;
    }
    batches->sums[batches->count++ >> batches->size_log2] += value;
    batches->sum += value;
}

// A last batch that is not full joins the one before.
static size_t means_of(const struct batches *batches, double means[static BATCH_LIMIT])
{
    int64_t size = INT64_C(1) << batches->size_log2;
    size_t count = (size_t)(batches->count / size);
    for (size_t index = 0; index < count; index++)
        means[index] = batches->sums[index] / (double)size;
    if (batches->count % size)
        means[count - 1] = (batches->sums[count - 1] + batches->sums[count]) /
                           (double)(size + batches->count % size);
    return count;
}

static int compare_values(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}

static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

double batches_typical(const struct batches *batches)
{
    double means[BATCH_LIMIT];
    return median_of(means, means_of(batches, means));
}

// A few batches often look steadier than they are.
static double widened(double deviation, size_t batch_count)
{
    return batch_count < FEWEST_BATCHES ? NAN : deviation * critical_t((double)batch_count - 1) / 2;
}

double batches_spread(const struct batches *batches)
{
    double means[BATCH_LIMIT];
    size_t count = means_of(batches, means);
    double median = median_of(means, count);
    for (size_t index = 0; index < count; index++)
        means[index] = fabs(means[index] - median);
    return widened(DEVIATIONS_PER_MEDIAN_DISTANCE * median_of(means, count), count);
}

static double variance_of(const struct moments *moments)
{
    return moments->count > 1 ? moments->squares / (moments->count - 1) : NAN;
}

double batches_deviation(const struct batches *batches)
{
    double means[BATCH_LIMIT];
    size_t count = means_of(batches, means);
    struct moments moments = {0};
    for (size_t index = 0; index < count; index++)
        moments_add(&moments, means[index]);
    return widened(sqrt(variance_of(&moments)), count);
}

void moments_add(struct moments *moments, double value)
{
    if (isnan(value))
        return;
    double distance = value - moments->mean;
    moments->mean += distance / ++moments->count;
    moments->squares += distance * (value - moments->mean);
}

double moments_mean(const struct moments *moments)
{
    return moments->count ? moments->mean : NAN;
}

double moments_margin(const struct moments *first, const struct moments *second)
{
    if (first->count < second->count)
        return moments_margin(second, first);
    if (first->count < 2 || !second->count)
        return NAN;
    double first_part = variance_of(first) / first->count;
    if (second->count < 2)
        return critical_t(first->count - 1) * sqrt(first_part + variance_of(first));
    double second_part = variance_of(second) / second->count;
    double variance = first_part + second_part;
    double degrees = variance * variance /
                     (first_part * first_part / (first->count - 1) +
                      second_part * second_part / (second->count - 1));
    return critical_t(degrees) * sqrt(variance);
}
