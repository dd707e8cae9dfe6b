#pragma once

#include "kernel/replay/run.h"

// Fills the run's regions and arguments, and sizes its local memory.
bool arguments_bind(struct run *run, struct error *error);
