#include "cli/command.h"

#include "base/cleanup.h"
#include "base/progress.h"
#include "cli/completion.h"
#include "cli/options.h"
#include "cli/program_options.h"
#include "cli/project_options.h"
#include "table/escape.h"
#include "table/printer.h"

#include <fcntl.h>

enum {
    EXIT_USAGE = 2
};

void command_print_error(const struct error *error)
{
    progress_clear();
    AUTO(buffer_free) struct buffer text = {0};
    buffer_format(&text, "%shetscope:%s ", printer_style(stderr, STYLE_RED),
                  printer_style(stderr, STYLE_RESET));
    escape_terminal_lines(&text, error->message);
    if (*error->remedy) {
        buffer_append_text(&text, "\n  remedy: ");
        escape_terminal_lines(&text, error->remedy);
    }
    fprintf(stderr, "%s\n", text.data);
}

static void list_commands(FILE *stream, const struct command *const *commands, size_t command_count)
{
    fputs("hetscope profiles programs that run on a CPU and an OpenCL device.\n\n"
          "Usage: hetscope COMMAND [OPTION]...\n\nCommands:\n",
          stream);
    for (size_t index = 0; index < command_count; index++)
        fprintf(stream, "  %-10s %s\n", commands[index]->name, commands[index]->summary);
    fputs("\nStart with `hetscope record -- PROGRAM`. Each command explains itself with --help.\n",
          stream);
}

static int run_command(const struct command *command, int argc, char **argv)
{
    struct error error;
    struct invocation invocation;
    bool wants_help = false;
    bool succeeded =
        options_parse(command, argc, argv, &invocation, &wants_help, &error) &&
        (wants_help || (project_apply(command, &invocation, &error) &&
                        program_enter(command, &invocation, &error) &&
                        options_store(&invocation, &error) && command->run(&invocation, &error)));
    if (wants_help)
        options_print_help(command);
    options_free(command, &invocation);
    if (succeeded)
        return invocation.exit_status;
    if (error.is_usage && !*error.remedy)
        snprintf(error.remedy, sizeof error.remedy, "see `hetscope %s --help`", command->name);
    command_print_error(&error);
    return error.is_usage ? EXIT_USAGE : invocation.exit_status ? invocation.exit_status : 1;
}

// Otherwise a file of ours would get the number of a closed stderr, and our messages with it. A
// program that we launch still finds it closed.
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

int command_main(const struct command *const *commands, size_t command_count, int argc, char **argv)
{
    occupy_closed_streams();
    if (argc < 2) {
        list_commands(stderr, commands, command_count);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0)
        return puts("hetscope " HETSCOPE_VERSION) < 0;
    for (size_t index = 0; index < command_count; index++)
        if (commands[index]->run_helper && strcmp(argv[1], commands[index]->helper_argument) == 0)
            commands[index]->run_helper();
    if (strcmp(argv[1], "--complete") == 0) {
        completion_print(commands, command_count, argv + 2, (size_t)argc - 2);
        return 0;
    }
    bool wants_help =
        !strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
    if (wants_help && argc == 2) {
        list_commands(stdout, commands, command_count);
        return 0;
    }
    const char *name = argv[1 + wants_help];
    for (size_t index = 0; index < command_count; index++) {
        if (strcmp(name, commands[index]->name) != 0)
            continue;
        if (!wants_help)
            return run_command(commands[index], argc - 1, argv + 1);
        options_print_help(commands[index]);
        return 0;
    }
    struct error error;
    error_set(&error, true, "see `hetscope --help`", "there is no command '%s'", name);
    command_print_error(&error);
    return EXIT_USAGE;
}
