// Stacks that take turns on one thread.
#pragma once

// The stack pointer of a fiber that, when switched to, calls `start`; that must never return.
void *fiber_prepare(void *stack_top, void (*start)(void));

// Leaves the running fiber's stack pointer in `saved`, and goes on with another.
void fiber_switch(void **saved, void *next);
