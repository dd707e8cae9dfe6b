#include "agent/stop_opencl.h"

#include "agent/describe.h"
#include "agent/encode.h"
#include "agent/harvest.h"
#include "agent/manners.h"
#include "agent/opengl/stops.h"
#include "agent/snapshots/delivery.h"
#include "agent/snapshots/on_demand.h"
#include "base/clock.h"
#include "protocol/channel.h"

#include <fcntl.h>

#define ARGUMENT_LIMIT 1024
#define HELD_PATIENCE_NS NS_PER_SECOND

static uint64_t *encode_arguments(const struct stop *stop, uint64_t *words)
{
    const struct opencl_stop *own = (const struct opencl_stop *)stop;
    return encode_inputs(stop->thread, own->call->plan, own->given_frame, words);
}

static int share_job(const struct snapshot_job *job, bool succeeded, const struct error *error,
                     struct stop_reply *reply)
{
    if (!succeeded)
        return stop_refuse(reply, error->message, error->remedy);
    int fd = fcntl(snapshot_job_fd(job), F_DUPFD_CLOEXEC, 0);
    return fd >= 0 ? fd : stop_refuse(reply, "the program has no descriptor to spare", "");
}

static int serve_snapshot(struct stop *stop, const struct stop_request *request,
                          struct stop_reply *reply)
{
    static atomic_ullong last_postponed;
    struct opencl_stop *own = (struct opencl_stop *)stop;
    struct error error;
    if (stop->postponed)
        return share_job(own->job, true, NULL, reply);
    if (!stop->kernel_number || own->job)
        return stop_refuse(reply, "the call is no dispatch that is yet to be taken", "");
    bool succeeded = snapshots_take_now(own->call, request->words[0], request->patience_ns,
                                        (int64_t)request->words[1], &own->job, &error);
    if (!succeeded && own->job) {
        own->call->enqueue.postponed = own->job;
        reply->words[0] = own->postponed = ++last_postponed;
    }
    return share_job(own->job, succeeded, &error, reply);
}

static int serve_result(struct stop *stop, const struct stop_request *request,
                        struct stop_reply *reply)
{
    const struct opencl_stop *own = (struct opencl_stop *)stop;
    struct error error;
    if (!own->job)
        return stop_refuse(reply, "the state before the dispatch was not taken", "");
    bool succeeded = snapshots_add_result(own->job, own->call, request->patience_ns, &error);
    return share_job(own->job, succeeded, &error, reply);
}

static uint64_t count_pending(struct thread *thread)
{
    harvest_all(thread);
    return count_unfinished_commands();
}

// Memory is to be seen as the calls so far leave it. Gives how many commands are still unfinished:
// they may wait for a user event, and then no wait helps.
static uint64_t let_commands_finish(struct thread *thread, int64_t patience_ns)
{
    for (const struct queue *queue = all_queues; queue; queue = queue->next) {
        const struct object *object = object_find((uint64_t)queue->handle, OBJECT_QUEUE);
        if (queue->pending_count && object && (object->references || recorder_link.is_attached))
            queue->driver->clFlush(queue->handle);
    }
    if (tracking_has_pending_event() || delivery_waiting_count())
        patience_ns = LESSER(patience_ns, HELD_PATIENCE_NS);
    int64_t deadline_ns = clock_now_ns() + patience_ns;
    while (count_pending(thread) && clock_now_ns() < deadline_ns)
        futex_sleep(NS_PER_MS);
    return count_pending(thread);
}

static int serve_memory(struct stop *stop, const struct stop_request *request,
                        struct stop_reply *reply)
{
    struct snapshot_job *job = NULL;
    struct error error;
    reply->words[0] = let_commands_finish(stop->thread, (int64_t)request->words[2]);
    bool succeeded = snapshots_read_memory(((struct opencl_stop *)stop)->call,
                                           (enum object_kind)request->words[0], request->words[1],
                                           request->patience_ns, &job, &error);
    int fd = share_job(job, succeeded, &error, reply);
    snapshot_job_release(job);
    return fd;
}

struct argument_list {
    int fd;
    uint64_t count;
};

static void write_argument(void *context, const struct tracked_argument *argument)
{
    struct argument_list *list = context;
    struct stop_argument told = {argument->is_set, argument->kind, argument->size_bytes,
                                 argument->object_kind, argument->number};
    if (argument->kind == SNAPSHOT_VALUE && argument->value)
        memcpy(told.value, argument->value, LESSER(argument->size_bytes, sizeof told.value));
    list->count +=
        list->count < ARGUMENT_LIMIT && write(list->fd, &told, sizeof told) == sizeof told;
}

