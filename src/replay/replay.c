#include "replay/replay.h"

#include "replay/answer.h"
#include "replay/link.h"

#include <poll.h>

static bool awaits_answer(struct replayer *replayer)
{
    while (replayer->goes_on && poll(&(struct pollfd){replayer->socket, POLLIN}, 1, 100) <= 0)
        if (!replayer->goes_on(replayer->context))
            return false;
    return true;
}

bool replayer_run(struct replayer *replayer, const struct snapshot *snapshot,
                  const struct replay_settings *settings, struct replay_result *result,
                  struct error *error)
{
    replay_result_free(result);
    AUTO_CLOSE int fd = -1;
    if (!snapshot_share(snapshot, &fd, error))
        return false;
    if (!replayer->pid && !worker_link_start("replay", &replayer->pid, &replayer->socket, error))
        return false;
    bool is_sent = worker_link_send(replayer->socket, settings, sizeof *settings, fd);
    if (is_sent && !awaits_answer(replayer)) {
        replayer_close(replayer);
        return fail_with_remedy(error, REPLAY_INTERRUPTED_REMEDY, REPLAY_INTERRUPTED);
    }
    if (is_sent && worker_link_receive(replayer->socket, &result->storage, NULL))
        return answer_decode(result, error);
    worker_link_stop(&replayer->pid, &replayer->socket, error);
    return false;
}

void replayer_close(struct replayer *replayer)
{
    worker_link_stop(&replayer->pid, &replayer->socket, &(struct error){0});
}

void replay_result_free(struct replay_result *result)
{
    array_free(&result->lines);
    array_free(&result->findings);
    buffer_free(&result->storage);
    *result = (struct replay_result){0};
}
