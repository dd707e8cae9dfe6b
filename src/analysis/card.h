// Cards that a time can be estimated for. A new one is a row in card.c.
#pragma once

#include "analysis/target.h"

struct card {
    const char *name;
    const char *target;
    int unit_count; // of the target's compute units
    double clock_ghz;
    double memory_gb_per_second;  // at its peak
    double cache_mib;             // the last level
    double cache_bytes_per_cycle; // from that cache to each compute unit
    bool is_checked;              // against measured times
};

extern const struct card cards[];
extern const size_t card_count;

bool card_find(const char *name, const struct card **card, struct error *error);

// NULL where the target has none.
const struct card *card_of_target(const struct target *target);
