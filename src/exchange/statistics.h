// Whatever has too few values to be known is NaN.
#pragma once

#include <stdint.h>

#define BATCH_LIMIT 16

// A series cut into consecutive batches of one size, which doubles whenever they run out. Times
// that follow one another are alike, so their own spread says little; that of the batches says
// how far the level wanders. All zeros is empty.
struct batches {
    int64_t count;
    double sum;
    unsigned size_log2;
    double sums[BATCH_LIMIT];
};

void batches_add(struct batches *batches, double value);

// The median of the batches' means, which one stall does not move.
double batches_typical(const struct batches *batches);

// The standard deviation of those means: as it would be without outliers, and as it is.
// Both are widened so that twice the figure covers 95%.
double batches_spread(const struct batches *batches);
double batches_deviation(const struct batches *batches);

// Independent values. All zeros is empty.
struct moments {
    double count;
    double mean;
    double squares; // of the distances from the mean
};

// Skips NaN.
void moments_add(struct moments *moments, double value);
double moments_mean(const struct moments *moments);

// Half the width of the 95% confidence interval for the difference of two means, by Welch's test.
// A side with one value is taken to vary like the other.
double moments_margin(const struct moments *first, const struct moments *second);
