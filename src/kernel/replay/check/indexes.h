// Indexes that leave an array inside a larger variable or buffer: a row, or a struct's member.
#pragma once

#include "kernel/replay/tool.h"

void indexes_instrument(struct build *build);
