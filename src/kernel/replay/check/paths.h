// Tells apart the ways to one barrier: by the calls that lead to it, and by the turn of each loop
// around those.
#pragma once

#include "kernel/replay/build.h"

void paths_instrument(struct build *build);
