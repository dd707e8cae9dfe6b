// Arithmetic on numbers from a capture, which may be anything.
#pragma once

#include "table/table.h"

// Over 18 years. A few times within this bound add and subtract without overflow.
#define TIME_LIMIT_NS (INT64_C(1) << 59)

// NULL stays NULL.
static inline int64_t time_bounded(int64_t time_ns)
{
    return time_ns == NULL_INTEGER ? time_ns
                                   : GREATER(LESSER(time_ns, TIME_LIMIT_NS), -TIME_LIMIT_NS);
}

// A duration or a size: from 0 to the bound. NULL stays NULL.
static inline int64_t amount_bounded(int64_t amount)
{
    if (LIKELY((uint64_t)amount <= TIME_LIMIT_NS) || amount == NULL_INTEGER)
        return amount;
    return amount < 0 ? 0 : TIME_LIMIT_NS;
}

// Adds a bounded amount to a bounded total. A NULL amount adds nothing; a NULL total stays NULL
// until something is added.
static inline void amount_add(int64_t *total, int64_t amount)
{
    if (amount != NULL_INTEGER)
        *total = *total == NULL_INTEGER ? amount : LESSER(*total + amount, TIME_LIMIT_NS);
}

// Of bounded times. NULL where either is.
static inline int64_t time_between(int64_t start_ns, int64_t end_ns)
{
    return start_ns == NULL_INTEGER || end_ns == NULL_INTEGER ? NULL_INTEGER : end_ns - start_ns;
}

// `scale` times the ratio; NULL where either number is, or the divisor is 0.
static inline struct cell cell_ratio(int64_t dividend, int64_t divisor, double scale)
{
    return dividend == NULL_INTEGER || divisor == NULL_INTEGER || !divisor
               ? cell_null()
               : cell_real(scale * (double)dividend / (double)divisor);
}

// Of a bounded total, rounded to a whole number.
static inline struct cell cell_mean(int64_t total, int64_t count)
{
    return total == NULL_INTEGER || !count ? cell_null()
                                           : cell_integer((total + count / 2) / count);
}
