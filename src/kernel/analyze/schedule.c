#include "kernel/analyze/schedule.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "kernel/analyze/front_end.h"
#include "kernel/confine.h"

#include <errno.h>
#include <ftw.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum task_state {
    TASK_WAITING,
    TASK_RUNNING,
    TASK_DONE,
};

// A run of the front end, or a target's step.
struct task {
    struct step step;
    bool is_front_end;
    size_t user_count;  // of a front end
    struct task *front; // NULL where it needs none
    enum task_state state;
    pid_t pid;
    char *failure;
};

struct schedule {
    struct step common;
    ARRAY(struct task *) tasks;
    size_t running_count;
    sigset_t signals;
};

static struct task *add_task(struct schedule *schedule, const struct target *target, char *name)
{
    struct task *task = NEW(struct task);
    task->step = (struct step){schedule->common.job, schedule->common.folder, name, target};
    array_push(&schedule->tasks, task);
    return task;
}

static void give_front_end(struct schedule *schedule, struct task *user, bool may_share)
{
    user->front = NULL;
    FOR_EACH (task, &schedule->tasks)
        if (may_share && (*task)->is_front_end &&
            front_end_can_share((*task)->step.target, user->step.target))
            user->front = *task;
    if (!user->front) {
        char *name = memory_format("front-%zu", schedule->tasks.count);
        user->front = add_task(schedule, user->step.target, name);
        user->front->is_front_end = true;
        user->front->step.bitcode_path = step_path(&user->front->step, "bc");
    }
    user->front->user_count++;
    user->step.bitcode_path = user->front->step.bitcode_path;
}

_Noreturn static void run_in_child(const struct schedule *schedule, const struct task *task)
{
    if (task->is_front_end)
        front_end_execute(&task->step, &schedule->common, task->user_count > 1);
    struct error error;
    bool (*run)(const struct step *, struct error *) =
        task->front                                            ? back_end_run
        : task->step.job->settings.language == LANGUAGE_OPENCL ? intel_run
                                                               : shader_run;
    if (run(&task->step, &error))
        _exit(0);
    struct error ignored;
    step_write(&task->step, PART_FAILURE, error.message, strlen(error.message), &ignored);
    _exit(1);
}

// Front ends go first: the steps wait for them.
static struct task *next_ready(const struct schedule *schedule)
{
    struct task *ready = NULL;
    FOR_EACH (item, &schedule->tasks) {
        struct task *task = *item;
        if (task->state == TASK_WAITING && (!task->front || task->front->state == TASK_DONE) &&
            (!ready || task->is_front_end > ready->is_front_end))
            ready = task;
    }
    return ready;
}

static void start(struct schedule *schedule, struct task *task)
{
    task->state = TASK_DONE;
    if (task->front && task->front->failure) {
        task->failure = memory_copy_text(task->front->failure);
        return;
    }
    task->pid = confine_fork(&task->step.job->settings, step_path(&task->step, PART_LOG));
    if (task->pid == 0)
        run_in_child(schedule, task);
    if (task->pid < 0) {
        task->failure = memory_format("cannot start the compiler: %m");
        return;
    }
    task->state = TASK_RUNNING;
    schedule->running_count++;
}

static void read_part(const struct task *task, const char *part, struct buffer *out)
{
    struct error absent;
    file_read(step_path(&task->step, part), ANSWER_LIMIT_BYTES, out, &absent);
}

static void finish(struct schedule *schedule, struct task *task, int status)
{
    struct error error;
    task->state = TASK_DONE;
    schedule->running_count--;
    if (confine_check(&task->step.job->settings, task->is_front_end ? "clang" : "the compiler",
                      status, step_path(&task->step, PART_LOG), &error))
        return;
    AUTO(buffer_free) struct buffer text = {0};
    read_part(task, PART_FAILURE, &text);
    task->failure = memory_copy_text(text.size ? text.data : error.message);
    read_part(task, PART_LOG, &text);
    if (task->user_count > 1 && front_end_needs_target(buffer_text(&text)))
        for (size_t index = 0; index < schedule->tasks.count; index++)
            if (schedule->tasks.items[index]->front == task)
                give_front_end(schedule, schedule->tasks.items[index], false);
}

