// The process that runs an experiment's trials on the device. It is hetscope itself, started
// afresh.
#pragma once

#include "tuning/trial.h"

#include <sys/types.h>

#define RUNNER_ARGUMENT "--run-trials"

// From the trial `first` on, it fills the outcomes in `outcomes_fd`, and writes a byte to
// `report_fd` as each trial ends. It dies with the calling thread.
bool runner_start(const struct experiment *experiment, size_t first, int outcomes_fd, int report_fd,
                  pid_t *pid, struct error *error);

// The whole of that process.
void __attribute__((noreturn)) runner_main(void);
