// Keeps the driver in a child process, since a kernel that is being edited may crash it or hang.
#include "tuning/trial.h"

#include "base/clock.h"
#include "base/processor.h"
#include "base/progress.h"
#include "protocol/channel.h"
#include "table/units.h"
#include "tuning/headers.h"
#include "tuning/runner.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define ROUND_MS 20

static void explain_end(const struct experiment *experiment, bool is_late, int status,
                        struct outcome *outcome)
{
    outcome->kind = OUTCOME_FAILED;
    if (is_late)
        error_set(&outcome->error, false, "look for an endless loop, or raise --time-limit",
                  "it did not finish in %s",
                  units_duration(experiment->settings->time_limit_ns).text);
    else
        error_set(&outcome->error, false, OUT_OF_BOUNDS_REMEDY, "it crashed the driver (%s)",
                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "which exited");
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static bool is_stop_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

// False where the time ran out, or we are to stop.
static bool await_report(int fd, int64_t patience_ns)
{
    struct wait_timer timer = {clock_now_ns()};
    while (poll(&(struct pollfd){fd, POLLIN}, 1, ROUND_MS) <= 0)
        if (wait_timer_advance(&timer) > patience_ns || is_stop_pending())
            return false;
    return true;
}

// Moves `next` past the trials that this child settles.
static bool run_one_child(const struct experiment *experiment, int outcomes_fd, size_t *next,
                          struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot make a pipe: %m");
    AUTO_CLOSE int read_fd = ends[0];
    pid_t pid;
    bool is_started = runner_start(experiment, *next, outcomes_fd, ends[1], &pid, error);
    close(ends[1]);
    if (!is_started)
        return false;
    size_t first = *next;
    bool is_late = false;
    for (char byte; *next < experiment->trials.count; ++*next) {
        progress_show(experiment->snapshot->kernel, *next, experiment->trials.count);
        is_late = !await_report(read_fd, experiment->settings->time_limit_ns);
        if (is_late || read(read_fd, &byte, 1) != 1)
            break;
    }
    int status = 0;
    kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    if (is_stop_pending() || (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT))
        return fail(error, "the replay was interrupted");
    bool has_left = !is_late && *next > first && WIFEXITED(status) && !WEXITSTATUS(status);
    if (*next < experiment->trials.count && !has_left)
        explain_end(experiment, is_late, status, &experiment->outcomes[(*next)++]);
    return true;
}

bool experiment_run(struct experiment *experiment, struct error *error)
{
    size_t size_bytes = experiment->trials.count * sizeof(struct outcome);
    AUTO_CLOSE int outcomes_fd =
        shared_memory_create("hetscope-outcomes", GREATER(size_bytes, (size_t)PAGE_BYTES));
    void *shared = outcomes_fd < 0 ? NULL : shared_memory_map(outcomes_fd, NULL, &size_bytes);
    if (!shared)
        return fail(error, "cannot make room for the results: %m");
    experiment->outcomes = shared;
    // Held back until the folder is gone.
    sigset_t held = stop_signals();
    sigset_t previous;
    pthread_sigmask(SIG_BLOCK, &held, &previous);
    AUTO_FREE char *folder = NULL;
    bool succeeds = headers_make_folder(experiment->settings->source_folder, &folder, error);
    experiment->folder = folder;
    for (size_t next = 0; succeeds && next < experiment->trials.count;)
        succeeds = run_one_child(experiment, outcomes_fd, &next, error);
    experiment->folder = NULL;
    if (folder)
        headers_remove_folder(folder);
    progress_clear();
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    // A kernel on a CPU can write anywhere in its process.
    for (struct outcome *outcome = shared;
         outcome < experiment->outcomes + experiment->trials.count; outcome++) {
        outcome->device[sizeof outcome->device - 1] = '\0';
        outcome->comparison.text[sizeof outcome->comparison.text - 1] = '\0';
        outcome->error.message[sizeof outcome->error.message - 1] = '\0';
        outcome->error.remedy[sizeof outcome->error.remedy - 1] = '\0';
    }
    return succeeds;
}

void experiment_free(struct experiment *experiment)
{
    if (experiment->outcomes)
        munmap(experiment->outcomes, experiment->trials.count * sizeof(struct outcome));
    array_free(&experiment->trials);
}
