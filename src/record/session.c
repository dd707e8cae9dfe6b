#include "record/session.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "capture/output.h"
#include "capture/run_tables.h"
#include "record/facts.h"
#include "record/held_objects.h"
#include "record/launch.h"
#include "record/rank.h"
#include "record/snapshots/desk.h"
#include "record/source.h"
#include "record/subject.h"
#include "record/window.h"
#include "symbols/naming.h"
#include "table/escape.h"

#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define FLUSH_INTERVAL_NS (200 * NS_PER_MS)
#define SNAPSHOT_PATIENCE_NS (10 * NS_PER_SECOND)
#define NEVER INT64_MAX

// How another thread of ours asks the main one to pause (value 1), resume (0) or end.
#define PAUSE_REQUEST_SIGNAL SIGRTMIN
#define END_REQUEST 2

static const struct source *const sources[] = {
    &opencl_source, &cpu_source, &power_source, &counter_source, &snapshot_source,
};

struct session {
    struct recording recording; // first, so that a source's pointer leads back here
    pthread_t main_thread;
    void *states[LENGTH(sources)];
    struct output output;
    struct naming naming;
    struct window window;
    sigset_t handled_signals;
    sigset_t original_mask;

    // On CAPTURE_CLOCK.
    int64_t resume_at_ns;
    int64_t end_at_ns;
    int64_t flush_at_ns;

    bool is_finished; // the capture is closed; the program may still run
    int wait_status;
    bool is_written;
    struct error write_error;
};

void recording_warn(struct recording *recording, const char *subject, const char *reason,
                    const char *remedy)
{
    AUTO(buffer_free) struct buffer line = {0};
    escape_terminal(&line, reason);
    buffer_append_text(&line, "\n  remedy: ");
    escape_terminal(&line, remedy);
    fprintf(stderr, "hetscope: %s\n", line.data);
    capture_add_gap(recording->writer, subject, reason, remedy, NULL_INTEGER);
}

void recording_request_pause(struct recording *recording, bool is_paused)
{
    pthread_sigqueue(((struct session *)recording)->main_thread, PAUSE_REQUEST_SIGNAL,
                     (union sigval){.sival_int = is_paused});
}

void recording_request_end(struct recording *recording)
{
    pthread_sigqueue(((struct session *)recording)->main_thread, PAUSE_REQUEST_SIGNAL,
                     (union sigval){.sival_int = END_REQUEST});
}

// Signals are blocked and waited for, never given handlers: the program inherits nothing of ours.
static void block_signals(struct session *session)
{
    const int handled[] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM,
                           SIGHUP,  SIGUSR1, SIGUSR2, PAUSE_REQUEST_SIGNAL};
    sigemptyset(&session->handled_signals);
    for (size_t index = 0; index < LENGTH(handled); index++) {
        struct sigaction action;
        sigaction(handled[index], NULL, &action);
        // nohup means it; but a shell ignores SIGINT for all that it starts in the background.
        if (action.sa_handler != SIG_IGN || handled[index] != SIGHUP)
            sigaddset(&session->handled_signals, handled[index]);
    }
    sigset_t blocked = session->handled_signals;
    // Blocked, these turn into write errors.
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &session->original_mask);
}

static void set_paused(struct session *session, bool is_paused, bool is_program_request)
{
    struct recording *recording = &session->recording;
    if (session->is_finished || recording->is_paused == is_paused)
        return;
    int64_t now_ns = clock_now_ns();
    recording->is_paused = is_paused;
    recording->is_program_request = is_program_request;
    session->resume_at_ns = NEVER;
    if (session->end_at_ns == NEVER && !is_paused && recording->settings->duration_ns >= 0)
        session->end_at_ns = now_ns + recording->settings->duration_ns;
    window_note_pause(&session->window, now_ns - recording->origin_ns, is_paused);
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (session->states[index])
            sources[index]->set_paused(session->states[index], is_paused);
}

static bool awaits_snapshot(const struct recording *recording)
{
    sigset_t pending;
    sigpending(&pending);
    return recording->snapshot_desk && snapshot_desk_is_busy(recording->snapshot_desk) &&
           process_is_running(recording->pid) && recording->stop_signal_count < 2 &&
           !sigismember(&pending, SIGINT) && !sigismember(&pending, SIGTERM);
}

// A dispatch that was chosen in time may stand behind much other work. Nothing new is recorded.
static void await_snapshots(struct session *session)
{
    if (!awaits_snapshot(&session->recording))
        return;
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (session->states[index])
            sources[index]->set_paused(session->states[index], true);
    if (!session->recording.settings->is_quiet)
        fputs("hetscope: waiting up to 10 s for snapshots that are under way\n", stderr);
    int64_t deadline_ns = clock_now_ns() + SNAPSHOT_PATIENCE_NS;
    while (awaits_snapshot(&session->recording) && clock_now_ns() < deadline_ns)
        usleep(5000);
}

