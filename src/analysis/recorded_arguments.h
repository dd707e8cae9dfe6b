// The arguments that recorded dispatches ran with: the sizes of __local ones always, and plain
// values where the capture was made with --arg-values.
#pragma once

#include "model/commands.h"

struct recorded_arguments {
    const struct device_command *dispatch;
    struct buffer text; // in the form of a kernel_launch's `arguments`
};

// Fills each one's text, in one pass over the calls.
void recorded_arguments_find(struct model *model, struct recorded_arguments *all, size_t count);
