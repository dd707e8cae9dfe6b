// Reads every sensor of the machine into a capture. Each source has a thread, in which it also
// finds its sensors, so that a slow or stuck one holds up neither the others nor the program.
#pragma once

#include "base/clock.h"
#include "capture/writer.h"

// How long to read sensors in order to tell the working ones from the dead.
#define POLLER_TRIAL_NS (350 * NS_PER_MS)

struct poller_settings {
    int64_t origin_ns;   // CAPTURE_CLOCK at the capture's time 0
    int64_t interval_ns; // 0 for the default
    bool is_paused;
    bool reads_gpu_activity; // NVML's GPM metrics, and nothing else
};

struct poller;

bool poller_check_interval(int64_t interval_ns, struct error *error);

// Start it after forking a program: drivers' libraries open descriptors that would be inherited.
struct poller *poller_start(struct capture_writer *writer, struct poller_settings settings);

// Waits until every source has been read once, for a few seconds at most.
void poller_await_first_readings(struct poller *poller);

void poller_set_paused(struct poller *poller, bool is_paused);

// A row for each sensor: its name, latest value and unit.
extern const struct column poller_columns[3];
void poller_show(struct poller *poller, struct table *table);

// Takes a last reading, writes the gaps and frees the poller.
void poller_finish(struct poller *poller);
