#include "cli/live_view.h"

#include "base/child.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "cli/command.h"

#include <signal.h>
#include <sys/wait.h>

// A failure is told, and the recording goes on. The program owns stdout.
static void start_page(void *context, const char *capture_path)
{
    struct live_view *view = context;
    const char *command[] = {view->hetscope_path, "view", "--end-with-parent", "--",
                             capture_path,        NULL};
    struct error error;
    if (!child_start(command, STDERR_FILENO, &view->pid, &error))
        command_print_error(&error);
}

bool live_view_prepare(struct live_view *view, struct record_settings *settings,
                       struct error *error)
{
    if (!file_find_companion("hetscope", &view->hetscope_path, error))
        return fail_with_remedy(error,
                                "copy the capture to a machine that has it, and view it there",
                                "--view needs `hetscope` itself, and only the recorder is here");
    settings->on_start = start_page;
    settings->on_start_context = view;
    return true;
}

void live_view_linger(const struct live_view *view, int exit_status)
{
    if (!view->pid || exit_status == 128 + SIGTERM || exit_status == 128 + SIGHUP)
        return;
    sigset_t wakers;
    sigemptyset(&wakers);
    static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t index = 0; index < LENGTH(numbers); index++)
        sigaddset(&wakers, numbers[index]);
    pthread_sigmask(SIG_BLOCK, &wakers, NULL);
    fputs("The page stays open until you press Ctrl-C.\n", stderr);
    for (int number = SIGCHLD; number == SIGCHLD; sigwait(&wakers, &number))
        if (waitpid(view->pid, NULL, WNOHANG) != 0)
            return;
}

// The page ends by itself when this process does.
void live_view_free(struct live_view *view)
{
    free(view->hetscope_path);
}
