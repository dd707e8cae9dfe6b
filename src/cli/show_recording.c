#include "cli/show_recording.h"

#include "cli/command.h"
#include "cli/show.h"
#include "record/rank.h"
#include "table/escape.h"
#include "views/overview.h"

#include <signal.h>

static volatile sig_atomic_t program_exit_status;

static void leave(UNUSED int signal_number)
{
    _exit(program_exit_status);
}

void show_recording(char *path, int exit_status)
{
    // The ranks share one terminal, and the others may not have ended.
    struct rank rank = rank_find();
    if (rank.count > 1 && !rank.number)
        fputs("hetscope: each rank saves a capture; name them all to `hetscope report` or `view`\n",
              stderr);
    if (rank.count > 1)
        return;
    program_exit_status = exit_status;
    // Ignoring it first throws away a Ctrl-C that was meant for the recording.
    void (*disposition)(int) = signal(SIGINT, SIG_IGN);
    if (disposition != SIG_IGN)
        signal(SIGINT, leave);
    sigset_t interrupt;
    sigset_t mask;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, &mask);
    struct error error;
    fputc('\n', stderr);
    if (!show_view(&overview_view, (char *[]){path, NULL}, &FILTER_ALL, (struct print_settings){0},
                   stderr, &error))
        command_print_error(&error);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    signal(SIGINT, disposition);
    AUTO(buffer_free) struct buffer name = {0};
    escape_terminal(&name, path);
    fprintf(stderr, "%sSaved%s      %s; explore it with `hetscope view` or `hetscope report`\n",
            printer_style(stderr, STYLE_BOLD), printer_style(stderr, STYLE_RESET),
            buffer_text(&name));
}
