// One for each enum call_duty.
#pragma once

#include "agent/call.h"

// lifetimes.c
extern const struct duty retain_duty, release_duty, query_duty, set_destructor_duty;

// extensions.c
extern const struct duty look_up_duty;

// profiling.c
extern const struct duty create_queue_duty, set_queue_property_duty, query_queue_duty;
extern const struct duty query_profiling_duty;

// commands.c
extern const struct duty enqueue_duty;

// waits.c
extern const struct duty finish_duty, wait_duty, query_event_duty, set_event_callback_duty;

// programs.c
extern const struct duty create_program_duty, build_duty;
