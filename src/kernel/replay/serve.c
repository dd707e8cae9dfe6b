#include "kernel/replay/serve.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "kernel/replay/check/check.h"
#include "kernel/replay/check/unfilled.h"
#include "kernel/replay/count/count.h"
#include "kernel/replay/history.h"
#include "kernel/replay/sandbox.h"
#include "replay/answer.h"
#include "replay/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>

struct request {
    struct replay_settings settings;
    struct snapshot snapshot;
    struct snapshot original; // a second mapping, which the kernel does not change
    const struct build *build;
    int64_t compile_ns;
    int64_t start_ns;
    struct check_plan *plan; // shared with the children
    struct legacy legacy;
};

static bool find_build(struct request *request, struct error *error)
{
    const struct tool *tool = request->settings.purpose == REPLAY_CHECK ? &check_tool : &count_tool;
    return build_find(tool, &request->snapshot, &request->build, &request->compile_ns, error);
}

static void leave_legacy(const struct request *request, const struct run *run,
                         const struct replay_result *result)
{
    if (result->totals.replayed_groups < result->totals.groups)
        return;
    history_leave_variables(request->build, &request->legacy);
    // After a fault, the device may have written anywhere.
    if (request->settings.purpose == REPLAY_CHECK && !result->findings.count)
        unfilled_list(run, request->legacy.holes);
    *request->legacy.is_whole = true;
}

static void replay(struct request *request, struct buffer *answer)
{
    history_set_variables(request->build, &request->snapshot);
    struct error error;
    struct run run = {.original = &request->original};
    struct replay_result result = {.totals.compile_ns = request->compile_ns};
    bool is_done =
        run_prepare(&run, request->build, &request->snapshot, &request->settings, &error) &&
        (request->settings.purpose == REPLAY_CHECK ? check_run(&run, request->plan, &result, &error)
                                                   : count_run(&run, &result, &error));
    if (request->plan->needs_another_run)
        return;
    if (is_done)
        leave_legacy(request, &run, &result);
    result.totals.run_ns = clock_now_ns() - request->start_ns;
    if (is_done)
        answer_encode(&result, answer);
    else
        answer_encode_failure(&error, answer);
    if (is_done && request->settings.returns_contents)
        FOR_EACH (memory, &request->snapshot.memories)
            buffer_append(answer, memory->before, memory->size_bytes);
}

// A replay may take every core for minutes, and hetscope may be killed meanwhile. The child holds
// the other end of the pipe, and dies with us.
static void leave_if_deserted(int pipe_fd)
{
    struct pollfd watched[] = {{pipe_fd}, {STDIN_FILENO}};
    if (TEMP_FAILURE_RETRY(poll(watched, LENGTH(watched), -1)) > 0 && watched[1].revents)
        _exit(0);
}

static bool replay_confined(struct request *request, struct buffer *answer, struct error *error)
{
    AUTO_CLOSE int fd = memfd_create("answer", MFD_CLOEXEC);
    int ends[2] = {-1, -1};
    pid_t child = fd < 0 || pipe2(ends, O_CLOEXEC) != 0 ? -1 : sandbox_fork();
    if (child == 0) {
        close(STDIN_FILENO);
        request->plan->needs_another_run = false;
        replay(request, answer);
        _exit(!file_write_all(fd, answer->data, answer->size));
    }
    close(ends[1]);
    AUTO_CLOSE int pipe_fd = ends[0];
    if (child > 0)
        leave_if_deserted(pipe_fd);
    return sandbox_wait(child, error) && file_read_back(fd, (size_t)1 << 30, answer, error);
}

static bool replay_to_the_end(struct request *request, struct buffer *answer, struct error *error)
{
    request->start_ns = clock_now_ns();
    if (!history_recall(request->build, &request->snapshot, &request->legacy, error))
        return false;
    request->plan = mmap(NULL, sizeof *request->plan, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (request->plan == MAP_FAILED)
        return fail(error, "cannot start the replay: %m");
    bool is_answered = replay_confined(request, answer, error);
    for (int run = 1; run < CHECK_RUN_LIMIT && request->plan->needs_another_run; run++)
        is_answered = replay_confined(request, answer, error);
    munmap(request->plan, sizeof *request->plan);
    history_keep(request->build, &request->snapshot, &request->legacy);
    return is_answered;
}

static bool answer_request(const struct buffer *message, int fd, struct buffer *answer,
                           struct error *error)
{
    struct request request = {0};
    if (message->size != sizeof request.settings)
        return fail_with_remedy(error, "reinstall hetscope",
                                "the kernel worker is of another version");
    memcpy(&request.settings, message->data, message->size);
    bool is_answered = snapshot_map(fd, &request.snapshot, error) &&
                       snapshot_map(fd, &request.original, error) && find_build(&request, error) &&
                       replay_to_the_end(&request, answer, error);
    snapshot_free(&request.snapshot);
    snapshot_free(&request.original);
    return is_answered;
}

bool replay_serve(struct error *error)
{
    AUTO(buffer_free) struct buffer message = {0};
    for (;;) {
        AUTO_CLOSE int fd = -1;
        AUTO(buffer_free) struct buffer answer = {0};
        if (!worker_link_receive(STDIN_FILENO, &message, &fd))
            return true;
        if (!answer_request(&message, fd, &answer, error)) {
            buffer_truncate(&answer, 0);
            answer_encode_failure(error, &answer);
        }
        if (!worker_link_send(STDIN_FILENO, answer.data, answer.size, -1))
            return true;
    }
}
