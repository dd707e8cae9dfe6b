#include "model/counters.h"

#include <math.h>

// A dispatch is measured while no more than this share of its time is in doubt.
#define TOLERANCE 0.01
#define LEAST_COVERAGE 0.1
#define MOST_MIXED 0.5
#define START_UP_NS 100000
#define ALIGNMENT_NS 20000
// Commands within one sample. Any more get no counts.
#define RECEIVER_LIMIT 1024

const char *count_doubt_source(enum count_doubt doubt)
{
    return doubt == COUNTS_MEASURED     ? "measured"
           : doubt < COUNTS_NOT_SAMPLED ? "estimated"
                                        : "unavailable";
}

const char *counted_reason(const struct counted_dispatches *dispatches, enum count_doubt doubt)
{
    static const char *const reasons[COUNT_DOUBT_COUNT] = {
        [COUNTS_SHARE_SAMPLES] = "it shares samples with the commands before or after it; a "
                                 "shorter --counter-interval parts them better",
        [COUNTS_SHORTER_THAN_INTERVAL] = "it is shorter than a sample; choose a shorter "
                                         "--counter-interval, or give it more work",
        [COUNTS_PARTLY_SAMPLED] =
            "only a part of it has good samples; repeat it, and keep to metrics that fit one pass",
        [COUNTS_OVERLAP] = "it overlaps other commands; run it alone on one queue",
        [COUNTS_SHARE_GPU] = "another process used the GPU meanwhile; run it alone",
        [COUNTS_NOT_SAMPLED] = "no sample covers it; see the gaps, or repeat it more often",
        [COUNTS_DROWNED] = "other commands fill its samples; run it alone, or put clFinish and a "
                           "short pause around it",
        [COUNTS_NOT_ALIGNED] = "the samples at its time show no work, so they may be another "
                               "moment's; record again, with a pause between some kernels",
        [COUNTS_UNTIMED] = "it has no device times; the gaps view says why",
        [COUNTS_OTHER_DEVICE] =
            "its device's counters were not sampled; only NVIDIA's GPUs can be, "
            "each by one recording at a time",
    };
    return dispatches->refusal ?: reasons[doubt];
}

// One counter's total, and the time of the dispatch that went into it.
struct sum {
    double value;
    double covered_ns;
};

// A command while the samples pass over it. Transfers take their share too, and it is thrown away.
struct receiver {
    const struct device_command *command;
    struct counted_dispatch *dispatch; // NULL for a transfer
    double weight;                     // in the current sample
    struct sum *all;                   // for each counter
    struct sum *pure;                  // the same, of samples that hold no other kernel's work

    double shared_ns;     // how far its share could be off, were its neighbours nothing like it
    double mixed_ns;      // its time, as far as other kernels fill its samples
    double overlapped_ns; // in which another command ran
    bool met_other_process;
};

struct sweep {
    const struct counter_samples *samples;
    const struct counted_device *device;
    struct counted_dispatch **by_command;
    ARRAY(struct receiver) receivers;
    size_t next_work;
};

static struct span span_of(const struct device_command *command)
{
    return (struct span){command->start_ns, GREATER(command->end_ns, command->start_ns + 1)};
}

static enum count_doubt doubt_of(const struct sweep *sweep, const struct receiver *receiver,
                                 double duration_ns, bool is_partial)
{
    return receiver->met_other_process                         ? COUNTS_SHARE_GPU
           : receiver->overlapped_ns > TOLERANCE * duration_ns ? COUNTS_OVERLAP
           : duration_ns < (double)sweep->device->interval_ns  ? COUNTS_SHORTER_THAN_INTERVAL
           : is_partial                                        ? COUNTS_PARTLY_SAMPLED
           : receiver->shared_ns > TOLERANCE * duration_ns     ? COUNTS_SHARE_SAMPLES
                                                               : COUNTS_MEASURED;
}

static void forget_values(struct counted_dispatch *dispatch, const struct counter_samples *samples)
{
    for (size_t index = 0; index < samples->counters.count; index++)
        dispatch->values[index] = NAN;
}

