#include "inspection/dispatches.h"

#include "base/progress.h"
#include "capture/opencl_tables.h"
#include "capture/scan.h"

#include <pthread.h>
#include <signal.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static int compare_times(const void *first, const void *second)
{
    return COMPARE((uintptr_t)((const struct waiting_dispatch *)first)->entry,
                   (uintptr_t)((const struct waiting_dispatch *)second)->entry);
}

static int compare_ranks(const void *first_item, const void *second_item)
{
    const struct waiting_dispatch *first = first_item;
    const struct waiting_dispatch *second = second_item;
    return COMPARE(first->rank, second->rank) ?: compare_times(first, second);
}

static void put_in_order(struct waiting_dispatches *dispatches)
{
    AUTO(intern_free) struct intern_set names = {0};
    AUTO(map_free) struct map counts = {0};
    FOR_EACH (dispatch, &dispatches->all)
        dispatch->rank = (*map_insert(&counts, intern_text(&names, dispatch->kernel)))++;
    array_sort(&dispatches->all, compare_ranks);
}

struct waiting_dispatches dispatches_of_spool(const struct snapshot_spool *spool)
{
    struct waiting_dispatches dispatches = {.spool = spool};
    FOR_EACH (entry, &spool->snapshots)
        array_push(&dispatches.all,
                   (struct waiting_dispatch){entry->key, entry->kernel, entry->dispatch,
                                             entry->reason, entry->remedy, .entry = entry});
    put_in_order(&dispatches);
    return dispatches;
}

static struct dispatch_key key_of(struct scan *commands, const struct device_command *command)
{
    if (!command)
        return (struct dispatch_key){NULL_INTEGER, NULL_INTEGER};
    size_t row = scan_seek_row(commands, command->stored_row);
    return (struct dispatch_key){scan_integer(commands, COMMAND_PROCESS, row),
                                 scan_integer(commands, COMMAND_SERIAL, row)};
}

bool dispatches_of_capture(struct model *model, struct waiting_dispatches *dispatches,
                           struct error *error)
{
    *dispatches = (struct waiting_dispatches){.model = model};
    AUTO(scan_close) struct scan commands = scan_open(model->capture, &commands_table);
    bool is_any_kept = false;
    FOR_EACH (entry, &model_snapshots(model)->all) {
        is_any_kept |= entry->is_kept;
        array_push(&dispatches->all,
                   (struct waiting_dispatch){key_of(&commands, entry->command), entry->kernel,
                                             entry->dispatch, entry->reason, entry->remedy,
                                             .entry = entry});
    }
    put_in_order(dispatches);
    if (is_any_kept)
        return true;
    FOR_EACH (dispatch, &dispatches->all)
        if (dispatch->reason)
            return fail_with_remedy(error, dispatch->remedy, "%s holds no snapshot: %s",
                                    model->capture->path, dispatch->reason);
    return fail_with_remedy(error, "record with --snapshot", "%s holds no snapshot",
                            model->capture->path);
}

bool stop_signal_is_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t index = 0; index < LENGTH(stop_signals); index++) {
        struct sigaction action;
        sigaction(stop_signals[index], NULL, &action);
        bool is_under_nohup = stop_signals[index] == SIGHUP && action.sa_handler == SIG_IGN;
        if (sigismember(&pending, stop_signals[index]) && !is_under_nohup)
            return true;
    }
    return false;
}

// Throws away those that came before, which were meant for the program.
static void block_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t index = 0; index < LENGTH(stop_signals); index++)
        sigaddset(&signals, stop_signals[index]);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
}

struct place {
    size_t done;
    size_t total;
};

static bool show_progress(void *context)
{
    const struct place *place = context;
    progress_say("replaying dispatch %zu of %zu; Ctrl-C keeps what is done", place->done + 1,
                 place->total);
    return !stop_signal_is_pending();
}

static bool load(const struct waiting_dispatches *dispatches,
                 const struct waiting_dispatch *dispatch, struct snapshot *snapshot,
                 struct error *error)
{
    if (dispatch->reason)
        return fail_with_remedy(error, dispatch->remedy ?: "", "%s", dispatch->reason);
    return dispatches->spool
               ? snapshot_spool_load(dispatches->spool, dispatch->entry, snapshot, error)
               : model_load_snapshot(dispatches->model, dispatch->entry, snapshot, error);
}

size_t dispatches_replay(const struct waiting_dispatches *dispatches, struct inspector *inspector,
                         replay_listener *listener, void *context)
{
    block_stop_signals();
    local_files_offer_folder(&inspector->local_files, ".");
    progress_enable();
    struct place place = {0, dispatches->all.count};
    inspector->replayer.goes_on = show_progress;
    inspector->replayer.context = &place;
    // A whole replay hands on what its kernel left, to the one that came after it.
    if (inspector->purpose == REPLAY_CHECK || inspector->counts_every_group)
        array_sort(&dispatches->all, compare_times);
    size_t left_count = 0;
    FOR_EACH (dispatch, &dispatches->all) {
        AUTO(snapshot_free) struct snapshot snapshot = {0};
        AUTO(replay_result_free) struct replay_result result = {0};
        struct error error;
        bool is_loaded = show_progress(&place) ? load(dispatches, dispatch, &snapshot, &error)
                                               : fail_with_remedy(&error, REPLAY_INTERRUPTED_REMEDY,
                                                                  REPLAY_INTERRUPTED);
        if (!is_loaded)
            inspector_store_refusal(inspector, dispatch->key, dispatch->kernel, dispatch->dispatch,
                                    error.message, error.remedy);
        if (is_loaded && inspector_replay(inspector, dispatch->key, &snapshot, &result, &error))
            listener(context, dispatch, &snapshot, &result, NULL);
        else if (stop_signal_is_pending())
            left_count++;
        else
            listener(context, dispatch, NULL, NULL, &error);
        place.done++;
    }
    progress_clear();
    inspector->replayer.goes_on = NULL;
    inspector->replayer.context = NULL;
    return left_count;
}

void dispatches_free(struct waiting_dispatches *dispatches)
{
    array_free(&dispatches->all);
}
