#include "cli/commands.h"

#include "base/text_file.h"
#include "cli/print_options.h"
#include "cli/program_options.h"
#include "cli/project_options.h"
#include "cli/serve.h"
#include "debug/console/console.h"
#include "debug/dap/dap.h"
#include "server/debug_seat.h"

#include <sys/stat.h>

#define SCRIPT_LIMIT_BYTES (16 << 20)
#define ATTACH_WAIT_MS 5000

struct debug_settings {
    struct debug_target target;
    struct print_settings print;
    struct text_list commands, scripts, sources;
    bool is_batch;
    bool speaks_dap;
    bool shows_page;
    struct serve_settings serve;
};

#define AT(member) offsetof(struct debug_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(debug_options, "Options",
    {"ex", 0, OPTION_TEXTS, AT(commands), "COMMAND", "Run this command first; -ex will do"},
    {"command", 'x', OPTION_TEXTS, AT(scripts), "FILE", "Run this file's commands, before any -ex"},
    {"batch", 0, OPTION_FLAG, AT(is_batch), NULL, "End after those; with status 1 if any failed"},
    {"view", 0, OPTION_FLAG, AT(shows_page), NULL, "Debug in the browser, after any -ex"},
    {"dap", 0, OPTION_FLAG, AT(speaks_dap), NULL,
     "Speak the Debug Adapter Protocol on stdin and stdout"},
    {"pid", 'p', OPTION_COUNT, AT(target.pid), "PID", "Attach to a running process"},
    {"opengl", 0, OPTION_FLAG, AT(target.traces_opengl), NULL, "Trace and stop at OpenGL calls too"},
    {"source", 0, OPTION_TEXTS, AT(sources), "KERNEL=FILE",
     "The source of a kernel that is loaded as a binary; options may follow"},
    {"call-stacks", 0, OPTION_FLAG, AT(target.keeps_stacks), NULL,
     "Keep the stack of every call, not only of those that make objects"},
    {"patience", 0, OPTION_SECONDS, AT(target.patience_ns), "S",
     "Wait this long for the device to finish a kernel (default: 10)"},
    {"no-ptrace", 0, OPTION_FLAG, AT(target.skips_signals), NULL,
     "Leave ptrace to gdb: no threads, signals or crashes are shown"});
// clang-format on

// A capture is never executable, unless it has come through a file system that makes all files so.
static bool is_capture(const char *path)
{
    const char *suffix = strrchr(path, '.');
    struct stat status;
    return (suffix && !strcasecmp(suffix, ".hets")) ||
           (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !(status.st_mode & 0111));
}

static size_t run_line(struct console *console, const char *line)
{
    struct error error;
    if (console->must_quit || console_execute(console, line, &error))
        return 0;
    command_print_error(&error);
    return 1;
}

static bool read_scripts(const struct text_list *paths, struct buffer *lines, struct error *error)
{
    FOR_EACH (path, paths) {
        AUTO(buffer_free) struct buffer text = {0};
        if (!text_file_read(*path, SCRIPT_LIMIT_BYTES, &text, error))
            return false;
        buffer_format(lines, "%s\n", buffer_text(&text));
    }
    return true;
}

// Gives how many of them failed.
static size_t run_given(struct console *console, char *script, const struct text_list *commands)
{
    size_t failure_count = 0;
    for (char *line; (line = strsep(&script, "\n"));)
        failure_count += run_line(console, line);
    FOR_EACH (line, commands)
        failure_count += run_line(console, *line);
    return failure_count;
}

static bool run_page(struct debug_settings *settings, char *const *operands, struct error *error)
{
    AUTO(buffer_free) struct buffer script = {0};
    struct server_settings *server = &settings->serve.server;
    server->debug_target = &settings->target;
    if (!read_scripts(&settings->scripts, &script, error) ||
        !debug_seat_prepare(&settings->target, &server->debugger, error))
        return false;
    // The address must come first on stdout.
    struct console console = {server->debugger, stderr, settings->print, .waits = true};
    console_catch_interrupts(&console);
    if (settings->target.pid)
        console_await(&console, ATTACH_WAIT_MS, error);
    run_given(&console, script.data, &settings->commands);
    console_release_interrupts();
    return serve_page(operands, settings->target.capture_path ? 1 : 0, &settings->serve, error);
}

static bool run_console(struct debug_settings *settings, int *exit_status, struct error *error)
{
    AUTO(buffer_free) struct buffer script = {0};
    AUTO(debugger_close_at_exit) struct debugger *debugger = NULL;
    // Commands that come through a pipe are not for the program to read.
    settings->target.shares_input = settings->is_batch || isatty(STDIN_FILENO);
    if (!read_scripts(&settings->scripts, &script, error) ||
        !debugger_open(&settings->target, &debugger, error))
        return false;
    struct console console = {debugger, stdout, settings->print, .waits = true};
    console_catch_interrupts(&console);
    if (settings->target.pid)
        console_await(&console, ATTACH_WAIT_MS, error);
    else if (!settings->is_batch && isatty(STDIN_FILENO))
        puts("Set a breakpoint, as in `break KERNEL:LINE`, and `run`. `help` lists the commands.");
    size_t failure_count = run_given(&console, script.data, &settings->commands);
    if (!settings->is_batch)
        failure_count += console_interact(&console, command_print_error);
    console_release_interrupts();
    *exit_status = failure_count && (settings->is_batch || !isatty(STDIN_FILENO));
    return true;
}

static bool run_debug(struct invocation *invocation, struct error *error)
{
    struct debug_settings *settings = invocation->settings;
    struct debug_target *target = &settings->target;
    if (invocation->operand_count && target->pid)
        return fail_usage(error, "give either a program to run or --pid, not both");
    if (invocation->operand_count == 1 && is_capture(*invocation->operands))
        target->capture_path = *invocation->operands;
    else if (invocation->operand_count)
        target->command = invocation->operands;
    array_push(&settings->sources, NULL);
    target->sources = (char *const *)settings->sources.items;
    if (settings->speaks_dap &&
        (settings->is_batch || settings->commands.count || settings->scripts.count))
        return fail_usage(error, "with --dap, commands come from the client");
    if (settings->shows_page && (settings->speaks_dap || settings->is_batch))
        return fail_usage(error, "--view goes with neither --batch nor --dap");
    if (settings->speaks_dap)
        return dap_serve(target, error);
    if (!invocation->operand_count && !target->pid)
        return fail_usage(error, "name the program to debug, as in `hetscope debug -- ./program`, "
                                 "a running one with --pid, or a capture that has snapshots");
    if (settings->shows_page)
        return run_page(settings, invocation->operands, error);
    return run_console(settings, &invocation->exit_status, error);
}

static void print_commands(void)
{
    putchar('\n');
    console_execute(&(struct console){.out = stdout}, "help", &(struct error){0});
}

const struct command debug_command = {
    .name = "debug",
    .usage = "[OPTION]... (-- PROGRAM [ARGUMENT]... | --pid PID | CAPTURE)",
    .summary = "Stop a program at its calls, and step through its kernels",
    .groups = {{&debug_options},
               {&serve_options, AT(serve)},
               {&print_options, AT(print)},
               {&program_options},
               {&project_options}},
    .settings_bytes = sizeof(struct debug_settings),
    .defaults = &(const struct debug_settings){.serve = SERVE_DEFAULTS},
    .takes_one_dash = true,
    .print_more_help = print_commands,
    .run = run_debug,
};
