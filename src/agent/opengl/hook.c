// The path of every OpenGL call.
#include "agent/call_records.h"
#include "agent/encode.h"
#include "agent/manners.h"
#include "agent/opengl/attaching.h"
#include "agent/opengl/dispatch.h"
#include "agent/opengl/libraries.h"
#include "agent/opengl/stops.h"

#define ITEM_LIMIT 64
#define NEW_NAME_LIMIT 4 // an exit has little room kept for it
#define GIVEN_TEXT_LIMIT_BYTES 1024

static const struct opengl_duty_steps *const duties[OPENGL_DUTY_COUNT] = {
    [OPENGL_DUTY_NONE] = &(const struct opengl_duty_steps){0},
    [OPENGL_DUTY_LOOK_UP] = &opengl_look_up_duty,
    [OPENGL_DUTY_CREATE_CONTEXT] = &opengl_create_context_duty,
    [OPENGL_DUTY_MAKE_CURRENT] = &opengl_make_current_duty,
    [OPENGL_DUTY_DESTROY_CONTEXT] = &opengl_destroy_context_duty,
    [OPENGL_DUTY_SWAP] = &opengl_boundary_duty,
    [OPENGL_DUTY_FINISH] = &opengl_boundary_duty,
    [OPENGL_DUTY_FLUSH] = &opengl_boundary_duty,
    [OPENGL_DUTY_WORK] = &opengl_work_duty,
    [OPENGL_DUTY_CALL_LIST] = &opengl_work_duty,
    [OPENGL_DUTY_BEGIN] = &opengl_begin_duty,
    [OPENGL_DUTY_END] = &opengl_end_duty,
    [OPENGL_DUTY_NEW_LIST] = &opengl_list_duty,
    [OPENGL_DUTY_END_LIST] = &opengl_list_duty,
    [OPENGL_DUTY_PUSH_GROUP] = &opengl_group_duty,
    [OPENGL_DUTY_POP_GROUP] = &opengl_group_duty,
    [OPENGL_DUTY_CREATE] = &opengl_create_duty,
    [OPENGL_DUTY_DELETE] = &opengl_delete_duty,
    [OPENGL_DUTY_STORE] = &opengl_store_duty,
    [OPENGL_DUTY_COMPILE] = &opengl_compile_duty,
    [OPENGL_DUTY_LINK] = &opengl_link_duty,
    [OPENGL_DUTY_LABEL] = &opengl_label_duty,
    [OPENGL_DUTY_GET_LABEL] = &opengl_get_label_duty,
    [OPENGL_DUTY_GET_QUERY] = &opengl_get_query_duty,
    [OPENGL_DUTY_GET_ERROR] = &opengl_get_error_duty,
};

void opengl_perform(struct opengl_call *call)
{
    call->result = opengl_call_real(call->binding->real, call->frame, call->plan->stack_word_count);
}

GLuint *opengl_listed_names(const struct opengl_call *call, size_t *count)
{
    size_t last = call->plan->signature.count - 1;
    uint64_t address = opengl_argument(call, last);
    *count = (size_t)GREATER((GLsizei)opengl_argument(call, last - 1), 0);
    if (thread_can_read(call->thread, address, *count * sizeof(GLuint)))
        return (GLuint *)address;
    *count = 0;
    return NULL;
}

struct text opengl_given_text(const struct opengl_call *call)
{
    size_t last = call->plan->signature.count - 1;
    uint64_t address = opengl_argument(call, last);
    GLsizei given = (GLsizei)opengl_argument(call, last - 1);
    // KHR_debug marks a text that ends in a NUL with a negative length, and older extensions with
    // 0.
    bool ends_in_nul = given < 0 || (!given && strstr(call->binding->name, "EXT"));
    size_t limit = ends_in_nul ? GIVEN_TEXT_LIMIT_BYTES : LESSER(given, GIVEN_TEXT_LIMIT_BYTES);
    size_t size = 0;
    while (size < limit && thread_can_read(call->thread, address + size, 1) &&
           ((const char *)address)[size])
        size++;
    return (struct text){size ? (const char *)address : "", size};
}

static uint64_t *encode_list(struct thread *thread, const struct opengl_plan *plan,
                             const uint64_t *frame, size_t index, size_t limit, uint64_t *out)
{
    const struct parameter *parameter = &plan->signature.parameters[index];
    uint64_t address = frame[plan->slots[index]];
    int64_t count = parameter->fixed_count
                        ?: (int64_t)parameter->count_factor *
                               (GLsizei)frame[plan->slots[parameter->count_index]];
    if (parameter->type == TYPE_TEXT)
        return count > 0 ? encode_bytes(thread, address, (size_t)count, out)
                         : encode_text(thread, address, out);
    return encode_numbers(thread, address, (size_t)GREATER(count, 0),
                          parameter->item_type == TYPE_DOUBLE ? sizeof(double) : sizeof(GLuint),
                          limit, out);
}

static inline uint64_t *encode_arguments(struct thread *thread, const struct opengl_plan *plan,
                                         const uint64_t *frame, uint64_t *out)
{
    for (size_t index = 0, count = plan->input_count; index < count; index++) {
        const struct opengl_input *input = &plan->inputs[index];
        if (UNLIKELY(plan->has_lists) && plan->signature.parameters[input->index].type > TYPE_GIVEN)
            out = encode_list(thread, plan, frame, input->index, ITEM_LIMIT, out);
        else
            *out++ = frame[input->slot] & input->mask;
    }
    return out;
}

uint64_t *opengl_encode_arguments(const struct opengl_call *call, uint64_t *out)
{
    return encode_arguments(call->thread, call->plan, call->frame, out);
}

