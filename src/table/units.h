// Numbers as text: in human units for people, and exact for machines.
#pragma once

#include "base/buffer.h"
#include "table/table.h"

// Returned by value, so that `units_duration(ns).text` can be an argument to printf.
struct units {
    char text[40];
};

struct units units_count(int64_t count);
struct units units_duration(double duration_ns);
struct units units_bytes(double size_bytes);
struct units units_bandwidth(double bytes_per_second);
struct units units_flops(double flops_per_second);

// A numeric cell as its column's type asks.
struct units units_of_cell(enum column_type type, struct cell cell);

// Digits that read back as the same value.
void units_append_integer(struct buffer *out, int64_t value);
void units_append_real(struct buffer *out, double value);
