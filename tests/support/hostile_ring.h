#pragma once

#include <stddef.h>
#include <stdint.h>

// Turns a script of any bytes into records that are mostly well formed, with any contents, and has
// the recorder decode them. The capture that results must open. Gives its number of calls.
uint64_t hostile_ring_decode(const uint8_t *script, size_t size);
