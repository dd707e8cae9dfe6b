// Samples one GPU's counters into a capture, on a thread of its own.
#pragma once

#include "sensors/counters.h"

struct cupti_sampler;

bool cupti_sampler_start(size_t device, struct capture_writer *writer,
                         const struct counter_settings *settings, struct cupti_sampler **out,
                         struct error *error);
void cupti_sampler_set_paused(struct cupti_sampler *sampler, bool is_paused);

// Writes the last samples, gives the counters back, and frees the sampler.
void cupti_sampler_finish(struct cupti_sampler *sampler);
