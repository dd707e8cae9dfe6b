// OpenGL's hooks. They are like those of agent/thunks.h, but also save the registers that carry
// floating-point arguments, below the frame pointer.
#pragma once

#include "agent/thunks.h"

// A function has one for each library that exports it, one for GetProcAddress's answer, and after
// an attach one for its driver.
#define OPENGL_THUNK_COUNT 16384
#define REAL_REGISTER_COUNT 8

#ifndef __ASSEMBLER__
#define FRAME_FIRST_REAL (FRAME_BASE_REGISTER - REAL_REGISTER_COUNT)

// Returned in the registers of an integer and of a floating-point result, so it stands for either.
struct opengl_result {
    uint64_t word;
    double real;
};

extern const char opengl_thunks[OPENGL_THUNK_COUNT][THUNK_BYTES]
    __attribute__((visibility("hidden")));

struct opengl_result opengl_hook_run(size_t thunk_index, uint64_t *frame);
#endif
