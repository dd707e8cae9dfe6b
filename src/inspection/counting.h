// Modelled counters: replays the snapshots of a run once it is over, so that its timings stay true.
#pragma once

#include "inspection/dispatches.h"
#include "record/settings.h"

// All zeros, until counting_prepare. It must outlive the recording.
struct counting {
    struct inspector inspector;
    struct intern_set told;
};

// Asks the recording for snapshots, where the settings want modelled counters.
bool counting_prepare(struct counting *counting, struct record_settings *settings,
                      struct error *error);

// Counts into the inspector's capture, and tells on stderr what could not be counted.
void counting_run(struct counting *counting, const struct waiting_dispatches *dispatches);

void counting_free(struct counting *counting);