static void finish(struct session *session)
{
    if (session->is_finished)
        return;
    session->is_finished = true;
    facts_record_anchor(&session->recording);
    int64_t end_ns = clock_now_ns() - session->recording.origin_ns;
    if (session->recording.has_exited && session->recording.settings->command)
        facts_record_exit(&session->recording, session->wait_status);
    await_snapshots(session);
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (session->states[index])
            sources[index]->finish(TAKE(session->states[index]));
    naming_stop(&session->naming);
    stack_store_flush(session->recording.stacks, true);
    window_finish(&session->window, end_ns);
    session->is_written = capture_writer_finish(session->recording.writer, &session->write_error);
}

static void flush(struct session *session)
{
    if (!session->window.length_ns || session->window.asked_ns)
        facts_record_anchor(&session->recording);
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (session->states[index])
            sources[index]->flush(session->states[index]);
    capture_writer_flush(session->recording.writer);
    if (window_advance(&session->window))
        fprintf(stderr, "hetscope: saved the last seconds; recording goes on\n");
    session->flush_at_ns = clock_now_ns() + FLUSH_INTERVAL_NS;
    if (!capture_writer_check(session->recording.writer, &session->write_error)) {
        finish(session);
        fputs("hetscope: the capture cannot be written, so recording has ended; "
              "the program runs on\n",
              stderr);
    }
}

// Does what is due, and gives the time until more is.
static int64_t run_timers(struct session *session)
{
    if (clock_now_ns() >= session->resume_at_ns)
        set_paused(session, false, false);
    if (!session->is_finished && clock_now_ns() >= session->end_at_ns) {
        finish(session);
        if (!session->recording.settings->is_quiet && session->recording.settings->command)
            fprintf(stderr, "hetscope: recording has ended; waiting for the program to finish\n");
    }
    if (!session->is_finished && clock_now_ns() >= session->flush_at_ns)
        flush(session);
    if (session->is_finished)
        return NS_PER_SECOND;
    int64_t next_ns = LESSER(session->resume_at_ns, session->end_at_ns);
    next_ns = LESSER(next_ns, session->flush_at_ns);
    return GREATER(next_ns - clock_now_ns(), 0);
}

// The program gets a stop signal as it would alone, and we end when it does. If it stays, a second
// one closes the capture and leaves it running. Returns whether to go on waiting.
static bool pass_on_stop_signal(struct session *session, const siginfo_t *signal)
{
    launch_pass_on(session->recording.pid, signal);
    if (++session->recording.stop_signal_count < 2)
        return true;
    // `timeout` signals us and then our group, so two may come before the program can react.
    for (int attempt = 0; attempt < 100 && !session->recording.has_exited; attempt++) {
        usleep(10000);
        session->recording.has_exited = launch_reap(session->recording.pid, &session->wait_status);
    }
    if (!session->recording.has_exited)
        session->wait_status = W_EXITCODE(0, signal->si_signo);
    return false;
}

static void toggle_pause(struct session *session)
{
    set_paused(session, !session->recording.is_paused, false);
    if (!session->is_finished)
        fprintf(stderr, "hetscope: recording %s\n",
                session->recording.is_paused ? "paused" : "resumed");
}

// A program that we launched is waited for to its end; any other, only while it is recorded.
static void wait_for_program(struct session *session)
{
    struct recording *recording = &session->recording;
    bool is_child = recording->settings->command;
    for (bool goes_on = true; goes_on && !recording->has_exited;) {
        struct timespec timeout = clock_timespec(run_timers(session));
        if (session->is_finished && !is_child)
            return;
        siginfo_t signal;
        int number = sigtimedwait(&session->handled_signals, &signal, &timeout);
        if (number == SIGUSR1)
            toggle_pause(session);
        else if (number == SIGUSR2)
            window_ask_to_save(&session->window);
        else if (number == PAUSE_REQUEST_SIGNAL && signal.si_value.sival_int == END_REQUEST)
            session->end_at_ns = 0;
        else if (number == PAUSE_REQUEST_SIGNAL)
            set_paused(session, signal.si_value.sival_int, true);
        else if (number > 0 && number != SIGCHLD)
            goes_on = is_child && pass_on_stop_signal(session, &signal);
        else if (is_child)
            recording->has_exited = launch_reap(recording->pid, &session->wait_status);
        else if (recording->pid)
            recording->has_exited = !process_is_running(recording->pid);
    }
}

static bool prepare_sources(struct session *session, struct error *error)
{
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (!sources[index]->prepare(&session->recording, &session->states[index], error))
            return false;
    return true;
}

static bool start_sources(struct session *session, struct error *error)
{
    capture_add_fact(session->recording.writer, "pid", "%d", session->recording.pid);
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (session->states[index] && !sources[index]->start(session->states[index], error))
            return false;
    return true;
}

