#include "agent/stop_opencl.h"

#include "agent/describe.h"
#include "agent/encode.h"
#include "agent/manners.h"
#include "agent/opengl/stops.h"
#include "agent/snapshots/on_demand.h"
#include "protocol/channel.h"

#include <fcntl.h>

#define ARGUMENT_LIMIT 1024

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
    struct opencl_stop *own = (struct opencl_stop *)stop;
    struct error error;
    if (!stop->kernel_number || own->job)
        return stop_refuse(reply, "the call is no dispatch that is yet to be taken", "");
    bool succeeded = snapshots_take_now(own->call, request->patience_ns, &own->job, &error);
    return share_job(own->job, succeeded, &error, reply);
}

static int serve_result(struct stop *stop, const struct stop_request *request,
                        struct stop_reply *reply)
{
    struct snapshot_job *job = ((struct opencl_stop *)stop)->job;
    struct error error;
    if (!job)
        return stop_refuse(reply, "the state before the dispatch was not taken", "");
    return share_job(job, snapshots_add_result(job, request->patience_ns, &error), &error, reply);
}

static int serve_memory(struct stop *stop, const struct stop_request *request,
                        struct stop_reply *reply)
{
    struct snapshot_job *job = NULL;
    struct error error;
    bool succeeded =
        snapshots_read_memory(((struct opencl_stop *)stop)->call, (enum object_kind)request->words[0],
                              request->words[1], request->patience_ns, &job, &error);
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
    list->count += list->count < ARGUMENT_LIMIT && write(list->fd, &told, sizeof told) == sizeof told;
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
    memcpy(stop->given_frame, call->frame,
           frame_slot(call->plan->signature.count) * sizeof *call->frame);
    if (call->binding->row->command == KIND_KERNEL && stop_is_armed(call->thread))
        name_kernel(stop);
    stop_before(&stop->stop);
}

void opencl_stop_after(struct opencl_stop *stop)
{
    cl_int status = stop->call->status;
    stop_after(&stop->stop, status, status != CL_SUCCESS && status != NO_STATUS);
    if (stop->job) {
        MIND_MANNERS;
        AS_AGENT(stop->call->thread);
        snapshot_job_release(stop->job);
    }
}
