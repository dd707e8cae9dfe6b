#include "agent/snapshots/on_demand.h"

#include "agent/manners.h"
#include "agent/snapshots/delivery.h"

#define LIMIT_BYTES ((uint64_t)4 << 30)

static bool check_progress(enum progress progress, const char *what, struct error *error)
{
    if (progress == PROGRESS_PENDING)
        return fail_with_remedy(error,
                                "it may be waiting for a user event that the program sets later",
                                "%s did not finish in time", what);
    return progress == PROGRESS_DONE || fail(error, "%s ended in an error", what);
}

static bool keep_if(bool is_taken, struct snapshot_job **job)
{
    if (!is_taken)
        snapshot_job_release(TAKE(*job));
    return is_taken;
}

bool snapshots_take_now(const struct call *call, bool may_lack_source, int64_t patience_ns,
                        struct snapshot_job **out, struct error *error)
{
    MIND_MANNERS;
    struct snapshot_job *job = *out = calloc(1, sizeof *job);
    if (!job)
        return fail(error, "the program ran out of memory");
    return keep_if(survey_dispatch(call, may_lack_source, &job->survey, error) &&
                       job_pack(job, LIMIT_BYTES, true, error) &&
                       job_read_before(job, (cl_uint)call_known(call, KNOWN_EVENTS, -1),
                                       (const cl_event *)call_known(call, KNOWN_EVENTS, 0),
                                       error) &&
                       check_progress(job_await(job, job->last_read, patience_ns),
                                      "what the dispatch waits for", error),
                   out);
}

int snapshot_job_fd(const struct snapshot_job *job)
{
    return parcel_fd(&job->parcel);
}

bool snapshots_add_result(struct snapshot_job *job, int64_t patience_ns, struct error *error)
{
    MIND_MANNERS;
    if (!check_progress(job_await_dispatch(job, NULL, patience_ns), "the dispatch", error) ||
        !job_read_result(job, error) ||
        !check_progress(job_await(job, job->last_read, patience_ns), "reading the result", error))
        return false;
    job_show_result(job);
    return true;
}

void snapshot_job_release(struct snapshot_job *job)
{
    MIND_MANNERS;
    if (job)
        delivery_finish(job);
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
