#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "capture/opencl_tables.h"
#include "debug/session.h"
#include "model/objects.h"
#include "protocol/channel.h"
#include "record/subject.h"
#include "record/trace/debugger_link.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define LINK_FD 3
#define FLUSH_PATIENCE_NS (60 * NS_PER_SECOND)
#define LEAVE_PATIENCE_NS (10 * NS_PER_SECOND)
#define OUTPUT_ROUND_LIMIT 16

typedef ARRAY(const char *) word_list;

bool program_check(const struct debugger *debugger, struct error *error)
{
    const struct debug_target *target = &debugger->target;
    if (target->folder && access(target->folder, X_OK) != 0)
        return fail(error, "cannot run in %s: %m", target->folder);
    const char *name = target->command ? *target->command : "";
    bool is_in_folder = target->folder && *name != '/' && strchr(name, '/');
    AUTO_FREE char *path =
        is_in_folder ? memory_format("%s/%s", target->folder, name) : memory_copy_text(name);
    struct record_settings settings = {target->command ? &path : NULL, target->pid};
    AUTO_FREE char *stem = NULL;
    return subject_check(&settings, &stem, &(int){0}, error);
}

// A terminal, not a pipe: the program's lines come as they are written, and once we are gone its
// writes fail without a signal that would end it.
static bool open_output(int *ours, int *theirs, struct error *error)
{
    struct termios raw = {0};
    cfmakeraw(&raw);
    if (openpty(ours, theirs, NULL, &raw, NULL) != 0)
        return fail(error, "cannot make a terminal for the program's output: %m");
    fcntl(*ours, F_SETFD, FD_CLOEXEC);
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    fcntl(*theirs, F_SETFD, FD_CLOEXEC);
    return true;
}

static word_list list_environment(char *const *additions)
{
    word_list all = {0};
    for (char **variable = environ; *variable; variable++) {
        bool is_replaced = false;
        for (char *const *addition = additions; addition && *addition; addition++)
            is_replaced |= !strncmp(*variable, *addition, strcspn(*addition, "=") + 1);
        if (!is_replaced)
            array_push(&all, *variable);
    }
    for (char *const *addition = additions; addition && *addition; addition++)
        array_push(&all, *addition);
    array_push(&all, NULL);
    return all;
}

static word_list list_arguments(const struct debug_target *target, const char *recorder,
                                const char *capture_path, const char *pid)
{
    const char *const words[] = {recorder,       "record",   "--debugger=3",
                                 "--quiet",      "--no-cpu", "--no-power",
                                 "--arg-values", "--output", capture_path};
    word_list all = {0};
    for (size_t index = 0; index < LENGTH(words); index++)
        array_push(&all, words[index]);
    if (target->keeps_stacks)
        array_push(&all, "--call-stacks");
    if (target->traces_opengl)
        array_push(&all, "--opengl");
    array_push(&all, target->pid ? pid : "--");
    for (char *const *word = target->command; word && *word; word++)
        array_push(&all, *word);
    array_push(&all, NULL);
    return all;
}

// In a session of its own, so that Ctrl-C is ours alone and the program may still read the
// terminal.
static bool spawn_recorder(struct debugger *debugger, const char *capture_path, int link_fd,
                           const int output_fds[2], struct error *error)
{
    const struct debug_target *target = &debugger->target;
    AUTO_FREE char *recorder = NULL;
    if (!file_find_companion("hetscope-recorder", &recorder, error))
        return false;
    AUTO_FREE char *pid = memory_format("--pid=%lld", (long long)target->pid);
    AUTO(array_free) word_list arguments = list_arguments(target, recorder, capture_path, pid);
    AUTO(array_free) word_list environment = list_environment(target->environment);
    AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    AUTO(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (!target->shares_input)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int index = 0; index < 2 && target->captures_output; index++)
        posix_spawn_file_actions_adddup2(&actions, output_fds[index], STDOUT_FILENO + index);
    posix_spawn_file_actions_adddup2(&actions, link_fd, LINK_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, LINK_FD + 1);
    if (target->folder)
        posix_spawn_file_actions_addchdir_np(&actions, target->folder);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    errno = posix_spawn(&debugger->program.recorder_pid, recorder, &actions, &attributes,
                        (char *const *)arguments.items, (char *const *)environment.items);
    return !errno || fail(error, "cannot start %s: %m", recorder);
}

static bool start_recorder(struct debugger *debugger, const char *capture_path, struct error *error)
{
    struct program *program = &debugger->program;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot start the recorder: %m");
    program->link_fd = ends[0];
    fcntl(program->link_fd, F_SETFL, O_NONBLOCK);
    AUTO_CLOSE int their_link = ends[1];
    AUTO_CLOSE int their_stdout = -1;
    AUTO_CLOSE int their_stderr = -1;
    return (!debugger->target.captures_output ||
            (open_output(&program->output_fds[0], &their_stdout, error) &&
             open_output(&program->output_fds[1], &their_stderr, error))) &&
           spawn_recorder(debugger, capture_path, their_link,
                          (const int[]){their_stdout, their_stderr}, error);
}

