// When calls were dropped. The capture counts them, but says only when a ring filled up.
#pragma once

#include "model/spans.h"

// Merged: from each wait for room in a ring to that thread's next call, or to the end of the run.
// Empty where nothing was dropped. Uses the filter's processes and threads.
span_list losses_find(struct model *model, const struct filter *filter);

// Those, and the pauses.
span_list losses_and_pauses(struct model *model, const struct filter *filter);