// Returns the least share of the dispatch that a counter's value rests on; NaN where none has one.
static double set_values(const struct sweep *sweep, const struct receiver *receiver,
                         double duration_ns)
{
    double least_coverage = NAN;
    bool is_mixed = receiver->mixed_ns > TOLERANCE * duration_ns;
    for (size_t index = 0; index < sweep->samples->counters.count; index++) {
        struct sum sum = receiver->all[index];
        if (sum.covered_ns < LEAST_COVERAGE * duration_ns)
            continue;
        least_coverage = fmin(least_coverage, sum.covered_ns / duration_ns);
        // Its own pace tells more of its ends than samples that are partly another kernel's.
        if (is_mixed && receiver->pure[index].covered_ns >= LEAST_COVERAGE * duration_ns)
            sum = receiver->pure[index];
        if (!sweep->samples->counters.items[index].is_additive)
            sum.value /= sum.covered_ns;
        else if (sum.covered_ns < (1 - TOLERANCE) * duration_ns)
            sum.value *= duration_ns / sum.covered_ns;
        receiver->dispatch->values[index] = sum.value;
    }
    return least_coverage;
}

static void settle(const struct sweep *sweep, struct receiver *receiver)
{
    struct counted_dispatch *dispatch = receiver->dispatch;
    struct span span = span_of(receiver->command);
    double duration_ns = (double)(span.end_ns - span.start_ns);
    double coverage = dispatch ? set_values(sweep, receiver, duration_ns) : NAN;
    free(receiver->all);
    if (!dispatch || isnan(coverage))
        return;
    dispatch->doubt = doubt_of(sweep, receiver, duration_ns, coverage < 1 - TOLERANCE);
    // A kernel keeps some multiprocessor busy from soon after its start to its end.
    double busy = dispatch->values[KNOWN_BUSY_CYCLES] / dispatch->values[KNOWN_ELAPSED_CYCLES];
    if (busy == 0 || busy < 0.8 * (1 - START_UP_NS / duration_ns))
        dispatch->doubt = COUNTS_NOT_ALIGNED;
    else if (receiver->mixed_ns > MOST_MIXED * duration_ns)
        dispatch->doubt = COUNTS_DROWNED;
    if (dispatch->doubt >= COUNTS_NOT_SAMPLED)
        forget_values(dispatch, sweep->samples);
}

static void admit(struct sweep *sweep, const struct device_command *command)
{
    struct receiver receiver = {command, sweep->by_command[command->id - 1]};
    size_t count = sweep->samples->counters.count;
    if (sweep->receivers.count == RECEIVER_LIMIT)
        return;
    receiver.all = memory_allocate(2 * count, sizeof *receiver.all);
    receiver.pure = receiver.all + count;
    array_push(&sweep->receivers, receiver);
}

// Leaves those that come within the slack of this span.
static void advance(struct sweep *sweep, struct span span, int64_t slack_ns)
{
    for (; sweep->next_work < sweep->device->work.count; sweep->next_work++) {
        const struct device_command *command = sweep->device->work.items[sweep->next_work];
        if (command->start_ns > span.end_ns + slack_ns)
            break;
        if (command->end_ns >= span.start_ns - slack_ns)
            admit(sweep, command);
    }
    size_t kept = 0;
    FOR_EACH (receiver, &sweep->receivers) {
        if (receiver->command->end_ns < span.start_ns - slack_ns)
            settle(sweep, receiver);
        else
            sweep->receivers.items[kept++] = *receiver;
    }
    sweep->receivers.count = kept;
}

static void receive(const struct sweep *sweep, struct receiver *receiver, const struct tick *tick,
                    const double *values, double total_weight)
{
    struct span span = tick_span(tick);
    struct span own = span_of(receiver->command);
    double overlap_ns = (double)span_overlap_ns(own, span);
    double share = receiver->weight / total_weight;
    double foreign = 0;
    FOR_EACH (other, &sweep->receivers)
        if (other->command->operation->name != receiver->command->operation->name)
            foreign += other->weight / total_weight;
    for (size_t index = 0; index < sweep->samples->counters.count; index++) {
        if (isnan(values[index]))
            continue;
        // The clock runs whether or not anything else does.
        double part = index == KNOWN_ELAPSED_CYCLES ? overlap_ns / tick->duration_ns
                      : sweep->samples->counters.items[index].is_additive ? share
                                                                          : overlap_ns;
        receiver->all[index].value += values[index] * part;
        receiver->all[index].covered_ns += overlap_ns;
        if (foreign < TOLERANCE) {
            receiver->pure[index].value += values[index] * part;
            receiver->pure[index].covered_ns += overlap_ns;
        }
    }
    receiver->shared_ns += share * (1 - share) * total_weight;
    receiver->mixed_ns += foreign * overlap_ns;
    // A switch at either end may only have brought this process in, or sent it away.
    bool is_within = span.start_ns > own.start_ns && span.end_ns < own.end_ns;
    bool has_other_work = (double)tick->busy * tick->duration_ns > total_weight + ALIGNMENT_NS;
    receiver->met_other_process |= values[KNOWN_SWITCH_CYCLES] > 0 && (is_within || has_other_work);
}

