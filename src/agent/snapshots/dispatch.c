#include "agent/snapshots/dispatch.h"

#include "agent/manners.h"
#include "agent/queues.h"
#include "agent/snapshots/choice.h"
#include "agent/snapshots/delivery.h"
#include "base/clock.h"

// How long the program's thread waits: where it may be the one to set a user event; for earlier
// commands; and for what the device has begun.
#define BRIEF_NS (5 * NS_PER_MS)
#define EARLIER_WORK_NS (2 * NS_PER_SECOND)
#define OWN_WORK_NS (30 * NS_PER_SECOND)

struct chosen_dispatch {
    struct choice choice;
    struct snapshot_job *job; // NULL where it is unavailable
    struct error refusal;

    uint64_t ours_since_ticks;
};

void snapshots_reset_after_fork(void)
{
    tracking_reset_after_fork();
    choice_reset_after_fork();
    delivery_reset_after_fork();
}

static bool begin(const struct call *call, struct chosen_dispatch *chosen)
{
    const struct kernel_tally *tally = chosen->choice.tally;
    if (!delivery_has_room(tally->limit_bytes, &chosen->refusal))
        return false;
    struct snapshot_job *job = chosen->job = calloc(1, sizeof *job);
    if (!job)
        return fail(&chosen->refusal, "the program ran out of memory");
    job->survey.snapshot.dispatch = chosen->choice.dispatch;
    return survey_dispatch(call, tally->may_lack_source, &job->survey, &chosen->refusal) &&
           job_pack(job, tally->limit_bytes, tally->wants_result, &chosen->refusal) &&
           job_shut_gate(job, call, &chosen->refusal);
}

static void abandon(struct chosen_dispatch *chosen)
{
    if (chosen->job) {
        job_open_gate(chosen->job);
        delivery_finish(TAKE(chosen->job));
    }
}

static struct chosen_dispatch *prepare(const struct call *call, struct choice choice)
{
    MIND_MANNERS;
    struct chosen_dispatch *chosen = calloc(1, sizeof *chosen);
    if (!chosen) {
        control.dropped_details++;
        return NULL;
    }
    chosen->choice = choice;
    if (!begin(call, chosen))
        abandon(chosen);
    thread_write_overhead(call->thread, call->start_ticks);
    return chosen;
}

void snapshots_around_dispatch(struct call *call, void (*enqueue)(struct call *call))
{
    int saved_errno = errno;
    bool is_counted = call->is_recorded && queue_find(call_known(call, KNOWN_QUEUE, 0));
    struct choice choice = is_counted ? choice_make(call) : (struct choice){0};
    struct chosen_dispatch *chosen = choice.is_taken ? prepare(call, choice) : NULL;
    errno = saved_errno;
    if (chosen && chosen->job)
        job_enqueue_behind_gate(chosen->job, call, enqueue);
    else
        enqueue(call);
    if (call->status == CL_SUCCESS) {
        call->enqueue.snapshot = chosen;
        return;
    }
    MIND_MANNERS;
    choice_undo(&choice);
    if (chosen)
        abandon(chosen);
    free(chosen);
}

// The time since the call ended, or since the last such wait, was ours; this is the program's own.
static void note_wait(const struct call *call, struct chosen_dispatch *chosen, uint64_t start_ticks)
{
    const uint64_t ours[] = {chosen->ours_since_ticks, start_ticks};
    const uint64_t wait[] = {start_ticks, chosen->ours_since_ticks = link_ticks()};
    thread_write(call->thread, &(struct record){RECORD_STALL, RECORD_WORDS(ours)});
    thread_write(call->thread,
                 &(struct record){RECORD_STALL, .value = STALL_FOR_PROGRAM, RECORD_WORDS(wait)});
}

