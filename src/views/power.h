// The views that `hetscope power` and `hetscope info` show of a short recording of their own.
#pragma once

#include "views/view.h"

extern const struct view power_view, sensors_view;
