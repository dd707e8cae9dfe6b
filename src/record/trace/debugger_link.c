#include "record/trace/debugger_link.h"

#include "base/cleanup.h"
#include "protocol/channel.h"

#include <errno.h>
#include <sys/socket.h>

void debugger_link_tell(const struct record_settings *settings, const struct debugger_news *news,
                        int passed_fd)
{
    size_t size_bytes =
        news->kind == NEWS_FAILED ? sizeof *news : offsetof(struct debugger_news, error);
    if (settings->debugger_fd)
        channel_send_data((int)settings->debugger_fd, news, size_bytes, passed_fd);
}

// 0 once the debugger has gone.
static int await_news(const struct record_settings *settings)
{
    struct debugger_news news;
    AUTO_CLOSE int passed_fd = -1;
    if (!channel_receive_data((int)settings->debugger_fd, &news, sizeof news, &passed_fd))
        return 0;
    return news.kind;
}

static void *serve_debugger(void *argument)
{
    struct debugger_link *link = argument;
    struct recording *recording = link->recording;
    while (await_news(recording->settings) == NEWS_FLUSH) {
        drains_catch_up(link->drains);
        stack_store_flush(recording->stacks, false);
        capture_writer_flush(recording->writer);
        debugger_link_tell(recording->settings, &(struct debugger_news){NEWS_FLUSHED}, -1);
    }
    recording_request_end(recording);
    return NULL;
}

bool debugger_link_start(struct debugger_link *link, struct recording *recording,
                         struct drains *drains, struct error *error)
{
    const struct record_settings *settings = recording->settings;
    if (!settings->debugger_fd)
        return true;
    *link = (struct debugger_link){recording, drains};
    debugger_link_tell(settings, &(struct debugger_news){NEWS_STARTED, recording->pid}, -1);
    if (await_news(settings) != NEWS_GO)
        return fail(error, "the debugger has gone");
    link->has_thread = !(errno = pthread_create(&link->thread, NULL, serve_debugger, link));
    return link->has_thread || fail(error, "cannot start a thread: %m");
}

void debugger_link_stop(struct debugger_link *link)
{
    if (!link->has_thread)
        return;
    shutdown((int)link->recording->settings->debugger_fd, SHUT_RD);
    pthread_join(link->thread, NULL);
    link->has_thread = false;
}
