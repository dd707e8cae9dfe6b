#include "inspection/counting.h"

#include "base/progress.h"
#include "capture/run_tables.h"
#include "inspection/ceilings.h"
#include "record/source.h"
#include "table/escape.h"

#define NO_WORKER "modelled counters need the kernel worker, and only the recorder is here"
#define NO_WORKER_REMEDY                                                                           \
    "record with --snapshot instead, and run `hetscope count FILE` where hetscope is installed"

static void tell_once(struct counting *counting, const char *key, const char *reason,
                      const char *remedy)
{
    size_t told_count = counting->told.entries.count;
    if (intern_text(&counting->told, key) < told_count)
        return;
    AUTO(buffer_free) struct buffer line = {0};
    escape_terminal_lines(&line, reason);
    buffer_append_text(&line, *remedy ? "\n  remedy: " : "");
    escape_terminal(&line, remedy);
    progress_clear();
    fprintf(stderr, "hetscope: %s\n", line.data);
}

static void add_gap(struct counting *counting, const char *reason, const char *remedy,
                    int64_t count)
{
    capture_add_gap(counting->inspector.writer, "counters", reason, remedy, count);
    tell_once(counting, reason, reason, remedy);
}

static void take_result(void *context, const struct waiting_dispatch *dispatch,
                        UNUSED const struct snapshot *snapshot, const struct replay_result *result,
                        const struct error *failure)
{
    AUTO_FREE char *text = NULL;
    // The recording has a gap already for one that has no snapshot.
    if (failure && !dispatch->reason) {
        text = memory_format("the kernel %s cannot be replayed: %s", dispatch->kernel,
                             failure->message);
        add_gap(context, text, *failure->remedy ? failure->remedy : "leave it out with --kernel",
                1);
    } else if (result && result->totals.agreement == AGREEMENT_NONE) {
        text = memory_format("the replay of %s gave another output than the device: %s",
                             dispatch->kernel, result->comparison);
        tell_once(context, dispatch->kernel, text,
                  "run `hetscope check`, which looks for the cause");
    }
}

void counting_run(struct counting *counting, const struct waiting_dispatches *dispatches)
{
    size_t left_count = dispatches_replay(dispatches, &counting->inspector, take_result, counting);
    if (left_count)
        add_gap(counting, "some dispatches have no modelled counters: " REPLAY_INTERRUPTED,
                REPLAY_INTERRUPTED_REMEDY, (int64_t)left_count);
    replayer_close(&counting->inspector.replayer);
}

// For counting later, maybe on another machine.
static void keep_ceilings(UNUSED void *context, struct recording *recording,
                          UNUSED const struct snapshot_spool *spool)
{
    ceilings_copy_to_capture(recording->writer);
}

static void explain_no_dispatch(struct counting *counting, const struct snapshot_options *choice)
{
    if (choice->dispatches)
        add_gap(counting, "no dispatch was chosen for modelled counters",
                "check --dispatch against `hetscope report kernels`", NULL_INTEGER);
    else
        add_gap(counting, "no snapshot for modelled counters was complete when the recording ended",
                "record for longer: a snapshot waits for the commands that were queued before it",
                NULL_INTEGER);
}

static void count_at_end(void *context, struct recording *recording,
                         const struct snapshot_spool *spool)
{
    struct counting *counting = context;
    inspector_join(&counting->inspector, recording);
    bool has_kernels = false;
    FOR_EACH (kernel, &spool->kernels)
        has_kernels |= kernel->is_chosen && kernel->seen > 0;
    AUTO(dispatches_free) struct waiting_dispatches dispatches = dispatches_of_spool(spool);
    if (has_kernels && !dispatches.all.count && !recording->has_hardware_counters)
        explain_no_dispatch(counting, &recording->settings->snapshots);
    if (dispatches.all.count)
        ceilings_copy_to_capture(recording->writer);
    counting_run(counting, &dispatches);
}

bool counting_prepare(struct counting *counting, struct record_settings *settings,
                      struct error *error)
{
    struct counter_options *options = &settings->counters;
    if (options->choice == COUNTERS_NONE && (options->target || options->counts_every_group))
        options->choice = options->metrics.count ? COUNTERS_ALL : COUNTERS_MODELLED;
    if (options->choice == COUNTERS_BEST && options->target)
        options->choice = COUNTERS_MODELLED;
    if (options->choice == COUNTERS_MODELLED && options->metrics.count)
        return fail_usage(error, "--metric chooses hardware counters; give --counters=all with it");
    if (options->choice == COUNTERS_HARDWARE && (options->target || options->counts_every_group))
        return fail_usage(error, "--target and --all-groups are for modelled counters");
    if (settings->snapshots.keeps_contents)
        settings->snapshots.on_end = keep_ceilings;
    if (options->choice == COUNTERS_NONE || options->choice == COUNTERS_HARDWARE)
        return true;
    if (!modelled_machine_find_target(options->target, &counting->inspector.target, error))
        return false;
    if (settings->opencl.is_off)
        return options->choice == COUNTERS_BEST ||
               fail_usage(error, "modelled counters need OpenCL's calls; leave out --no-opencl");
    if (!inspector_can_replay(error)) {
        options->no_replay_reason = NO_WORKER;
        options->no_replay_remedy = NO_WORKER_REMEDY;
        return options->choice != COUNTERS_MODELLED ||
               fail_with_remedy(error, NO_WORKER_REMEDY, NO_WORKER);
    }
    counting->inspector.counts_every_group = options->counts_every_group;
    counting->inspector.time_limit_ns = options->time_limit_ns;
    counting->inspector.may_store_contents = settings->snapshots.keeps_contents;
    settings->snapshots.on_end = count_at_end;
    settings->snapshots.spools_contents = true;
    settings->snapshots.context = counting;
    settings->snapshots.skips_counted_devices =
        options->choice == COUNTERS_BEST && !settings->snapshots.keeps_contents;
    return true;
}

void counting_free(struct counting *counting)
{
    inspector_close(&counting->inspector);
    intern_free(&counting->told);
}
