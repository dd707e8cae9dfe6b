#include "record/snapshots/desk.h"

#include "record/snapshots/intake.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>

struct delivery {
    int64_t process;
    enum message_kind kind;
    int socket_fd;
    int memory_fd;
};

struct snapshot_desk {
    struct intake intake;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    ARRAY(struct delivery) queue; // the first is being dealt with
    bool must_stop;
};

bool snapshot_options_take_any(const struct snapshot_options *options)
{
    return options->keeps_contents || options->on_held || options->on_end;
}

void snapshot_desk_take(struct snapshot_desk *desk, int64_t process, enum message_kind kind,
                        int socket_fd, int memory_fd)
{
    struct delivery delivery = {process, kind, fcntl(socket_fd, F_DUPFD_CLOEXEC, 0),
                                fcntl(memory_fd, F_DUPFD_CLOEXEC, 0)};
    if (delivery.memory_fd < 0)
        recording_warn(desk->intake.recording, "snapshots", "a snapshot could not be received",
                       "raise hetscope's limit on open files");
    pthread_mutex_lock(&desk->lock);
    array_push(&desk->queue, delivery);
    pthread_cond_broadcast(&desk->changed);
    pthread_mutex_unlock(&desk->lock);
}

bool snapshot_desk_is_busy(struct snapshot_desk *desk)
{
    pthread_mutex_lock(&desk->lock);
    bool is_busy = desk->queue.count || intake_count_unfinished(&desk->intake);
    pthread_mutex_unlock(&desk->lock);
    return is_busy;
}

static void *run_desk(void *argument)
{
    struct snapshot_desk *desk = argument;
    pthread_mutex_lock(&desk->lock);
    while (!desk->must_stop) {
        if (!desk->queue.count) {
            pthread_cond_wait(&desk->changed, &desk->lock);
            continue;
        }
        struct delivery delivery = desk->queue.items[0];
        pthread_mutex_unlock(&desk->lock);
        intake_take(&desk->intake, delivery.process, delivery.kind, delivery.memory_fd);
        cleanup_descriptor(&delivery.memory_fd);
        // A child that a callback forked may have the socket too, so closing is not enough.
        shutdown(delivery.socket_fd, SHUT_RDWR);
        cleanup_descriptor(&delivery.socket_fd);
        pthread_mutex_lock(&desk->lock);
        memmove(desk->queue.items, desk->queue.items + 1, --desk->queue.count * sizeof delivery);
        pthread_cond_broadcast(&desk->changed);
    }
    pthread_mutex_unlock(&desk->lock);
    return NULL;
}

static bool prepare(struct recording *recording, void **state, struct error *error)
{
    const struct record_settings *settings = recording->settings;
    const struct snapshot_options *options = &settings->snapshots;
    bool has_choice = options->kernels.count || options->dispatches || options->sources.count ||
                      options->limit_mib;
    if (!snapshot_options_take_any(options))
        return !has_choice || options->skips_counted_devices ||
               fail_usage(error, "--kernel, --dispatch, --source and --snapshot-limit choose "
                                 "snapshots; add --snapshot or --counters=modelled");
    if (settings->opencl.is_off)
        return fail_usage(error, "snapshots need the OpenCL trace; leave out --no-opencl");
    struct snapshot_desk *desk = *state = recording->snapshot_desk = NEW(struct snapshot_desk);
    pthread_mutex_init(&desk->lock, NULL);
    pthread_cond_init(&desk->changed, NULL);
    return intake_begin(&desk->intake, recording, error);
}

static bool start(void *state, struct error *error)
{
    struct snapshot_desk *desk = state;
    desk->has_thread = !(errno = pthread_create(&desk->thread, NULL, run_desk, desk));
    return desk->has_thread || fail(error, "cannot start a thread for snapshots: %m");
}

static void set_paused(UNUSED void *state, UNUSED bool is_paused)
{
}

static void flush(UNUSED void *state)
{
}

// The listener has stopped by now, so nothing more comes.
static void finish(void *state)
{
    struct snapshot_desk *desk = state;
    struct intake *intake = &desk->intake;
    pthread_mutex_lock(&desk->lock);
    while (desk->has_thread && desk->queue.count)
        pthread_cond_wait(&desk->changed, &desk->lock);
    if (intake->recording->is_under_way) {
        intake_end(intake);
        if (intake->options->on_end)
            intake->options->on_end(intake->options->context, intake->recording, &intake->spool);
    }
    desk->must_stop = true;
    pthread_cond_broadcast(&desk->changed);
    pthread_mutex_unlock(&desk->lock);
    if (desk->has_thread)
        pthread_join(desk->thread, NULL);
    intake->recording->snapshot_desk = NULL;
    intake_free(intake);
    array_free(&desk->queue);
    free(desk);
}

const struct source snapshot_source = {prepare, start, set_paused, flush, finish};
