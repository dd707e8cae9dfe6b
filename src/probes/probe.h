// For writing a probe: a function that tells rows, and a line in probes.c.
#pragma once

#include "base/error.h"
#include "capture/writer.h"
#include "model/model.h"

#define SECTION_MEASUREMENTS "Measurements"

void probe_tell(const char *section, const char *name, const char *format, ...) PRINTF_LIKE(3);

void probe_tell_failure(const char *section, const char *name, const struct error *error);

// Whether a kind of measurement works here. The error is read only where it does not.
void probe_tell_measurement(const char *name, bool works, const struct error *error);

// Makes a capture in memory with what `fill` writes, and opens it.
bool probe_record(void (*fill)(struct capture_writer *writer), struct model **out,
                  struct error *error);

void probe_system(void);
void probe_opencl(void);
void probe_ceilings(void);
void probe_glx(void);
void probe_egl(void);
void probe_attaching(void);
void probe_cpu(void);
void probe_power(void);
void probe_gpu_counters(void);
void probe_kernel_worker(void);
