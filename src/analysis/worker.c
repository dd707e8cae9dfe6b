#include "analysis/worker.h"

#include "analysis/job.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

// LLVM makes many small allocations. Huge pages and longer free lists save it a tenth of its time.
static word_list make_environment(void)
{
    word_list environment = {0};
    array_push(&environment, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=4000:"
                             "glibc.malloc.top_pad=4194304");
    for (char **entry = environ; *entry; entry++)
        array_push(&environment, *entry);
    array_push(&environment, NULL);
    return environment;
}

bool worker_start(const char *path, const char *verb, const int streams[3], bool is_apart, int *pid,
                  struct error *error)
{
    AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; stream++)
        if (streams[stream] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    AUTO(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, is_apart ? POSIX_SPAWN_SETSID : 0);
    char *const command[] = {(char *)path, (char *)verb, NULL};
    AUTO(array_free) word_list environment = make_environment();
    int status =
        posix_spawn(pid, path, &actions, &attributes, command, (char *const *)environment.items);
    return status == 0 || fail(error, "cannot run %s: %s", path, strerror(status));
}

bool worker_run(const char *path, const char *verb, const struct buffer *request,
                struct buffer *answer, struct error *error)
{
    AUTO_CLOSE int input = memfd_create("request", MFD_CLOEXEC);
    AUTO_CLOSE int output = memfd_create("answer", MFD_CLOEXEC);
    AUTO_CLOSE int complaint = memfd_create("complaint", MFD_CLOEXEC);
    if (input < 0 || output < 0 || complaint < 0 ||
        !file_write_all(input, request->data, request->size))
        return fail(error, "cannot prepare the kernel worker's input: %m");

    pid_t pid;
    int status;
    if (!worker_start(path, verb, (int[]){input, output, complaint}, false, &pid, error))
        return false;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return fail(error, "cannot wait for the kernel worker: %m");
    if (status == 0)
        return file_read_back(output, ANSWER_LIMIT_BYTES, answer, error);

    AUTO(buffer_free) struct buffer cause = {0};
    if (WIFSIGNALED(status))
        buffer_append_text(&cause, strsignal(WTERMSIG(status)));
    else if (!file_read_back(complaint, ANSWER_LIMIT_BYTES, &cause, error))
        return false;
    return fail_with_remedy(error, WEXITSTATUS(status) == 127 ? "install libllvm19" : "",
                            "the kernel worker failed: %s", buffer_text(&cause));
}
