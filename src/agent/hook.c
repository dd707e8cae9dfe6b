// The path of every traced call.
#include "agent/call_records.h"
#include "agent/describe.h"
#include "agent/duties.h"
#include "agent/encode.h"
#include "agent/lifetimes.h"
#include "agent/manners.h"
#include "agent/snapshots/tracking.h"
#include "agent/stop_opencl.h"

static const struct duty *const duties[DUTY_COUNT] = {
    [DUTY_NONE] = &(const struct duty){0},
    [DUTY_RETAIN] = &retain_duty,
    [DUTY_RELEASE] = &release_duty,
    [DUTY_QUERY] = &query_duty,
    [DUTY_LOOK_UP] = &look_up_duty,
    [DUTY_CREATE_QUEUE] = &create_queue_duty,
    [DUTY_SET_QUEUE_PROPERTY] = &set_queue_property_duty,
    [DUTY_QUERY_QUEUE] = &query_queue_duty,
    [DUTY_QUERY_EVENT] = &query_event_duty,
    [DUTY_QUERY_PROFILING] = &query_profiling_duty,
    [DUTY_ENQUEUE] = &enqueue_duty,
    [DUTY_FINISH] = &finish_duty,
    [DUTY_WAIT] = &wait_duty,
    [DUTY_SET_EVENT_CALLBACK] = &set_event_callback_duty,
    [DUTY_SET_DESTRUCTOR] = &set_destructor_duty,
    [DUTY_CREATE_PROGRAM] = &create_program_duty,
    [DUTY_BUILD] = &build_duty,
};

// Gives the call's start, or 0 where it is not recorded.
static inline uint64_t record_enter(struct thread *thread, const struct binding *binding,
                                    const struct plan *plan, const uint64_t *frame)
{
    struct call_entry entry =
        call_begin_entry(thread, binding, binding->name, binding->row->parameters, frame);
    return entry.words ? call_commit_entry(thread, entry,
                                           encode_inputs(thread, plan, frame, entry.words + 1))
                       : 0;
}

static void record_exit(struct call *call)
{
    uint64_t *words = call_begin_exit(call->thread);
    call->is_recorded = words;
    if (!words)
        return;
    *words++ = call->end_ticks;
    if (call->plan->known[KNOWN_NEW_EVENT] != NOT_A_PARAMETER)
        *words++ = call->new_event ? call->new_event->word : 0;
    if (call->plan->signature.result.type == TYPE_NEW_OBJECT)
        *words++ = call->made ? call->made->word : 0;
    else if (call->plan->signature.result.type == TYPE_ADDRESS)
        *words++ = call->result;
    call_commit_exit(call->thread, call->status, words);
}

// `stop` is NULL without a debugger.
__attribute__((noinline)) static uint64_t run_with_duties(struct thread *thread,
                                                          const struct binding *binding,
                                                          const struct plan *plan, uint64_t *frame,
                                                          struct opencl_stop *stop)
{
    const struct duty *duty = duties[binding->row->duty];
    struct call call = {thread, binding, plan, frame};
    if (UNLIKELY(describe_must_adopt))
        describe_adopt_arguments(&call);
    if (UNLIKELY(stop))
        opencl_stop_before(stop, &call);
    call.start_ticks = record_enter(thread, binding, plan, frame);
    call.is_recorded = call.start_ticks;
    if (!call.is_recorded)
        call.start_ticks = link_ticks();
    (duty->perform ? duty->perform : call_real)(&call);
    call.end_ticks = link_ticks();
    int driver_errno = errno;
    lifetimes_begin(&call);
    if (call.is_recorded)
        record_exit(&call);
    lifetimes_describe(&call);
    if (duty->follow_up)
        duty->follow_up(&call);
    if (UNLIKELY(link_has_option(LINK_TRACKS_OBJECTS)))
        tracking_follow(&call);
    if (UNLIKELY(stop))
        opencl_stop_after(stop);
    errno = driver_errno;
    return call.result;
}

RARELY_CALLED static uint64_t run_debugged(struct thread *thread, const struct binding *binding,
                                           const struct plan *plan, uint64_t *frame)
{
    struct opencl_stop stop;
    return run_with_duties(thread, binding, plan, frame, &stop);
}

static inline uint64_t run_plain(struct thread *thread, const struct binding *binding,
                                 const struct plan *plan, uint64_t *frame)
{
    if (UNLIKELY(describe_must_adopt))
        describe_adopt_arguments(&(struct call){thread, binding, plan, frame});
    bool is_recorded = record_enter(thread, binding, plan, frame);
    uint64_t result = binding_call_real(binding, frame, plan->word_count);
    uint64_t *words = is_recorded ? call_begin_exit(thread) : NULL;
    if (LIKELY(words)) {
        *words = link_ticks();
        call_commit_exit(thread, (cl_int)result, words + 1);
    }
    return result;
}

// A call that comes back through another route is the same call, on its way from a loader to a
// driver. One through the same loader is a new one, from a callback.
static inline bool is_already_traced(const struct thread *thread, const struct route *route)
{
    return UNLIKELY(thread->depth) && (route != thread->route || route->is_table);
}

__attribute__((used)) uint64_t hook_run(size_t thunk_index, uint64_t *frame)
{
    struct binding *binding = &bindings[thunk_index];
    const struct plan *plan = atomic_load_explicit(&binding->plan, memory_order_acquire);
    if (UNLIKELY(!plan) && !(plan = binding_make_plan(binding)))
        return binding->intercept ? binding->intercept(binding, frame)
                                  : binding_call_real(binding, frame, PARAMETER_LIMIT);
    struct thread *thread = thread_current();
    if (UNLIKELY(!thread) || is_already_traced(thread, binding->route))
        return binding_call_real(binding, frame, plan->word_count);
    if (UNLIKELY(link_mode() == MODE_UNLINKED))
        link_connect_once();
    thread->route = binding->route;
    thread_set_depth(thread, thread->depth + 1);
    uint64_t result = plan->is_plain && LIKELY(!link_has_option(LINK_TRACKS_OBJECTS))
                          ? run_plain(thread, binding, plan, frame)
                      : UNLIKELY(link_has_option(LINK_DEBUGGED))
                          ? run_debugged(thread, binding, plan, frame)
                          : run_with_duties(thread, binding, plan, frame, NULL);
    thread_set_depth(thread, thread->depth - 1);
    return result;
}