// Gives the call's start, or 0 where it is not recorded.
static inline uint64_t record_enter(struct thread *thread, const struct opengl_binding *binding,
                                    const struct opengl_plan *plan, const uint64_t *frame)
{
    struct call_entry entry =
        call_begin_entry(thread, binding, binding->name, plan->parameters, frame);
    return entry.words ? call_commit_entry(thread, entry,
                                           encode_arguments(thread, plan, frame, entry.words + 1))
                       : 0;
}

// False where a fork or a new link has taken the entry's ring away.
static inline bool record_exit(struct thread *thread, const struct opengl_plan *plan,
                               const uint64_t *frame, uint64_t result, int32_t status)
{
    uint64_t *words = call_begin_exit(thread);
    if (!words)
        return false;
    *words++ = link_ticks();
    if (plan->result_mask)
        *words++ = result & plan->result_mask;
    else if (UNLIKELY(plan->function.duty == OPENGL_DUTY_CREATE))
        words = encode_list(thread, plan, frame, plan->signature.count - 1, NEW_NAME_LIMIT, words);
    call_commit_exit(thread, status, words);
    return true;
}

// Gives whether the call is redundant.
static inline bool count_call(struct opengl_context *context, const struct opengl_plan *plan,
                              const uint64_t *frame)
{
    if (UNLIKELY(!context))
        return false;
    context->call_count++;
    context->kinds_called |= 1U << plan->function.kind;
    context->vertex_count += plan->function.counts_a_vertex;
    // After an attach, a call that we do not see may have changed the state.
    bool is_redundant =
        plan->function.effect && !opengl_is_attached && opengl_state_follow(context, plan, frame);
    context->redundant_count += is_redundant;
    return is_redundant;
}

static inline uint64_t recorded_result(const struct opengl_plan *plan, struct opengl_result result,
                                       bool is_redundant)
{
    return plan->signature.result.type == TYPE_REDUNDANT ? is_redundant : result.word;
}

// `stop` is NULL without a debugger.
__attribute__((noinline)) static struct opengl_result
run_with_duties(struct thread *thread, const struct opengl_binding *binding,
                const struct opengl_plan *plan, uint64_t *frame, struct opengl_stop *stop)
{
    struct opengl_call call = {thread, binding, plan, frame, opengl_current, .status = NO_STATUS};
    const struct opengl_duty_steps *duty =
        plan->function.takes_a_query ? &opengl_query_name_duty : duties[plan->function.duty];
    if (!call.context && !duty->needs_no_context)
        duty = duties[OPENGL_DUTY_NONE];
    call.is_redundant = count_call(call.context, plan, frame);
    int saved_errno = errno;
    if (UNLIKELY(stop))
        opengl_stop_before(stop, &call);
    if (duty->before)
        duty->before(&call);
    errno = saved_errno;
    call.start_ticks = record_enter(thread, binding, plan, frame);
    (duty->perform ? duty->perform : opengl_perform)(&call);
    saved_errno = errno;
    call.is_recorded =
        call.start_ticks &&
        record_exit(thread, plan, frame, recorded_result(plan, call.result, call.is_redundant),
                    call.status);
    if (duty->after)
        duty->after(&call);
    if (UNLIKELY(stop))
        opengl_stop_after(stop);
    errno = saved_errno;
    return call.result;
}

RARELY_CALLED static struct opengl_result run_debugged(struct thread *thread,
                                                       const struct opengl_binding *binding,
                                                       const struct opengl_plan *plan,
                                                       uint64_t *frame)
{
    struct opengl_stop stop;
    return run_with_duties(thread, binding, plan, frame, &stop);
}

static inline struct opengl_result run_plain(struct thread *thread,
                                             const struct opengl_binding *binding,
                                             const struct opengl_plan *plan, uint64_t *frame)
{
    bool is_redundant = count_call(opengl_current, plan, frame);
    bool is_recorded = record_enter(thread, binding, plan, frame);
    struct opengl_result result = opengl_call_real(binding->real, frame, plan->stack_word_count);
    if (LIKELY(is_recorded))
        record_exit(thread, plan, frame, recorded_result(plan, result, is_redundant), NO_STATUS);
    return result;
}

// A call inside another is the library's, a driver's or the agent's own.
__attribute__((used)) struct opengl_result opengl_hook_run(size_t thunk_index, uint64_t *frame)
{
    struct opengl_binding *binding = &opengl_bindings[thunk_index];
    const struct opengl_plan *plan = atomic_load_explicit(&binding->plan, memory_order_acquire);
    if (UNLIKELY(!plan) && !(plan = opengl_make_plan(binding)))
        return opengl_call_real(binding->real, frame, STACK_WORD_LIMIT);
    struct thread *thread = thread_current();
    if (UNLIKELY(!thread || thread->depth))
        return opengl_call_real(binding->real, frame, plan->stack_word_count);
    if (UNLIKELY(link_mode() == MODE_UNLINKED))
        link_connect_once();
    if (UNLIKELY(opengl_is_attached)) {
        if (!opengl_hooking || !link_is_live())
            return opengl_call_real(binding->real, frame, plan->stack_word_count);
        opengl_assume_context(thread, binding, plan);
        opengl_dispatch_hook_current();
    }
    thread_set_depth(thread, thread->depth + 1);
    struct opengl_result result = LIKELY(plan->is_plain) ? run_plain(thread, binding, plan, frame)
                                  : UNLIKELY(link_has_option(LINK_DEBUGGED))
                                      ? run_debugged(thread, binding, plan, frame)
                                      : run_with_duties(thread, binding, plan, frame, NULL);
    thread_set_depth(thread, thread->depth - 1);
    return result;
}