static int serve_arguments(struct stop *stop, const struct stop_request *request,
                           struct stop_reply *reply)
{
    struct object *kernel = tracked_object(OBJECT_KERNEL, request->words[0]);
    if (!kernel)
        return stop_refuse(reply, "the program has no such kernel, or has released it",
                           "`info objects` lists them");
    struct argument_list list = {
        shared_memory_create("hetscope-arguments", ARGUMENT_LIMIT * sizeof(struct stop_argument))};
    if (list.fd < 0)
        return stop_refuse(reply, "the program has no descriptor to spare", "");
    tracked_arguments_list(((struct opencl_stop *)stop)->call, kernel, write_argument, &list);
    reply->words[0] = list.count;
    return list.fd;
}

static stop_server *const servers[STOP_REQUEST_KIND_COUNT] = {
    [ASK_SNAPSHOT] = serve_snapshot,
    [ASK_DEVICE_RESULT] = serve_result,
    [ASK_MEMORY] = serve_memory,
    [ASK_ARGUMENTS] = serve_arguments,
    [ASK_GL_CONTENTS] = opengl_serve_contents,
    [ASK_GL_STATE] = opengl_serve_state,
    [ASK_GL_UNIFORMS] = opengl_serve_uniforms,
};

// It leads to the driver.
static const struct binding *_Atomic last_binding;

int opencl_serve_elsewhere(struct stop *stop, const struct stop_request *request,
                           struct stop_reply *reply)
{
    struct call call = {stop->thread, last_binding};
    struct opencl_stop own = {*stop, &call};
    return call.binding ? servers[request->kind](&own.stop, request, reply)
                        : stop_refuse(reply, "the program has made no OpenCL call yet", "");
}

static void name_kernel(struct opencl_stop *stop)
{
    MIND_MANNERS;
    const struct call *call = stop->call;
    uint64_t handle = call_known(call, KNOWN_KERNEL, 0);
    const struct object *kernel = object_find(handle, OBJECT_KERNEL);
    // A handle that is no kernel, or no longer one, is for the driver alone to meet.
    if (!kernel || (!kernel->references && !recorder_link.is_attached))
        return;
    AS_AGENT(call->thread);
    if (call_driver(call)->clGetKernelInfo((cl_kernel)handle, CL_KERNEL_FUNCTION_NAME,
                                           sizeof stop->kernel, stop->kernel, NULL) != CL_SUCCESS)
        *stop->kernel = '\0';
    stop->stop.kernel = stop->kernel;
    stop->stop.kernel_number = object_number(kernel);
}

void opencl_stop_before(struct opencl_stop *stop, struct call *call)
{
    *stop = (struct opencl_stop){{call->thread, "opencl", call->binding->name,
                                  call->binding->row->parameters, call->frame, encode_arguments,
                                  servers},
                                 call};
    last_binding = call->binding;
    memcpy(stop->given_frame, call->frame,
           frame_slot(call->plan->signature.count) * sizeof *call->frame);
    if (call->binding->row->command == KIND_KERNEL && stop_is_armed(call->thread))
        name_kernel(stop);
    stop_before(&stop->stop);
}

// All that is left of a call that has returned.
struct postponed_stop {
    struct opencl_stop own;
    struct call call;
    size_t word_count;
    uint64_t words[RECORD_BYTES_LIMIT / sizeof(uint64_t)];
};

static uint64_t *copy_arguments(const struct stop *stop, uint64_t *words)
{
    const struct postponed_stop *later = (const struct postponed_stop *)stop;
    return mempcpy(words, later->words, later->word_count * sizeof *words);
}

static void stop_for_postponed(void *context)
{
    struct postponed_stop *later = context;
    if (!(later->own.stop.thread = later->call.thread = thread_current()))
        return;
    stop_again(&later->own.stop);
    job_open_gate(later->own.job);
    stop_after(&later->own.stop, CL_SUCCESS, false);
}

static bool postpone(const struct opencl_stop *stop)
{
    struct postponed_stop *later = pool_allocate(&stop->job->survey.pool, sizeof *later);
    if (!later)
        return false;
    later->own = *stop;
    later->call = (struct call){.binding = stop->call->binding};
    later->word_count = (size_t)(encode_arguments(&stop->stop, later->words) - later->words);
    later->own.call = &later->call;
    later->own.stop.kernel = later->own.kernel;
    later->own.stop.frame = NULL;
    later->own.stop.encode = copy_arguments;
    later->own.stop.postponed = stop->postponed;
    snapshots_postpone(stop->job, stop->call, stop_for_postponed, later);
    return true;
}

void opencl_stop_after(struct opencl_stop *stop)
{
    cl_int status = stop->call->status;
    stop_after(&stop->stop, status, status != CL_SUCCESS && status != NO_STATUS);
    if (stop->job) {
        MIND_MANNERS;
        AS_AGENT(stop->call->thread);
        if (!stop->postponed || status != CL_SUCCESS || !postpone(stop))
            snapshot_job_release(stop->job);
    }
}
