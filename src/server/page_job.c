#include "server/page_job.h"

#include "base/child.h"
#include "base/cleanup.h"
#include "record/launch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SHOWN_OUTPUT_BYTES 32768

bool page_job_start(struct page_job *job, const char *const *command, struct error *error)
{
    page_job_look(job, NULL);
    if (job->pid)
        return fail_with_remedy(error, "stop it first", "a recording is under way");
    // A file, not a pipe: the program never waits for the page, and outlives the server.
    AUTO_FCLOSE FILE *file = tmpfile();
    AUTO_CLOSE int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (fd < 0)
        return fail(error, "cannot make a file for the program's output: %m");
    fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    fcntl(fd, F_SETFL, O_APPEND);
    pid_t pid;
    if (!child_start_with_errors(command, fd, fd, &pid, error))
        return false;
    page_job_free(job);
    job->pid = pid;
    job->stop_count = 0;
    job->output_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return true;
}

void page_job_stop(struct page_job *job)
{
    if (job->pid && kill(job->pid, SIGTERM) == 0)
        job->stop_count++;
}

static void notice_end(struct page_job *job)
{
    siginfo_t child = {0};
    if (!job->pid || waitid(P_PID, (id_t)job->pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        !child.si_pid)
        return;
    // At a second stop the recorder closes the capture and leaves the program, in its own group.
    // Until the recorder is reaped, no other group can have that number.
    if (job->stop_count > 1)
        kill(-job->pid, SIGKILL);
    int status = 0;
    waitpid(job->pid, &status, 0);
    job->exit_status = launch_exit_status(status);
    job->pid = 0;
}

void page_job_look(struct page_job *job, struct buffer *output)
{
    notice_end(job);
    struct stat status;
    if (!output || job->output_fd <= 0 || fstat(job->output_fd, &status) != 0)
        return;
    off_t start = GREATER(status.st_size - SHOWN_OUTPUT_BYTES, 0);
    fallocate(job->output_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
    char text[SHOWN_OUTPUT_BYTES];
    ssize_t size = pread(job->output_fd, text, sizeof text, start);
    buffer_append_text(output, start ? "(earlier output is not kept)\n" : "");
    for (ssize_t index = 0; index < size; index++)
        buffer_append_byte(output, (char)(text[index] ?: ' '));
}

void page_job_free(struct page_job *job)
{
    page_job_stop(job);
    if (job->output_fd > 0)
        close(job->output_fd);
}