static void tell_recorder(const struct program *program, enum debugger_news_kind kind)
{
    channel_send_data(program->link_fd, &(int32_t){kind}, sizeof(int32_t), -1);
}

static bool await_start(struct debugger *debugger, const char *capture_path, struct error *error)
{
    struct program *program = &debugger->program;
    while (!program->pid && program->link_fd >= 0)
        session_listen(debugger, -1, -1);
    if (program->has_failed)
        *error = program->failure;
    return !program->has_failed &&
           (program->pid || fail(error, "the recorder ended before the program had started")) &&
           model_open(capture_path, &debugger->model, error);
}

bool program_start(struct debugger *debugger, struct error *error)
{
    struct program *program = &debugger->program;
    if (debugger->model)
        model_close(TAKE(debugger->model));
    AUTO_FREE char *temporary = realpath(getenv("TMPDIR") ?: "/tmp", NULL);
    AUTO_FREE char *folder = memory_format("%s/hetscope-XXXXXX", temporary ?: "/tmp");
    if (!mkdtemp(folder))
        return fail_with_remedy(error, "set TMPDIR to a folder that you can write to",
                                "cannot make %s: %m", folder);
    AUTO_FREE char *capture_path = memory_format("%s/calls.hets", folder);
    program->is_started = true;
    bool is_started =
        start_recorder(debugger, capture_path, error) && await_start(debugger, capture_path, error);
    unlink(capture_path);
    rmdir(folder);
    if (!is_started) {
        program_leave(debugger, false);
        return false;
    }
    events_add(debugger, "start", program->pid, 0, "%s process %d",
               debugger->target.pid ? "attached to" : "started", program->pid);
    program_trace(debugger, program->pid);
    tell_recorder(program, NEWS_GO);
    program->surveyed_ns = clock_now_ns(); // until its exec, it has the recorder's libraries
    return true;
}

void program_take_news(struct debugger *debugger)
{
    struct program *program = &debugger->program;
    while (program->link_fd >= 0) {
        struct debugger_news news;
        AUTO_CLOSE int passed_fd = -1;
        if (!channel_receive_data(program->link_fd, &news, sizeof news, &passed_fd)) {
            if (errno == EAGAIN)
                return;
            close(program->link_fd);
            program->link_fd = -1;
        } else if (news.kind == NEWS_STARTED) {
            program->pid = news.pid;
        } else if (news.kind == NEWS_FAILED) {
            program->has_failed = true;
            program->failure = news.error;
        } else if (news.kind == NEWS_FLUSHED) {
            program->awaits_flush = false;
        } else if (news.kind == NEWS_STOP && passed_fd >= 0) {
            holds_add(debugger, passed_fd, news.pid, news.own_pid);
            passed_fd = -1;
        }
    }
}

void program_take_output(struct debugger *debugger)
{
    static const char *const kinds[] = {"stdout", "stderr"};
    for (size_t index = 0; index < LENGTH(kinds); index++) {
        int *fd = &debugger->program.output_fds[index];
        char text[16384];
        ssize_t size = 0;
        for (int round = 0;
             *fd >= 0 && round < OUTPUT_ROUND_LIMIT && (size = read(*fd, text, sizeof text)) > 0;
             round++) {
            for (char *nul = text; (nul = memchr(nul, '\0', (size_t)(text + size - nul)));)
                *nul = ' ';
            events_add(debugger, kinds[index], 0, 0, "%.*s", (int)size, text);
        }
        if (*fd >= 0 && size <= 0 && (size == 0 || errno != EAGAIN)) {
            close(*fd);
            *fd = -1;
        }
    }
}

void program_trace(struct debugger *debugger, pid_t pid)
{
    FOR_EACH (tracer, &debugger->program.tracers)
        if ((*tracer)->pid == pid)
            return;
    struct tracer *tracer = debugger->target.skips_signals ? NULL : tracer_start(debugger, pid);
    if (tracer)
        array_push(&debugger->program.tracers, tracer);
}

struct tracer *program_trapped(const struct debugger *debugger)
{
    FOR_EACH (tracer, &debugger->program.tracers)
        if ((*tracer)->is_trapped)
            return *tracer;
    return NULL;
}