// A sample goes to the commands in it, by their time there. Work in a sample that holds none goes
// to one that just missed it, since the clocks are aligned only so well.
static void share_out(struct sweep *sweep, const struct tick *tick, const double *values)
{
    struct span span = tick_span(tick);
    double total = 0;
    int64_t busy_until_ns = INT64_MIN;
    struct receiver *latest = NULL;
    FOR_EACH (receiver, &sweep->receivers) {
        struct span own = span_of(receiver->command);
        receiver->weight = (double)span_overlap_ns(own, span) + (tick->busy > 0 ? 1e-3 : 0);
        total += receiver->weight;
        if (latest) {
            double both_ns = (double)span_overlap_ns(
                span, (struct span){own.start_ns, LESSER(own.end_ns, busy_until_ns)});
            receiver->overlapped_ns += both_ns;
            latest->overlapped_ns += both_ns;
        }
        if (own.end_ns > busy_until_ns) {
            busy_until_ns = own.end_ns;
            latest = receiver;
        }
    }
    FOR_EACH (receiver, &sweep->receivers)
        if (receiver->dispatch && receiver->weight > 0)
            receive(sweep, receiver, tick, values, total);
}

static void sweep_device(struct model *model, struct sweep sweep)
{
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &counter_samples_table);
    double values[COUNTER_LIMIT];
    FOR_EACH (tick, &sweep.device->ticks) {
        advance(&sweep, tick_span(tick), sweep.device->interval_ns / 2);
        if (!sweep.receivers.count)
            continue;
        counter_sample_read(sweep.samples, sweep.device, &scan, tick, values);
        share_out(&sweep, tick, values);
    }
    FOR_EACH (receiver, &sweep.receivers)
        settle(&sweep, receiver);
    array_free(&sweep.receivers);
}

static void add_dispatch(struct counted_dispatches *dispatches,
                         const struct device_command *command)
{
    struct counted_dispatch dispatch = {command, counter_device_of(dispatches->samples, command),
                                        COUNTS_OTHER_DEVICE};
    size_t count = dispatches->samples->counters.count;
    if (dispatch.device) {
        dispatch.doubt = command_is_timed_work(command) ? COUNTS_NOT_SAMPLED : COUNTS_UNTIMED;
        dispatch.values = arena_allocate(&dispatches->arena, count * sizeof *dispatch.values);
        forget_values(&dispatch, dispatches->samples);
    }
    array_push(&dispatches->all, dispatch);
}

static const char *find_refusal(struct model *model, struct arena *arena)
{
    FOR_EACH (gap, &model_run(model)->gaps) {
        if (strcmp(gap->subject, "counters") == 0) {
            AUTO_FREE char *text = memory_format("%s; %s", gap->reason, gap->remedy);
            return arena_copy_text(arena, text);
        }
    }
    return NULL;
}

static void build(struct model *model, void *part)
{
    struct counted_dispatches *dispatches = part;
    dispatches->samples = model_counter_samples(model);
    bool is_modelled = run_fact(model_run(model), "counters");
    if (!dispatches->samples->devices.count && !is_modelled)
        dispatches->refusal = find_refusal(model, &dispatches->arena);
    dispatches->were_asked_for = dispatches->samples->devices.count || dispatches->refusal;
    if (!dispatches->were_asked_for)
        return;
    const struct commands *commands = model_commands(model);
    FOR_EACH (command, &commands->all)
        if (command_is_kernel(command))
            add_dispatch(dispatches, command);
    AUTO_FREE struct counted_dispatch **by_command =
        memory_allocate(commands->all.count, sizeof *by_command);
    FOR_EACH (dispatch, &dispatches->all)
        by_command[dispatch->command->id - 1] = dispatch;
    FOR_EACH (device, &dispatches->samples->devices)
        sweep_device(model, (struct sweep){dispatches->samples, device, by_command});
}

static void free_dispatches(void *part)
{
    struct counted_dispatches *dispatches = part;
    array_free(&dispatches->all);
    arena_free(&dispatches->arena);
}

const struct counted_dispatches *model_counted_dispatches(struct model *model)
{
    static const struct model_part part = {sizeof(struct counted_dispatches), build,
                                           free_dispatches};
    return model_get(model, &part);
}
