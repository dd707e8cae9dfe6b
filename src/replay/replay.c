#include "replay/replay.h"

#include "replay/answer.h"
#include "replay/link.h"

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
    if (worker_link_send(replayer->socket, settings, sizeof *settings, fd) &&
        worker_link_receive(replayer->socket, &result->storage, NULL))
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
