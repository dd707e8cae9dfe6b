// The session's thread, and the way to it from the faces'.
#include "base/clock.h"
#include "base/memory.h"
#include "debug/control.h"
#include "model/snapshots.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#define TICK_MS 100
#define INTERRUPT_INTERVAL_NS (20 * NS_PER_MS)
#define DEFAULT_PATIENCE_NS (10 * NS_PER_SECOND)

void session_wake(struct debugger *debugger)
{
    eventfd_write(debugger->wake_fd, 1);
}

void session_listen(struct debugger *debugger, int extra_fd, int timeout_ms)
{
    AUTO(array_free) ARRAY(struct pollfd) watched = {0};
    const struct program *program = &debugger->program;
    const int fds[] = {debugger->wake_fd, extra_fd, program->link_fd, program->output_fds[0],
                       program->output_fds[1]};
    for (size_t index = 0; index < LENGTH(fds); index++)
        array_push(&watched, (struct pollfd){fds[index], POLLIN});
    FOR_EACH (hold, &debugger->holds.all)
        if ((*hold)->awaits_report)
            array_push(&watched, (struct pollfd){(*hold)->socket_fd, POLLIN});
    poll(watched.items, watched.count, timeout_ms);
    eventfd_read(debugger->wake_fd, &(eventfd_t){0});
    program_take_news(debugger);
    holds_take_reports(debugger);
    program_take_output(debugger);
}

void session_publish(struct debugger *debugger, const struct debug_status *status)
{
    pthread_mutex_lock(&debugger->lock);
    uint64_t version = debugger->status.version;
    if (status != &debugger->status)
        debugger->status = *status;
    debugger->status.version = version + 1;
    pthread_cond_broadcast(&debugger->changed);
    pthread_mutex_unlock(&debugger->lock);
}

static void *run_session(void *argument)
{
    struct debugger *debugger = argument;
    while (!debugger->must_end) {
        bool has_more = control_advance(debugger);
        struct session_job *job = atomic_exchange(&debugger->job, NULL);
        if (job) {
            job->succeeded = job->run(debugger, job->context, job->error);
            sem_post(&debugger->job_done);
        }
        bool is_running = debugger->status.state == DEBUG_RUNNING;
        session_listen(debugger, -1, has_more || job ? 0 : is_running ? TICK_MS : -1);
    }
    return NULL;
}

static void interrupt_replay(struct debugger *debugger)
{
    pthread_mutex_lock(&debugger->lock);
    if (debugger->interruptible)
        stepper_interrupt(debugger->interruptible);
    pthread_mutex_unlock(&debugger->lock);
}

static bool hand_over(struct debugger *debugger, struct session_job job, bool is_urgent)
{
    while (is_urgent ? pthread_mutex_trylock(&debugger->caller_lock)
                     : pthread_mutex_lock(&debugger->caller_lock)) {
        interrupt_replay(debugger);
        usleep(INTERRUPT_INTERVAL_NS / NS_PER_US);
    }
    debugger->job = &job;
    session_wake(debugger);
    for (;;) {
        if (is_urgent)
            interrupt_replay(debugger);
        struct timespec until = clock_timespec(clock_read_ns(CLOCK_MONOTONIC) +
                                               (is_urgent ? INTERRUPT_INTERVAL_NS : NS_PER_SECOND));
        if (sem_clockwait(&debugger->job_done, CLOCK_MONOTONIC, &until) == 0)
            break;
    }
    pthread_mutex_unlock(&debugger->caller_lock);
    return job.succeeded;
}

bool session_call(struct debugger *debugger,
                  bool (*run)(struct debugger *debugger, void *context, struct error *error),
                  void *context, struct error *error)
{
    return hand_over(debugger, (struct session_job){run, context, error}, false);
}

static struct debug_status read_status(const struct debugger *debugger)
{
    struct debug_status status = debugger->status;
    status.event_count = debugger->events.dropped_count + debugger->events.kept.count;
    status.is_pausing = status.state == DEBUG_RUNNING && debugger->pause_since_ns;
    return status;
}

struct debug_status debugger_await(struct debugger *debugger, const struct debug_status *seen,
                                   int64_t timeout_ms)
{
    struct timespec until = clock_timespec(clock_read_ns(CLOCK_MONOTONIC) + timeout_ms * NS_PER_MS);
    pthread_mutex_lock(&debugger->lock);
    struct debug_status status = read_status(debugger);
    for (int cause = 0; timeout_ms && cause != ETIMEDOUT && status.version == seen->version &&
                        status.event_count == seen->event_count;
         status = read_status(debugger))
        cause =
            pthread_cond_clockwait(&debugger->changed, &debugger->lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&debugger->lock);
    return status;
}

struct debug_status debugger_status(struct debugger *debugger)
{
    return debugger_await(debugger, NULL, 0);
}

static bool act(struct debugger *debugger, void *action, struct error *error)
{
    return control_act(debugger, *(enum debug_action *)action, error);
}