bool program_model(struct debugger *debugger, struct model **model, struct error *error)
{
    struct program *program = &debugger->program;
    if (!(*model = debugger->model))
        return fail_with_remedy(error, "start it with `run`", "the program has not been started");
    // Steps inside a kernel leave the program where it is.
    uint64_t stop = debugger->status.state == DEBUG_IN_KERNEL ? ~debugger->status.entry_count
                    : session_is_stopped(debugger)            ? debugger->status.stop_count
                                                              : 0;
    if (session_is_capture(debugger) || (stop && stop == program->flushed_stop))
        return true;
    if (program->link_fd >= 0 && !program->awaits_flush)
        tell_recorder(program, NEWS_FLUSH);
    program->awaits_flush = true;
    int64_t deadline_ns = clock_now_ns() + FLUSH_PATIENCE_NS;
    while (program->link_fd >= 0 && program->awaits_flush) {
        if (clock_now_ns() > deadline_ns)
            return fail(error, "the recorder, process %d, does not answer", program->recorder_pid);
        session_listen(debugger, -1, 1000);
    }
    program->flushed_stop = stop;
    return model_follow(*model, error);
}

static void survey_libraries(struct debugger *debugger, pid_t pid)
{
    struct intern_set *known = &debugger->program.told;
    AUTO_FREE char *path = memory_format("/proc/%d/maps", pid);
    AUTO_FCLOSE FILE *maps = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
        const char *file = strchr(line, '/');
        if (!file || !strstr(line, " r-x"))
            continue;
        AUTO_FREE char *key = memory_format("%d%s", pid, file);
        size_t count = known->entries.count;
        if (intern_text(known, key) == count)
            events_add(debugger, "library", pid, 0, "%.*s", (int)strcspn(file, "\n"), file);
    }
}

static void survey_builds(struct debugger *debugger)
{
    struct program *program = &debugger->program;
    uint64_t count = capture_row_count(debugger->model->capture, &builds_table);
    if (count == program->build_count)
        return;
    program->build_count = count;
    FOR_EACH (build, &model_objects(debugger->model)->builds) {
        const struct object *built = build->program;
        AUTO_FREE char *key =
            memory_format("%s %lld %lld", built->label, (long long)build->start_ns,
                          (long long)object_id(build->device));
        size_t known_count = program->told.entries.count;
        if (intern_text(&program->told, key) == known_count)
            events_add(debugger, "build", GREATER(built->process->pid, 0), 0, "%s of %s %s%s%s",
                       build->step, built->label, build->status ? "failed" : "succeeded",
                       *build->log ? ":\n" : "", build->log);
    }
}

void program_survey(struct debugger *debugger)
{
    struct program *program = &debugger->program;
    struct model *model;
    struct error ignored;
    if (!program->is_started)
        return;
    program->surveyed_ns = clock_now_ns();
    survey_libraries(debugger, program->pid);
    FOR_EACH (tracer, &program->tracers)
        if ((*tracer)->pid != program->pid)
            survey_libraries(debugger, (*tracer)->pid);
    if (program_model(debugger, &model, &ignored))
        survey_builds(debugger);
}

static void *reap(void *pid)
{
    waitpid((pid_t)(intptr_t)pid, NULL, 0);
    return NULL;
}

void program_leave(struct debugger *debugger, bool kills)
{
    struct program *program = &debugger->program;
    if (!program->is_started)
        return;
    kills = kills && program->link_fd >= 0 && program->pid;
    AUTO(array_free) struct pid_list family = {0};
    if (kills) {
        family = process_descendants(program->pid);
        kill(program->pid, SIGKILL);
    }
    FOR_EACH (pid, &family)
        if (debugger->target.command)
            kill(*pid, SIGKILL);
    FOR_EACH (tracer, &program->tracers)
        tracer_stop(*tracer);
    program->tracers.count = 0;
    debugger->holds.is_leaving = true;
    holds_release_all(debugger);
    if (!kills && program->link_fd >= 0)
        shutdown(program->link_fd, SHUT_WR);
    // The recorder of a launched program stays for its exit, and so keeps its end of the link.
    int64_t deadline_ns = clock_now_ns() + LEAVE_PATIENCE_NS;
    struct error ignored;
    while (program->link_fd >= 0 && program->recorder_pid && clock_now_ns() < deadline_ns &&
           !(debugger->model && model_follow(debugger->model, &ignored) &&
             debugger->model->capture->is_whole))
        session_listen(debugger, -1, 5);
    holds_release_all(debugger);
    debugger->holds.is_leaving = false;
    program_take_output(debugger);
    pthread_t reaper;
    if (program->recorder_pid &&
        pthread_create(&reaper, NULL, reap, (void *)(intptr_t)program->recorder_pid) == 0)
        pthread_detach(reaper);
    cleanup_descriptor(&program->link_fd);
    cleanup_descriptor(&program->output_fds[0]);
    cleanup_descriptor(&program->output_fds[1]);
    array_free(&program->tracers);
    intern_free(&program->told);
    *program = NO_PROGRAM;
}