static bool await_start(const struct call *call, const struct snapshot_job *job)
{
    bool would_lose_result = job->has_room_for_result && !job_can_read_result_later(job, call);
    // An attach has not seen the user events that were made before it.
    int64_t patience_ns =
        would_lose_result && !recorder_link.is_attached ? OWN_WORK_NS : EARLIER_WORK_NS;
    // Each snapshot that is already left waiting makes it likelier that the queue is held up.
    patience_ns = tracking_has_pending_event()
                      ? BRIEF_NS
                      : patience_ns >> LESSER(delivery_waiting_count(), 12U);
    return would_lose_result ? job_await_turn(job, call->thread, patience_ns)
                             : job_await_start(job, patience_ns);
}

static enum progress await_before(const struct call *call, struct chosen_dispatch *chosen)
{
    const struct snapshot_job *job = chosen->job;
    if (call->thread->callback_depth)
        return job_await(job, job->before_read, 0);
    uint64_t start_ticks = link_ticks();
    bool has_started = await_start(call, job);
    note_wait(call, chosen, start_ticks);
    return job_await(job, job->before_read, has_started ? OWN_WORK_NS : 0);
}

// The program stands still meanwhile, so that nothing that follows the dispatch changes its result.
// Gives false where the dispatch takes too long for that.
static bool await_result(const struct call *call, struct chosen_dispatch *chosen)
{
    struct snapshot_job *job = chosen->job;
    cl_event event = call->new_event ? (cl_event)call->new_event->handle : call->enqueue.own_event;
    bool waits_for_more = !event && tracking_has_pending_event() &&
                          call->enqueue.queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    enum progress progress =
        job_await_dispatch(job, event, waits_for_more ? BRIEF_NS : OWN_WORK_NS);
    note_wait(call, chosen, job->opened_ticks);
    if (progress == PROGRESS_DONE && job_read_result(job, &chosen->refusal))
        job_await(job, job->last_read, OWN_WORK_NS);
    return progress != PROGRESS_PENDING;
}

static void see_through(const struct call *call, struct chosen_dispatch *chosen)
{
    struct snapshot_job *job = chosen->job;
    job->must_report = true;
    enum progress progress = await_before(call, chosen);
    if (progress != PROGRESS_PENDING)
        delivery_send_before(job);
    if (job->has_room_for_result && job->survey.origins.count && progress != PROGRESS_FAILED) {
        bool may_stand_still = progress == PROGRESS_DONE && !job->survey.is_fine_grained &&
                               !call->thread->callback_depth;
        if (!(may_stand_still && await_result(call, chosen)) &&
            job_can_read_result_later(job, call))
            job_read_result_later(job, call);
    }
    delivery_finish(job);
}

static void fill_label(struct parcel_label *label, const struct chosen_dispatch *chosen,
                       uint64_t serial)
{
    label->serial = (int64_t)serial;
    label->dispatch = chosen->choice.dispatch;
    memcpy(label->kernel, chosen->choice.tally->name, sizeof label->kernel);
    if (chosen->job && chosen->job->survey.siblings)
        strncpy(label->siblings, chosen->job->survey.siblings, sizeof label->siblings - 1);
}

RARELY_CALLED void snapshots_follow_dispatch(struct call *call, uint64_t serial)
{
    MIND_MANNERS;
    AUTO_FREE struct chosen_dispatch *chosen = call->enqueue.snapshot;
    chosen->ours_since_ticks = call->end_ticks;
    chosen->choice.tally->begun += serial != 0;
    if (!serial) {
        abandon(chosen);
    } else if (chosen->job) {
        fill_label(job_label(chosen->job), chosen, serial);
        see_through(call, chosen);
    } else {
        struct parcel_label label = {0};
        fill_label(&label, chosen, serial);
        snprintf(label.reason, sizeof label.reason, "%s", chosen->refusal.message);
        memcpy(label.remedy, chosen->refusal.remedy, sizeof label.remedy);
        label.error_code = chosen->refusal.code;
        delivery_send_refusal(&label);
    }
    thread_write_overhead(call->thread, chosen->ours_since_ticks);
}
