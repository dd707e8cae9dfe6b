// hetscope-recorder: the commands that a machine needs in order to measure, and no library that
// only reading needs, so that it can be copied to a machine with nothing installed.
#include "cli/commands.h"

int main(int argc, char **argv)
{
    static const struct command *const commands[] = {
        &info_command, &record_command, &stat_command, &power_command, &relay_command,
    };
    return command_main(commands, LENGTH(commands), argc, argv);
}
