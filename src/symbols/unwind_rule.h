// How to find a frame's caller: DWARF's call frame information, reduced to what is used.
#pragma once

#include "symbols/machine.h"

#include <stdbool.h>
#include <stdint.h>

enum place_kind {
    PLACE_SAME,      // the caller's value is still in the register
    PLACE_UNDEFINED, // lost; for the return address, this is the thread's first frame
    PLACE_AT_FRAME,  // in memory, at the frame's address plus `offset`
    PLACE_AT_BASE,   // in memory, at the register `base` plus `offset`
    PLACE_IS_BASE,   // the register `base` plus `offset`
};

struct place {
    uint8_t kind;
    uint8_t base;
    int32_t offset;
};

struct unwind_rule {
    uint64_t function_start;
    uint64_t function_end;
    bool is_signal_frame;
    struct place frame;  // the frame's address, which is the caller's stack pointer
    int32_t frame_extra; // added to it after reading memory
    struct place registers[REGISTER_COUNT];
};
