#include "agent/snapshots/job.h"

#include "agent/harvest.h"
#include "base/clock.h"
#include "protocol/channel.h"
#include "snapshot/layout.h"

#include <inttypes.h>
#include <sys/mman.h>

#define FIRST_NAP_NS (20 * NS_PER_US)
#define CALLBACK_PATIENCE_NS (100 * NS_PER_MS)
#define MIB (UINT64_C(1) << 20)

static void place_piece(void *context, const struct snapshot_piece *piece)
{
    struct snapshot_job *job = context;
    uint8_t *place = (uint8_t *)job->parcel.data + piece->offset_bytes;
    if (!piece->contents) {
        memcpy(place, piece->data, piece->size_bytes);
        return;
    }
    // Until it has a place, a memory's contents point to the field that is to hold that.
    *(uint8_t **)piece->data = place;
}

bool job_pack(struct snapshot_job *job, uint64_t limit_bytes, bool has_room_for_result,
              struct error *error)
{
    struct survey *survey = &job->survey;
    uint64_t total_bytes = 0;
    for (size_t index = 0; index < survey->origins.count; index++) {
        struct memory_origin *origin = &survey->origins.items[index];
        struct snapshot_memory *memory = &survey->snapshot.memories.items[index];
        memory->before = (const uint8_t *)&origin->before;
        memory->after = has_room_for_result ? (const uint8_t *)&origin->after : NULL;
        total_bytes += origin->size_bytes;
    }
    if (total_bytes > limit_bytes)
        return fail_with_remedy(error, "raise --snapshot-limit, or run a smaller problem",
                                "the dispatch's memory, %" PRIu64
                                " MiB, is over the limit of %" PRIu64 " MiB for a snapshot",
                                (total_bytes + MIB - 1) / MIB, limit_bytes / MIB);
    uint64_t file_bytes = snapshot_measure(&survey->snapshot).file_bytes;
    if (!parcel_create(&job->parcel, file_bytes + sizeof(struct parcel_label), error))
        return false;
    snapshot_lay_out(&survey->snapshot, (uint64_t *)job->parcel.data, place_piece, job);
    ((struct snapshot_header *)job->parcel.data)->lacks_result = true;
    job->has_room_for_result = has_room_for_result;
    job->holds_memory = true;
    FOR_EACH (origin, &survey->origins)
        if (origin->handle && survey->driver->clRetainMemObject(origin->handle) != CL_SUCCESS)
            origin->is_borrowed = true;
    return true;
}

struct parcel_label *job_label(const struct snapshot_job *job)
{
    return (struct parcel_label *)(job->parcel.data + job->parcel.size_bytes) - 1;
}

static bool is_only_queue(const struct queue *queue)
{
    return all_queues == queue && !queue->next && !recorder_link.is_attached;
}

bool job_show_result(const struct snapshot_job *job)
{
    bool is_void = job->sole_queue && !is_only_queue(job->sole_queue);
    ((struct snapshot_header *)job->parcel.data)->lacks_result = is_void;
    return !is_void;
}

struct chain {
    struct snapshot_job *job;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event made;
};

#define AFTER(chain) (chain)->wait_count, (chain)->waits, &(chain)->made

// Takes the status of a command that was enqueued AFTER(chain).
static cl_int extend(struct chain *chain, cl_int status)
{
    struct snapshot_job *job = chain->job;
    if (status != CL_SUCCESS)
        return status;
    if (job->last_read)
        job->survey.driver->clReleaseEvent(job->last_read);
    job->last_read = chain->made;
    if (!job->first_read)
        job->survey.driver->clRetainEvent(job->first_read = chain->made);
    *chain = (struct chain){job, 1, &job->last_read};
    return status;
}

// The device may copy what the host may not read.
static cl_int read_hidden(struct chain *chain, const struct memory_origin *origin, void *into)
{
    const struct survey *survey = &chain->job->survey;
    const cl_icd_dispatch *driver = survey->driver;
    cl_int status;
    cl_mem copy = driver->clCreateBuffer(survey->context, CL_MEM_READ_WRITE, origin->size_bytes,
                                         NULL, &status);
    if (!copy)
        return status;
    if (origin->region[0])
        status = driver->clEnqueueCopyImageToBuffer(
            survey->queue, origin->handle, copy, (size_t[3]){0}, origin->region, 0, AFTER(chain));
    else
        status =
            driver->clEnqueueCopyBuffer(survey->queue, origin->handle, copy, origin->offset_bytes,
                                        0, origin->size_bytes, AFTER(chain));
    if (extend(chain, status) == CL_SUCCESS)
        status = extend(chain, driver->clEnqueueReadBuffer(survey->queue, copy, CL_FALSE, 0,
                                                           origin->size_bytes, into, AFTER(chain)));
    driver->clReleaseMemObject(copy);
    return status;
}

