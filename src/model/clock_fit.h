// Puts a device's time stamps on the capture's clock. All that is known is that certain stamps were
// taken inside certain calls. docs/reports.md explains the method.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

// The stamp was taken at `earliest_ns` or up to `room_ns` later.
struct clock_sample {
    uint64_t stamp;
    int64_t earliest_ns;
    int64_t room_ns; // NULL where there is no latest time
    uint32_t piece;  // set by the fit
    bool is_outlier; // set by the fit
};

// Over a piece, the capture's time is a straight line in the device's.
struct clock_piece {
    uint64_t first_stamp;
    int64_t first_ns;
    double drift;           // how much faster the capture's clock runs: 1e-6 is one in a million
    int64_t uncertainty_ns; // how much later the true times may be; NULL where nothing bounds that
    uint32_t stretch_end;   // the first piece after the device's clock next jumps
};

struct clock_fit {
    ARRAY(struct clock_piece) pieces;
    int64_t jump_count;
    int64_t outlier_count;
};

// The samples are in the order of `earliest_ns`, and their times are bounded (model/amounts.h).
struct clock_fit clock_fit_make(struct clock_sample *samples, size_t count);
void clock_fit_free(struct clock_fit *fit);

// A bounded time for the sample's stamp, or for a later one of the same command.
int64_t clock_fit_time_ns(const struct clock_fit *fit, const struct clock_sample *sample,
                          uint64_t stamp);
