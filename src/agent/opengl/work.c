// Draws and the like, and the calls that end frames and bound debug groups.
#include "agent/opengl/attaching.h"
#include "agent/opengl/call.h"

atomic_bool opengl_has_open_lists;

static struct work_record new_record(void)
{
    return (struct work_record){.mode = INT64_MIN, .vertices = INT64_MIN, .instances = INT64_MIN};
}

static void write_work(const struct opengl_call *call, enum work_kind kind,
                       struct work_record record, struct text name)
{
    struct opengl_context *context = call->context;
    record.context = context->number;
    record.calls = context->has_missed_work ? (uint64_t)INT64_MIN : context->call_count;
    context->has_missed_work = !call->is_recorded;
    record.redundant_calls = context->redundant_count;
    context->call_count = context->redundant_count = 0;
    if (call->is_recorded)
        thread_write(
            call->thread,
            &(struct record){RECORD_WORK, FLAG_OF_LAST_CALL, kind, RECORD_WORDS(record), {name}});
}

static int64_t number_at(const struct opengl_call *call, int index)
{
    return (GLint)opengl_argument(call, (size_t)index);
}

// Those of an indirect draw are in a buffer, and those of a display list are the driver's.
static int64_t count_vertices(const struct opengl_call *call)
{
    const struct opengl_plan *plan = call->plan;
    if (plan->count < 0 || plan->mode < 0)
        return INT64_MIN;
    if (plan->signature.parameters[plan->count].type == TYPE_INT)
        return GREATER(number_at(call, plan->count), 0);
    uint64_t address = opengl_argument(call, (size_t)plan->count);
    int64_t draw_count = plan->draw_count < 0 ? -1 : number_at(call, plan->draw_count);
    if (draw_count < 0 ||
        !thread_can_read(call->thread, address, (size_t)draw_count * sizeof(GLsizei)))
        return INT64_MIN;
    int64_t total = 0;
    for (int64_t index = 0; index < draw_count; index++)
        total += GREATER(((const GLsizei *)address)[index], 0);
    return total;
}

static void start_work(struct opengl_call *call)
{
    if (opengl_may_ask(call->context) && !opengl_has_open_lists)
        opengl_timers_start(call->thread, call->context);
}

static void end_work(struct opengl_call *call)
{
    const struct opengl_plan *plan = call->plan;
    if (call->context->is_in_list || call->context->is_in_primitive)
        return;
    struct work_record record = new_record();
    record.serial = opengl_timers_stop(call->context);
    if (plan->mode >= 0 && plan->signature.parameters[plan->mode].type == TYPE_GL_ENUM)
        record.mode = number_at(call, plan->mode);
    record.vertices = count_vertices(call);
    if (plan->instance_count >= 0)
        record.instances = GREATER(number_at(call, plan->instance_count), 0);
    else if (record.vertices != INT64_MIN)
        record.instances = 1;
    enum opengl_kind kind = plan->function.kind;
    write_work(call,
               kind == OPENGL_KIND_DRAW       ? WORK_DRAW
               : kind == OPENGL_KIND_CLEAR    ? WORK_CLEAR
               : kind == OPENGL_KIND_DISPATCH ? WORK_DISPATCH
                                              : WORK_BLIT,
               record, (struct text){0});
}

const struct opengl_duty_steps opengl_work_duty = {.before = start_work, .after = end_work};

static void begin_primitive(struct opengl_call *call)
{
    struct opengl_context *context = call->context;
    if (context->is_in_primitive)
        return;
    context->is_in_primitive = true;
    context->primitive_mode = (GLenum)opengl_argument(call, 0);
    context->primitive_ticks = call->start_ticks;
    context->vertex_count = 0;
}

const struct opengl_duty_steps opengl_begin_duty = {.before = start_work, .after = begin_primitive};

static void note_open_list(const struct opengl_call *call)
{
    if (!atomic_exchange(&opengl_has_open_lists, true))
        opengl_write_gap(
            call->thread,
            "a display list leaves glBegin or glEnd to its caller, so later draws have "
            "no GPU times",
            "keep each glBegin with its glEnd");
}

static void end_primitive(struct opengl_call *call)
{
    struct opengl_context *context = call->context;
    bool was_begun = context->is_in_primitive;
    context->is_in_primitive = false;
    if (context->is_in_list && !was_begun)
        note_open_list(call);
    if (context->is_in_list || !was_begun)
        return;
    write_work(call, WORK_DRAW,
               (struct work_record){opengl_timers_stop(context),
                                    .start_ticks = context->primitive_ticks,
                                    .mode = context->primitive_mode,
                                    .vertices = (int64_t)context->vertex_count, .instances = 1},
               (struct text){0});
}

const struct opengl_duty_steps opengl_end_duty = {.after = end_primitive};

static void note_list(struct opengl_call *call)
{
    struct opengl_context *context = call->context;
    if (context->is_in_list && context->is_in_primitive) {
        note_open_list(call);
        context->is_in_primitive = false;
    }
    // The core profile refuses to begin one.
    context->is_in_list = call->plan->function.duty == OPENGL_DUTY_NEW_LIST &&
                          (context->is_in_list || opengl_is_attached ||
                           (opengl_may_ask(context) && context->gl.has_old_functions &&
                            opengl_driver_integer(&context->gl, GL_LIST_INDEX)));
}

const struct opengl_duty_steps opengl_list_duty = {.after = note_list};

static void note_boundary(struct opengl_call *call)
{
    enum opengl_duty duty = call->plan->function.duty;
    call->context->has_swapped |= duty == OPENGL_DUTY_SWAP;
    write_work(call,
               duty == OPENGL_DUTY_SWAP     ? WORK_SWAP
               : duty == OPENGL_DUTY_FINISH ? WORK_FINISH
                                            : WORK_FLUSH,
               new_record(), (struct text){0});
    opengl_timers_collect(call->thread, call->context, 0);
}

const struct opengl_duty_steps opengl_boundary_duty = {.after = note_boundary};

static void note_group(struct opengl_call *call)
{
    bool begins = call->plan->function.duty == OPENGL_DUTY_PUSH_GROUP;
    write_work(call, begins ? WORK_PUSH_GROUP : WORK_POP_GROUP, new_record(),
               begins ? opengl_given_text(call) : (struct text){0});
}

const struct opengl_duty_steps opengl_group_duty = {.after = note_group};
