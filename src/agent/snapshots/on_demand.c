#include "agent/snapshots/on_demand.h"

#include "agent/manners.h"
#include "agent/snapshots/delivery.h"

#define LIMIT_BYTES ((uint64_t)4 << 30)

// Where postponing costs nothing but the place of the stop.
#define HELD_PATIENCE_DIVISOR 8

static bool check_progress(enum progress progress, const char *what, struct error *error)
{
    if (progress == PROGRESS_PENDING)
        return fail_with_remedy(error, "allow it longer with --patience",
                                "%s did not finish in time", what);
    return progress == PROGRESS_DONE || fail(error, "%s ended in an error", what);
}

static bool keep_if(bool is_taken, struct snapshot_job **job)
{
    if (!is_taken)
        snapshot_job_release(TAKE(*job));
    return is_taken;
}

static bool await_start(const struct call *call, const struct snapshot_job *job,
                        int64_t patience_ns, int64_t held_patience_ns)
{
    // A driver may run nothing until its callback has returned.
    if (call->thread->callback_depth)
        return false;
    if (!tracking_has_pending_event() && !delivery_waiting_count())
        return job_await_turn(job, call->thread, patience_ns);
    if (job_can_read_result_later(job, call))
        return job_await_start(job, held_patience_ns / HELD_PATIENCE_DIVISOR);
    return job_await_turn(job, call->thread, held_patience_ns);
}

bool snapshots_take_now(const struct call *call, bool may_lack_source, int64_t patience_ns,
                        int64_t held_patience_ns, struct snapshot_job **out, struct error *error)
{
    MIND_MANNERS;
    if (!delivery_has_room(LIMIT_BYTES, error))
        return false;
    struct snapshot_job *job = *out = calloc(1, sizeof *job);
    if (!job)
        return fail(error, "the program ran out of memory");
    if (!survey_dispatch(call, may_lack_source, &job->survey, error) ||
        !job_pack(job, LIMIT_BYTES, true, error) || !job_shut_gate(job, call, error))
        return keep_if(false, out);
    if (!await_start(call, job, patience_ns, held_patience_ns))
        return fail_with_remedy(error, "`step` lets the program go on until it can",
                                "the dispatch cannot start yet: it waits for a user event, for "
                                "earlier commands, or for a callback to return");
    job_open_gate(job);
    return keep_if(check_progress(job_await(job, job->last_read, patience_ns),
                                  "what the dispatch waits for", error),
                   out);
}

void snapshots_postpone(struct snapshot_job *job, const struct call *call,
                        void (*on_ready)(void *context), void *context)
{
    job->on_ready = on_ready;
    job->context = context;
    if (job_can_read_result_later(job, call))
        job_read_result_later(job, call);
    delivery_finish(job);
}

int snapshot_job_fd(const struct snapshot_job *job)
{
    return parcel_fd(&job->parcel);
}

bool snapshots_add_result(struct snapshot_job *job, const struct call *call, int64_t patience_ns,
                          struct error *error)
{
    static const char overtaken[] =
        "the dispatch had to wait, and the program's later commands may change its result";
    MIND_MANNERS;
    cl_event event = call->new_event ? (cl_event)call->new_event->handle : NULL;
    if (job->on_ready && !job->reads_result)
        return fail(error, "%s", overtaken);
    // A dispatch without memories has no reads, so nothing shows that it can start.
    if (!job->on_ready && job->survey.origins.count &&
        (!check_progress(job_await_dispatch(job, event, patience_ns), "the dispatch", error) ||
         !job_read_result(job, error)))
        return false;
    return check_progress(job_await(job, job->last_read, patience_ns),
                          job->on_ready ? "the dispatch" : "reading the result", error) &&
           (job_show_result(job) || fail(error, "%s", overtaken));
}

void snapshot_job_release(struct snapshot_job *job)
{
    MIND_MANNERS;
    if (job) {
        job_open_gate(job);
        delivery_finish(job);
    }
}

// The program's own queues may be held up behind a user event.
static bool make_queue(struct snapshot_job *job, const struct object *object, struct error *error)
{
    struct survey *survey = &job->survey;
    const cl_icd_dispatch *driver = survey->driver;
    survey->context =
        object->kind == OBJECT_SVM
            ? tracking_find_allocation(object->handle).context
            : (cl_context)properties_ask_number(driver->clGetMemObjectInfo, (void *)object->handle,
                                                CL_MEM_CONTEXT, sizeof(cl_context));
    cl_device_id devices[DEVICE_LIMIT];
    cl_int status = survey->context ? driver->clGetContextInfo(survey->context, CL_CONTEXT_DEVICES,
                                                               sizeof devices, devices, NULL)
                                    : CL_INVALID_CONTEXT;
    if (status == CL_SUCCESS)
        survey->queue = driver->clCreateCommandQueue(survey->context, devices[0], 0, &status);
    job->owns_queue = survey->queue;
    return survey->queue || fail(error, "the driver made no queue to read with: error %d", status);
}

bool snapshots_read_memory(const struct call *call, enum object_kind kind, uint64_t number,
                           int64_t patience_ns, struct snapshot_job **out, struct error *error)
{
    MIND_MANNERS;
    const struct object *object = tracked_object(kind, number);
    struct snapshot_job *job = *out = object ? calloc(1, sizeof *job) : NULL;
    if (!job)
        return fail(error, "the program has no such memory, or has released it");
    job->survey.driver = call_driver(call);
    job->survey.snapshot = (struct snapshot){.dimensions = 1, .global_size = {1, 1, 1}};
    struct tracked_argument argument = {
        true,   object->word & WORD_IMAGE ? SNAPSHOT_IMAGE : SNAPSHOT_BUFFER,
        0,      kind,
        number, object->handle};
    return keep_if(survey_add_argument(&job->survey, &argument, error) &&
                       survey_merge_views(&job->survey, error) && make_queue(job, object, error) &&
                       job_pack(job, LIMIT_BYTES, false, error) &&
                       job_read_before(job, 0, NULL, error) &&
                       check_progress(job_await(job, job->last_read, patience_ns),
                                      "reading the memory", error),
                   out);
}
