#include "agent/opengl/context.h"

#include "agent/manners.h"
#include "agent/opengl/attaching.h"
#include "agent/opengl/call.h"
#include "agent/opengl/libraries.h"
#include "base/clock.h"

// For the last times of a context that may never be current again.
#define PARTING_PATIENCE_NS (250 * NS_PER_MS)
// A context that is let go more often than this will be back, and waiting would slow each frame.
#define PARTING_WAIT_LIMIT 2

__thread struct opengl_context *opengl_current;
static __thread unsigned current_link_number; // during which that was set

static struct opengl_context *contexts;
static uint64_t last_number;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// No driver lets a child use its parent's contexts.
void opengl_contexts_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    opengl_current = contexts = NULL;
}

void opengl_write_gap(struct thread *thread, const char *reason, const char *remedy)
{
    thread_write(thread, &(struct record){RECORD_GAP, .value = true,
                                          .texts = {text_of(reason), text_of(remedy)}});
}

static bool is_egl(const struct opengl_call *call)
{
    return call->binding->name[0] == 'e';
}

static struct opengl_context *find(uint64_t handle)
{
    struct opengl_context *context = contexts;
    while (context && (context->handle != handle || context->is_destroyed))
        context = context->next;
    return context;
}

static struct opengl_context *add(uint64_t handle)
{
    struct opengl_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    context->share_group = context->number = ++last_number;
    context->handle = handle;
    context->next = contexts;
    return contexts = context;
}

static void announce(struct thread *thread, struct opengl_context *context, unsigned flags,
                     uint64_t partner, const char *name)
{
    context->link_number = recorder_link.number;
    struct object_record record = {context->number, link_ticks(), .related = partner,
                                   .size_bytes = INT64_MIN};
    thread_write(
        thread,
        &(struct record){
            RECORD_OBJECT, flags, OBJECT_GL_CONTEXT, RECORD_WORDS(record), {text_of(name)}});
}

static struct opengl_context *add_named(const struct opengl_call *call, uint64_t handle,
                                        uint64_t shared)
{
    const struct opengl_context *partner = shared ? find(shared) : NULL;
    struct opengl_context *context = add(handle);
    if (!context)
        return NULL;
    context->share_group = partner ? partner->share_group : context->number;
    context->display = opengl_argument(call, 0);
    context->is_egl = is_egl(call);
    context->has_missed_work =
        opengl_is_attached && call->plan->function.duty == OPENGL_DUTY_MAKE_CURRENT;
    announce(call->thread, context, opengl_record_flags(call), partner ? partner->number : 0,
             context->is_egl ? "EGL" : "GLX");
    return context;
}

// After an attach, a thread may have left its context unseen, and another may then destroy that.
static void set_current(struct opengl_context *context)
{
    if (opengl_is_attached && opengl_current)
        opengl_current->holder_count--;
    if (opengl_is_attached && context)
        context->holder_count++;
    current_link_number = recorder_link.number;
    opengl_current = context;
}

// It may be anywhere in a frame, whatever an earlier attach saw.
static void join_under_way(struct thread *thread, struct opengl_context *context)
{
    if (context->link_number == recorder_link.number)
        return;
    context->has_missed_work = true;
    context->is_in_primitive = context->is_in_list = false;
    announce(thread, context, 0, 0, "in use at the attach");
}

// Asking which is current would clear the program's EGL error. So one stands for whatever the
// thread has, under a handle that no driver can give.
void opengl_assume_context(struct thread *thread, const struct opengl_binding *binding,
                           const struct opengl_plan *plan)
{
    bool needs_one = opengl_needs_context(binding->name) || plan->function.duty == OPENGL_DUTY_SWAP;
    if (opengl_current ? current_link_number == recorder_link.number : !needs_one)
        return;
    MIND_MANNERS;
    pthread_mutex_lock(&lock);
    set_current(!needs_one ? NULL : find((uint64_t)thread) ?: add((uint64_t)thread));
    if (opengl_current)
        join_under_way(thread, opengl_current);
    pthread_mutex_unlock(&lock);
}

// A destroyed context lives on while it is current.
static void drop_unused(void)
{
    for (struct opengl_context **link = &contexts; *link;) {
        struct opengl_context *context = *link;
        if (!context->is_destroyed || context->is_current || context->holder_count) {
            link = &context->next;
            continue;
        }
        *link = context->next;
        const struct opengl_context *partner = contexts;
        while (partner && partner->share_group != context->share_group)
            partner = partner->next;
        opengl_objects_forget(context, !partner);
        free(context);
    }
}