bool debugger_act(struct debugger *debugger, enum debug_action action, struct error *error)
{
    if (action != DEBUG_PAUSE)
        return hand_over(debugger, (struct session_job){act, &action, error},
                         action == DEBUG_KILL || action == DEBUG_DETACH);
    pthread_mutex_lock(&debugger->lock);
    bool is_running = debugger->status.state == DEBUG_RUNNING;
    if (is_running && !debugger->pause_since_ns)
        debugger->pause_since_ns = clock_now_ns();
    pthread_mutex_unlock(&debugger->lock);
    // It also ends a long grid or search.
    interrupt_replay(debugger);
    session_wake(debugger);
    return is_running || fail(error, "the program is not running");
}

static char *const *copy_texts(struct arena *arena, char *const *texts)
{
    size_t count = 0;
    while (texts && texts[count])
        count++;
    char **copy = arena_allocate(arena, (count + 1) * sizeof *copy);
    for (size_t index = 0; index < count; index++)
        copy[index] = arena_copy_text(arena, texts[index]);
    return texts ? copy : NULL;
}

static void copy_target(struct debugger *debugger, const struct debug_target *target)
{
    struct arena *arena = &debugger->target_texts;
    struct debug_target *copy = &debugger->target;
    *copy = *target;
    copy->command = copy_texts(arena, target->command);
    copy->sources = copy_texts(arena, target->sources);
    copy->environment = copy_texts(arena, target->environment);
    copy->capture_path = target->capture_path ? arena_copy_text(arena, target->capture_path) : NULL;
    copy->folder = target->folder ? arena_copy_text(arena, target->folder) : NULL;
    copy->patience_ns = target->patience_ns ?: DEFAULT_PATIENCE_NS;
}

static bool open_capture(struct debugger *debugger, struct error *error)
{
    const struct recorded_snapshot *first;
    return model_open(debugger->target.capture_path, &debugger->model, error) &&
           model_find_snapshot(debugger->model, 0, NULL, 0, &first, error);
}

static bool begin(struct debugger *debugger, UNUSED void *context, struct error *error)
{
    const struct debug_target *target = &debugger->target;
    if (!!target->command + !!target->pid + !!target->capture_path != 1 ||
        (target->command && !*target->command))
        return fail_usage(error, "name one thing to debug: a program, a process or a capture");
    files_offer_surroundings(debugger);
    for (char *const *setting = target->sources; setting && *setting; setting++)
        if (!files_give(debugger, *setting, error))
            return false;
    if (target->capture_path)
        return open_capture(debugger, error);
    return program_check(debugger, error) && (target->command || control_attach(debugger, error));
}

static bool end(struct debugger *debugger, UNUSED void *context, UNUSED struct error *error)
{
    control_leave(debugger, debugger->target.command);
    replayer_close(&debugger->checker);
    return debugger->must_end = true;
}

// The faces' threads take the signals.
static bool start_thread(struct debugger *debugger, struct error *error)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGWINCH};
    sigset_t blocked;
    sigset_t previous;
    sigemptyset(&blocked);
    for (size_t index = 0; index < LENGTH(numbers); index++)
        sigaddset(&blocked, numbers[index]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    int cause = pthread_create(&debugger->thread, NULL, run_session, debugger);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return !cause || fail(error, "cannot start a thread: %s", strerror(cause));
}

static void free_session(struct debugger *debugger)
{
    if (debugger->model)
        model_close(debugger->model);
    breakpoints_free(&debugger->breakpoints);
    holds_free(&debugger->holds);
    files_free(&debugger->files);
    intern_free(&debugger->stalled_kernels);
    replayer_close(&debugger->idle_stepper);
    signatures_free(&debugger->signatures);
    host_unwinder_free(&debugger->unwinder);
    frames_free(&debugger->kernel_frames);
    frames_free(&debugger->host_frames);
    read_memory_free(&debugger->last_read);
    opengl_session_free(&debugger->opengl);
    events_free(&debugger->events);
    arena_free(&debugger->target_texts);
    cleanup_descriptor(&debugger->wake_fd);
    free(debugger);
}

bool debugger_open(const struct debug_target *target, struct debugger **out, struct error *error)
{
    struct debugger *debugger = NEW(struct debugger);
    copy_target(debugger, target);
    debugger->program = NO_PROGRAM;
    debugger->status = (struct debug_status){.version = 1, .reason = "", .exit_status = -1};
    debugger->events.origin_ns = clock_now_ns();
    debugger->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&debugger->lock, NULL);
    pthread_mutex_init(&debugger->caller_lock, NULL);
    pthread_cond_init(&debugger->changed, NULL);
    sem_init(&debugger->job_done, 0, 0);
    if (!holds_begin(&debugger->holds, error) ||
        (debugger->wake_fd < 0 && !fail(error, "cannot start the debugger: %m")) ||
        !start_thread(debugger, error)) {
        free_session(debugger);
        return false;
    }
    if (!session_call(debugger, begin, NULL, error)) {
        debugger_close(debugger);
        return false;
    }
    *out = debugger;
    return true;
}

void debugger_close(struct debugger *debugger)
{
    hand_over(debugger, (struct session_job){end}, true);
    pthread_join(debugger->thread, NULL);
    free_session(debugger);
}
