#pragma once

#include "cli/command.h"

// Over struct record_settings.
extern const struct option_group snapshot_choice_options;