static void note_creation(struct opengl_call *call)
{
    const struct signature *signature = &call->plan->signature;
    int shared = GREATER(GREATER(signature_index(signature, "share_context"),
                                 signature_index(signature, "share_list")),
                         signature_index(signature, "shareList"));
    if (!call->result.word)
        return;
    pthread_mutex_lock(&lock);
    add_named(call, call->result.word, shared < 0 ? 0 : opengl_argument(call, (size_t)shared));
    pthread_mutex_unlock(&lock);
    opengl_tell_of_unhooked(call->thread);
}

const struct opengl_duty_steps opengl_create_context_duty = {.after = note_creation,
                                                             .needs_no_context = true};

static void meet(struct thread *thread, struct opengl_context *context)
{
    static const struct {
        GLenum query;
        const char *name;
    } facts[] = {
        {GL_VENDOR, "GL_VENDOR"}, {GL_RENDERER, "GL_RENDERER"}, {GL_VERSION, "GL_VERSION"}};
    uint64_t start_ticks = link_ticks();
    context->was_current = true;
    context->has_driver = opengl_driver_load(&context->gl, context->is_egl);
    for (size_t index = 0; context->has_driver && index < LENGTH(facts); index++)
        opengl_write_property(
            thread, OBJECT_GL_CONTEXT, context->number, facts[index].name,
            text_of((const char *)context->gl.GetString(facts[index].query) ?: ""));
    opengl_timers_prepare(thread, context);
    thread_write_overhead(thread, start_ticks);
}

// The context is every such function's last parameter. eglReleaseThread has none.
static uint64_t wanted_handle(const struct opengl_call *call)
{
    size_t count = call->plan->signature.count;
    return count ? opengl_argument(call, count - 1) : 0;
}

static void take_leave(struct opengl_call *call)
{
    struct opengl_context *context = call->context;
    if (!context || !context->timers.count || context->handle == wanted_handle(call))
        return;
    bool waits = context->timers.wait_count < PARTING_WAIT_LIMIT;
    context->timers.wait_count += waits;
    opengl_timers_collect(call->thread, context, waits ? PARTING_PATIENCE_NS : 0);
}

static void note_current(struct opengl_call *call)
{
    uint64_t handle = wanted_handle(call);
    // Letting go of no context in one of GLX and EGL leaves the other's current.
    if (!(uint32_t)call->result.word ||
        (!handle && call->context && call->context->is_egl != is_egl(call)))
        return;
    pthread_mutex_lock(&lock);
    if (call->context)
        call->context->is_current = false;
    struct opengl_context *context = !handle ? NULL : find(handle) ?: add_named(call, handle, 0);
    if (context)
        context->is_current = true;
    if (context && opengl_is_attached)
        join_under_way(call->thread, context);
    set_current(context);
    drop_unused();
    pthread_mutex_unlock(&lock);
    if (context && !context->was_current && !opengl_is_attached)
        meet(call->thread, context);
}

const struct opengl_duty_steps opengl_make_current_duty = {
    .before = take_leave, .after = note_current, .needs_no_context = true};

// eglTerminate names only the display.
static bool is_doomed(const struct opengl_call *call, const struct opengl_context *context)
{
    return call->plan->signature.count > 1
               ? context->handle == opengl_argument(call, 1)
               : context->is_egl && context->display == opengl_argument(call, 0);
}

// Before the driver's call, after which another thread may be given the same handle.
static void note_destruction(struct opengl_call *call)
{
    if (call->context && is_doomed(call, call->context))
        opengl_timers_collect(call->thread, call->context, PARTING_PATIENCE_NS);
    pthread_mutex_lock(&lock);
    for (struct opengl_context *context = contexts; context; context = context->next) {
        if (context->is_destroyed || !is_doomed(call, context))
            continue;
        context->is_destroyed = true;
        struct release_record record = {context->number, link_ticks()};
        thread_write(call->thread, &(struct record){RECORD_RELEASE, .value = OBJECT_GL_CONTEXT,
                                                    RECORD_WORDS(record)});
    }
    drop_unused();
    pthread_mutex_unlock(&lock);
}

const struct opengl_duty_steps opengl_destroy_context_duty = {.before = note_destruction,
                                                              .needs_no_context = true};
