// One file each.
#pragma once

#include "cli/command.h"

extern const struct command debug_command;
extern const struct command demo_command;
extern const struct command diff_command;
extern const struct command export_command;
extern const struct command power_command;
extern const struct command info_command;
extern const struct command record_command;
extern const struct command stat_command;
extern const struct command import_command;
extern const struct command replay_command;
extern const struct command report_command;
extern const struct command query_command;
extern const struct command reference_command;
extern const struct command analyze_command;
extern const struct command check_command;
extern const struct command count_command;
extern const struct command view_command;
extern const struct command project_command;
extern const struct command relay_command;