static void reap(struct schedule *schedule)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (size_t index = 0; index < schedule->tasks.count; index++)
            if (schedule->tasks.items[index]->state == TASK_RUNNING &&
                schedule->tasks.items[index]->pid == pid)
                finish(schedule, schedule->tasks.items[index], status);
}

static bool run_tasks(struct schedule *schedule, struct error *error)
{
    cpu_set_t cpus;
    size_t slots = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    for (;;) {
        for (struct task *task; schedule->running_count < slots && (task = next_ready(schedule));)
            start(schedule, task);
        if (!schedule->running_count)
            return true;
        if (TEMP_FAILURE_RETRY(sigwaitinfo(&schedule->signals, NULL)) != SIGCHLD)
            break;
        reap(schedule);
    }
    FOR_EACH (task, &schedule->tasks) {
        if ((*task)->state == TASK_RUNNING) {
            kill((*task)->pid, SIGKILL);
            waitpid((*task)->pid, NULL, 0);
        }
    }
    return fail(error, "it was interrupted");
}

static bool write_answer(const struct task *task, struct error *error)
{
    static const char *const parts[] = {PART_LOG, PART_HEADERS, PART_FACTS, PART_IL,
                                        PART_ISA, PART_RANGES,  PART_BINARY};
    AUTO(buffer_free) struct buffer bundle = {0};
    if (task->failure)
        bundle_add_text(&bundle, PART_FAILURE, task->failure);
    for (size_t index = 0; index < (task->failure ? 2 : LENGTH(parts)); index++) {
        AUTO(buffer_free) struct buffer text = {0};
        if (task->front)
            read_part(task->front, parts[index], &text);
        read_part(task, parts[index], &text);
        bundle_add(&bundle, parts[index], text.data, text.size);
    }
    AUTO(buffer_free) struct buffer answer = {0};
    bundle_add(&answer, task->step.name, bundle.data, bundle.size);
    return file_write_all(STDOUT_FILENO, answer.data, answer.size) ||
           fail(error, "cannot write the answer: %m");
}

static bool run_job(struct schedule *schedule, struct error *error)
{
    const struct job *job = schedule->common.job;
    if (!front_end_prepare(&schedule->common, error))
        return false;
    FOR_EACH (target, &job->targets) {
        struct task *task = add_task(schedule, *target, memory_copy_text((*target)->name));
        if (job->settings.language == LANGUAGE_OPENCL && (*target)->vendor != VENDOR_INTEL)
            give_front_end(schedule, task, true);
    }
    if (!run_tasks(schedule, error))
        return false;
    FOR_EACH (task, &schedule->tasks)
        if (!(*task)->is_front_end && !write_answer(*task, error))
            return false;
    return true;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *position)
{
    remove(path);
    return 0;
}

static void schedule_free(struct schedule *schedule)
{
    FOR_EACH (task, &schedule->tasks) {
        free((char *)(*task)->step.name);
        free((*task)->failure);
        free(*task);
    }
    array_free(&schedule->tasks);
}

bool schedule_serve(struct error *error)
{
    AUTO(buffer_free) struct buffer input = {0};
    AUTO(job_free) struct job job = {0};
    if (!file_read("/dev/stdin", 2 * SOURCE_LIMIT_BYTES, &input, error) ||
        !job_decode(&input, &job, error))
        return false;

    // Signals wait until they are asked for, so that the folder is always removed.
    AUTO(schedule_free) struct schedule schedule = {0};
    static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&schedule.signals);
    for (size_t index = 0; index < LENGTH(awaited); index++)
        sigaddset(&schedule.signals, awaited[index]);
    sigprocmask(SIG_BLOCK, &schedule.signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);

    AUTO_FREE char *temporary = realpath(getenv("TMPDIR") ?: "/tmp", NULL);
    AUTO_FREE char *folder = memory_format("%s/hetscope-kernel-XXXXXX", temporary ?: "/tmp");
    if (!mkdtemp(folder))
        return fail(error, "cannot create %s: %m", folder);
    setenv("TMPDIR", folder, 1);
    schedule.common = (struct step){&job, folder, "job"};
    bool succeeded = run_job(&schedule, error);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return succeeded;
}