static cl_int read_memory(struct chain *chain, const struct memory_origin *origin, void *into)
{
    const cl_icd_dispatch *driver = chain->job->survey.driver;
    cl_command_queue queue = chain->job->survey.queue;
    // One system call is several times cheaper than a fault for each page.
    madvise(into, origin->size_bytes, MADV_POPULATE_WRITE);
    if (origin->is_hidden)
        return read_hidden(chain, origin, into);
    if (origin->region[0])
        return extend(chain,
                      driver->clEnqueueReadImage(queue, origin->handle, CL_FALSE, (size_t[3]){0},
                                                 origin->region, 0, 0, into, AFTER(chain)));
    if (origin->handle)
        return extend(chain, driver->clEnqueueReadBuffer(queue, origin->handle, CL_FALSE,
                                                         origin->offset_bytes, origin->size_bytes,
                                                         into, AFTER(chain)));
    if (!driver->clEnqueueSVMMemcpy)
        return CL_INVALID_OPERATION;
    return extend(chain,
                  driver->clEnqueueSVMMemcpy(queue, CL_FALSE, into, (void *)origin->offset_bytes,
                                             origin->size_bytes, AFTER(chain)));
}

static bool read_all(struct chain *chain, bool is_result, struct error *error)
{
    const struct survey *survey = &chain->job->survey;
    cl_int status = CL_SUCCESS;
    for (size_t index = 0; index < survey->origins.count && !status; index++) {
        const struct memory_origin *origin = &survey->origins.items[index];
        if ((status = read_memory(chain, origin, is_result ? origin->after : origin->before)))
            error_set(error, false, "leave the device more free memory, or choose other kernels",
                      "the driver refused to read %s, with error %d",
                      survey->snapshot.memories.items[index].name, status);
    }
    if (chain->job->last_read)
        survey->driver->clFlush(survey->queue);
    return !status;
}

bool job_read_before(struct snapshot_job *job, cl_uint wait_count, const cl_event *waits,
                     struct error *error)
{
    if (!read_all(&(struct chain){job, wait_count, waits}, false, error))
        return false;
    if (job->last_read)
        job->survey.driver->clRetainEvent(job->before_read = job->last_read);
    return true;
}

bool job_read_result(struct snapshot_job *job, struct error *error)
{
    return job->reads_result = read_all(&(struct chain){job}, true, error);
}

bool job_shut_gate(struct snapshot_job *job, const struct call *call, struct error *error)
{
    const cl_event *waits = (const cl_event *)call_known(call, KNOWN_EVENTS, 0);
    cl_uint count = (cl_uint)call_known(call, KNOWN_EVENTS, -1);
    if (!count != !waits ||
        (count && !thread_can_read(call->thread, (uint64_t)waits, count * sizeof *waits)))
        return fail(error, "the dispatch's wait list is not valid");
    job->waits = pool_allocate(&job->survey.pool, (count + 1UL) * sizeof *waits);
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (job->waits && job->survey.driver->clCreateUserEvent)
        job->gate = job->survey.driver->clCreateUserEvent(job->survey.context, &status);
    if (!job->gate || !job->waits)
        return fail_with_remedy(error, "use a driver of OpenCL 1.1 or later",
                                "the driver made no user event, with error %d", status);
    if (count)
        memcpy(job->waits, waits, count * sizeof *waits);
    job->waits[count] = job->gate;
    return job_read_before(job, count, waits, error);
}

void job_enqueue_behind_gate(const struct snapshot_job *job, struct call *call,
                             void (*enqueue)(struct call *call))
{
    uint64_t *waits = call_word(call, (size_t)call->plan->known[KNOWN_EVENTS]);
    uint64_t *count = call_word(call, (size_t)call->plan->known[KNOWN_EVENTS] - 1);
    const uint64_t own[] = {*count, *waits};
    *count = (cl_uint)*count + 1;
    *waits = (uint64_t)job->waits;
    enqueue(call);
    *count = own[0];
    *waits = own[1];
}

