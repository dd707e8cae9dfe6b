// The step of building model/commands.h that gives the commands their times.
#pragma once

#include "model/commands.h"

// Takes commands whose four times are the driver's raw stamps wherever `doubt` is DOUBT_NONE.
void command_times_fit(struct commands *commands, const struct run *run);
