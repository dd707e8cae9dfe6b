#include "cli/commands.h"

int main(int argc, char **argv)
{
    static const struct command *const commands[] = {
        &info_command,   &record_command,  &stat_command,      &power_command,  &report_command,
        &query_command,  &diff_command,    &export_command,    &import_command, &analyze_command,
        &replay_command, &check_command,   &debug_command,     &count_command,  &view_command,
        &demo_command,   &project_command, &reference_command,
    };
    return command_main(commands, LENGTH(commands), argc, argv);
}