// In order, later commands wait for our reads. An event tells the program that the dispatch is over
// before they are; but it can act on that only through its own memory or another queue.
bool job_can_read_result_later(const struct snapshot_job *job, const struct call *call)
{
    const struct queue *queue = queue_find(call_known(call, KNOWN_QUEUE, 0));
    return queue && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) &&
           (!call_known(call, KNOWN_NEW_EVENT, 0) ||
            (!job->survey.uses_host_memory && is_only_queue(queue)));
}

void job_read_result_later(struct snapshot_job *job, const struct call *call)
{
    job->sole_queue = call->new_event ? call->enqueue.queue : NULL;
    job_read_result(job, &(struct error){0});
}

static cl_int status_of(const struct snapshot_job *job, cl_event event)
{
    cl_int status = CL_COMPLETE;
    if (event && job->survey.driver->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                    sizeof status, &status, NULL) != CL_SUCCESS)
        return CL_INVALID_EVENT;
    return status;
}

static enum progress await_status(const struct snapshot_job *job, cl_event event, cl_int wanted,
                                  int64_t patience_ns)
{
    int64_t start_ns = clock_now_ns();
    cl_int status;
    while ((status = status_of(job, event)) > wanted) {
        int64_t waited_ns = clock_now_ns() - start_ns;
        if (waited_ns >= patience_ns || !link_is_live())
            return PROGRESS_PENDING;
        futex_sleep(LESSER(FIRST_NAP_NS + waited_ns / 16, NS_PER_MS));
    }
    return status < 0 ? PROGRESS_FAILED : PROGRESS_DONE;
}

enum progress job_await(const struct snapshot_job *job, cl_event event, int64_t patience_ns)
{
    return await_status(job, event, CL_COMPLETE, patience_ns);
}

// A driver may start nothing until a callback returns, and that may want a lock of this thread's.
bool job_await_start(const struct snapshot_job *job, int64_t patience_ns)
{
    int64_t now_ns = clock_now_ns();
    for (int64_t deadline_ns = now_ns + patience_ns;;) {
        if (await_status(job, job->first_read, CL_RUNNING,
                         LESSER(deadline_ns - now_ns, CALLBACK_PATIENCE_NS)) != PROGRESS_PENDING)
            return true;
        now_ns = clock_now_ns();
        if (now_ns >= deadline_ns || !link_is_live() ||
            threads_any_in_callback_since(now_ns - CALLBACK_PATIENCE_NS))
            return false;
    }
}

uint64_t count_unfinished_commands(void)
{
    uint64_t count = 0;
    for (const struct queue *queue = all_queues; queue; queue = queue->next)
        count += queue->pending_count;
    return count;
}

bool job_await_turn(const struct snapshot_job *job, struct thread *thread, int64_t patience_ns)
{
    for (uint64_t count = count_unfinished_commands(); !job_await_start(job, patience_ns);) {
        uint64_t earlier_count = count;
        harvest_all(thread);
        if ((count = count_unfinished_commands()) >= earlier_count)
            return false;
    }
    return true;
}

enum progress job_await_dispatch(const struct snapshot_job *job, cl_event dispatch,
                                 int64_t patience_ns)
{
    const cl_icd_dispatch *driver = job->survey.driver;
    cl_event marker = NULL;
    if (!dispatch && (!driver->clEnqueueMarkerWithWaitList ||
                      driver->clEnqueueMarkerWithWaitList(job->survey.queue, 0, NULL, &marker)))
        return PROGRESS_FAILED;
    driver->clFlush(job->survey.queue);
    enum progress progress = job_await(job, dispatch ? dispatch : marker, patience_ns);
    if (marker)
        driver->clReleaseEvent(marker);
    return progress;
}

void job_open_gate(struct snapshot_job *job)
{
    if (!job->gate)
        return;
    job->opened_ticks = link_ticks();
    job->survey.driver->clSetUserEventStatus(job->gate, CL_COMPLETE);
    job->survey.driver->clReleaseEvent(TAKE(job->gate));
}

void job_free(struct snapshot_job *job)
{
    const cl_icd_dispatch *driver = job->survey.driver;
    job_open_gate(job);
    const cl_event events[] = {job->first_read, job->before_read, job->last_read};
    for (size_t index = 0; index < LENGTH(events); index++)
        if (events[index])
            driver->clReleaseEvent(events[index]);
    FOR_EACH (origin, &job->survey.origins)
        if (job->holds_memory && origin->handle && !origin->is_borrowed)
            driver->clReleaseMemObject(origin->handle);
    if (job->owns_queue)
        driver->clReleaseCommandQueue(job->survey.queue);
    parcel_destroy(&job->parcel);
    pool_free(&job->survey.pool);
    free(job);
}