static bool launch_program(struct session *session, struct error *error)
{
    struct recording *recording = &session->recording;
    struct launch launch;
    if (!launch_fork(&launch, recording->settings->command, recording->environment.items,
                     recording->environment.count, &session->original_mask, error))
        return false;
    // Were it ignored, as our parent may have left it, the exit status would be thrown away.
    signal(SIGCHLD, SIG_DFL);
    recording->pid = launch.pid;
    if (start_sources(session, error))
        return launch_release(&launch, error);
    launch_cancel(&launch);
    return false;
}

static bool join_running(struct session *session, struct error *error)
{
    const struct record_settings *settings = session->recording.settings;
    session->recording.pid = (pid_t)settings->pid;
    if (!start_sources(session, error))
        return false;
    if (!settings->is_quiet)
        fprintf(stderr, "hetscope: recording; Ctrl-C ends it%s\n",
                settings->pid ? ", and the process runs on" : "");
    return true;
}

static void set_timers(struct session *session)
{
    const struct record_settings *settings = session->recording.settings;
    int64_t now_ns = clock_now_ns();
    bool is_timed = !session->recording.is_paused && settings->duration_ns >= 0;
    session->resume_at_ns = settings->delay_ns ? now_ns + settings->delay_ns : NEVER;
    session->end_at_ns = is_timed ? now_ns + settings->duration_ns : NEVER;
    session->flush_at_ns = now_ns + FLUSH_INTERVAL_NS;
}

static bool begin(struct session *session, struct error *error)
{
    struct recording *recording = &session->recording;
    facts_record_start(recording);
    recording->origin_ns = clock_now_ns();
    facts_record_anchor(recording);
    facts_record_place(recording);
    recording->is_paused = recording->settings->starts_paused || recording->settings->delay_ns;
    window_begin(&session->window, recording);
    capture_writer_flush(recording->writer);
    return capture_writer_check(recording->writer, error) && prepare_sources(session, error) &&
           (recording->settings->command ? launch_program : join_running)(session, error);
}

static bool record(struct session *session, struct session_result *result, struct error *error)
{
    if (!begin(session, error)) {
        finish(session);
        return false;
    }
    session->recording.is_under_way = true;
    bool is_kept = output_keep(&session->output, error);
    const struct record_settings *settings = session->recording.settings;
    if (is_kept && settings->on_start)
        settings->on_start(settings->on_start_context, session->output.path);
    naming_start(&session->naming, session->recording.stacks, FLUSH_INTERVAL_NS / 2);
    set_timers(session);
    wait_for_program(session);
    finish(session);
    result->exit_status = launch_exit_status(session->wait_status);
    result->signal_number = WIFSIGNALED(session->wait_status) ? WTERMSIG(session->wait_status) : 0;
    struct stat status;
    if (is_kept && fstat(session->output.fd, &status) == 0 && S_ISREG(status.st_mode))
        result->capture_path = memory_copy_text(session->output.path);
    if (!session->is_written)
        *error = session->write_error;
    return is_kept && session->is_written;
}

bool session_create_output(const struct record_settings *settings, const char *name,
                           struct output *output, struct error *error)
{
    *output = NO_OUTPUT;
    AUTO_FREE char *path = NULL;
    if (settings->output_path)
        return rank_expand_path(settings->output_path, settings->may_replace, &path, error) &&
               output_create(path, settings->may_replace, output, error);
    AUTO(buffer_free) struct buffer stem = {0};
    if (settings->output_folder) {
        mkdir(settings->output_folder, 0777);
        buffer_format(&stem, "%s/", settings->output_folder);
    }
    buffer_format(&stem, "%.200s", name);
    if (rank_find().count > 1)
        buffer_format(&stem, ".rank%ld", rank_find().number);
    return output_create_numbered(stem.data, "hets", output, error);
}

bool session_run(const struct record_settings *settings, struct session_result *result,
                 struct error *error)
{
    *result = (struct session_result){0};
    AUTO_FREE char *name = NULL;
    if (!subject_check(settings, &name, &result->exit_status, error))
        return false;
    struct session session = {.recording.settings = settings, .main_thread = pthread_self()};
    block_signals(&session);
    bool succeeded = session_create_output(settings, name, &session.output, error);
    if (succeeded) {
        session.recording.writer = capture_writer_new(session.output.fd, session.output.path);
        session.recording.stacks = stack_store_new(session.recording.writer);
        // A debugger holds the program while its stack is named.
        if (!settings->debugger_fd)
            stack_store_allow_downloads(session.recording.stacks);
        succeeded = record(&session, result, error);
        if (session.recording.held_objects)
            held_objects_free(session.recording.held_objects);
        stack_store_free(session.recording.stacks);
        capture_writer_free(session.recording.writer);
    }
    output_close(&session.output);
    FOR_EACH (variable, &session.recording.environment)
        free(*variable);
    array_free(&session.recording.environment);
    return succeeded;
}
