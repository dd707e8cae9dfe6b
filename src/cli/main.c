#include "cli/commands.h"
#include "tuning/runner.h"

int main(int argc, char **argv)
{
    static const struct command *const commands[] = {
        &info_command,   &record_command,  &stat_command,      &power_command,  &report_command,
        &query_command,  &diff_command,    &export_command,    &import_command, &analyze_command,
        &replay_command, &check_command,   &debug_command,     &count_command,  &view_command,
        &demo_command,   &project_command, &reference_command,
    };
    if (argc == 2 && strcmp(argv[1], RUNNER_ARGUMENT) == 0)
        runner_main();
    return command_main(commands, LENGTH(commands), argc, argv);
}
