// A made-up capture with rows in every table, where all that can be many grows with the rounds.
#pragma once

#include "capture/run_tables.h"

#define ROUND_NS 100000
#define CROWD_PID 1000
#define TEXT(text)                                                                                 \
    {                                                                                              \
        STORED_TEXT(text)                                                                          \
    }

struct crowd {
    struct capture_writer *writer;
    int64_t round_count;
    int64_t thread_count;
    int64_t kernel_count;
    int64_t function_count; // of the CPU's code
    int64_t call_count;
};

#define ADD_ROW(crowd, table, ...) CAPTURE_APPEND((crowd)->writer, &table##_table, __VA_ARGS__)

// One for this many rounds, and at least two.
static inline int64_t one_in(const struct crowd *crowd, int64_t rounds)
{
    return crowd->round_count / rounds + 2;
}

// Spreads the rounds over 1 to `count`, in no order.
static inline int64_t scatter(int64_t round, int64_t count)
{
    return (int64_t)(((uint64_t)round * UINT64_C(0x9e3779b97f4a7c15) >> 32) % (uint64_t)count) + 1;
}

static inline int64_t thread_of(const struct crowd *crowd, int64_t round)
{
    return CROWD_PID + round % crowd->thread_count;
}

// As in kernel_7. It holds until the next call.
const char *numbered(const char *prefix, int64_t number);

void crowd_add_calls(struct crowd *crowd);
void crowd_add_profile(struct crowd *crowd);
void crowd_add_counters(struct crowd *crowd);
