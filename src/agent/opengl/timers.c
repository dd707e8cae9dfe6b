// Times work on the GPU with a timestamp query before and after it. Timestamps, unlike elapsed-time
// queries, may lie inside the program's own. Results are only ever polled.
#include "agent/opengl/context.h"

#include "agent/manners.h"
#include "base/clock.h"
#include "protocol/channel.h"

#define CLOCK_INTERVAL_NS (250 * NS_PER_MS)
#define POLL_INTERVAL_NS (100 * NS_PER_US)
#define TIMES_PER_RECORD 64

// About 30 microseconds in ticks, and 100 in nanoseconds.
#define SHORT_GAP_TICKS 100000

static bool can_stamp(const struct opengl_driver *gl)
{
    if (!opengl_driver_is_at_least(gl, 33, NEVER_IN_ES) &&
        !opengl_driver_has_extension(gl, gl->is_embedded ? "GL_EXT_disjoint_timer_query"
                                                         : "GL_ARB_timer_query"))
        return false;
    GLint bits = 0;
    gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    // Mesa's OpenGL ES 2.0 has the queries, but will not tell the time. The context is new, so any
    // error is ours.
    GLint64 now = 0;
    if (bits && gl->GetInteger64v)
        gl->GetInteger64v(GL_TIMESTAMP, &now);
    return gl->GetError() == GL_NO_ERROR && now;
}

// All are made at once, before the program has any. disguise.c then shifts the program's names by
// their number, so it gets those that it would alone, and may choose its own.
static bool reserve_names(struct opengl_context *context)
{
    const GLuint count = TIMER_COUNT;
    AUTO_FREE GLuint *names = calloc(count, sizeof *names);
    if (!names)
        return false;
    context->gl.GenQueries((GLsizei)count, names);
    for (GLuint index = 0; index < count; index++) {
        if (names[index] - 1 >= count) {
            context->gl.DeleteQueries((GLsizei)count, names);
            return false;
        }
    }
    context->timers.name_count = count;
    return true;
}

void opengl_timers_prepare(struct thread *thread, struct opengl_context *context)
{
    const struct opengl_driver *gl = &context->gl;
    if (link_has_option(LINK_SKIPS_DEVICE_TIMES) || !link_is_live())
        return;
    if (!context->has_driver || !can_stamp(gl))
        opengl_write_gap(thread, "an OpenGL context has no timestamp queries, so no GPU times",
                         "they need OpenGL 3.3 or GL_ARB_timer_query, or OpenGL ES 3.0 with "
                         "GL_EXT_disjoint_timer_query");
    else if (!reserve_names(context))
        opengl_write_gap(thread,
                         "an OpenGL context has no GPU times: its driver does not number queries "
                         "from 1, so hetscope's could not be kept apart from the program's",
                         "report this to hetscope's maintainers, with the driver's name");
    else
        context->timers.has_query_buffers =
            opengl_driver_is_at_least(gl, 44, NEVER_IN_ES) ||
            opengl_driver_has_extension(gl, "GL_ARB_query_buffer_object");
}

static uint32_t index_at(const struct opengl_timers *timers, uint32_t place)
{
    return (timers->oldest + place) % TIMER_COUNT;
}

static void stamp(struct opengl_context *context, bool ends_work)
{
    uint32_t index = index_at(&context->timers, context->timers.count++);
    context->timers.ends_work[index] = ends_work;
    context->gl.QueryCounter(index + 1, GL_TIMESTAMP);
}

// Queries are most of what a draw costs us. Where only state was set since the last draw, a moment
// ago, the stamp after that one serves as the stamp before this.
static bool follows_at_once(const struct opengl_context *context)
{
    const unsigned quick_kinds = 1 << OPENGL_KIND_DRAW | 1 << OPENGL_KIND_STATE |
                                 1 << OPENGL_KIND_UNIFORM | 1 << OPENGL_KIND_VERTEX |
                                 1 << OPENGL_KIND_MATRIX | 1 << OPENGL_KIND_DEBUG;
    return !(context->kinds_called & ~quick_kinds) && context->timers.stopped_ticks &&
           link_ticks() - context->timers.stopped_ticks < SHORT_GAP_TICKS;
}

void opengl_timers_start(struct thread *thread, struct opengl_context *context)
{
    struct opengl_timers *timers = &context->timers;
    if (!timers->name_count || timers->is_running)
        return;
    bool has_stamp = follows_at_once(context);
    timers->stopped_ticks = 0;
    if (link_mode() != MODE_RECORDING)
        return;
    // Asking makes some drivers flush, so it is done only a few times as the ring fills.
    uint32_t due_count = GREATER(timers->polled_count + TIMER_COUNT / 8, TIMER_COUNT / 2U);
    if (timers->count >= LESSER(due_count, TIMER_COUNT - 1U)) {
        opengl_timers_collect(thread, context, 0);
        has_stamp = false;
    }
    timers->is_running = timers->count + 2 <= TIMER_COUNT;
    if (timers->is_running && !has_stamp) {
        stamp(context, false);
    } else if (!timers->is_running && !timers->has_told_of_overflow) {
        timers->has_told_of_overflow = true;
        opengl_write_gap(thread,
                         "over 4,096 draws waited for the GPU, and later ones have no times",
                         "none is needed if the draws that have times are typical");
    }
}

uint64_t opengl_timers_stop(struct opengl_context *context)
{
    struct opengl_timers *timers = &context->timers;
    if (!timers->is_running)
        return 0;
    timers->is_running = false;
    stamp(context, true);
    timers->stopped_ticks = link_ticks();
    context->kinds_called = 0;
    return ++timers->last_serial;
}

// The first reading may wait for a driver's thread to catch up; the second then comes at once.
static void read_clocks(struct opengl_context *context)
{
    struct opengl_timers *timers = &context->timers;
    int64_t now_ns = clock_now_ns();
    if (timers->clock.context && now_ns - timers->clock_read_ns < CLOCK_INTERVAL_NS)
        return;
    timers->clock_read_ns = now_ns;
    uint64_t least_ticks = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        GLint64 stamp = 0;
        uint64_t before = link_ticks();
        context->gl.GetInteger64v(GL_TIMESTAMP, &stamp);
        uint64_t ticks = link_ticks() - before;
        if (ticks < least_ticks)
            timers->clock =
                (struct work_clock){context->number, before + ticks / 2, (uint64_t)stamp};
        least_ticks = LESSER(least_ticks, ticks);
    }
}

static bool is_ready(const struct opengl_context *context, uint32_t place)
{
    GLuint is_available = false;
    context->gl.GetQueryObjectuiv(index_at(&context->timers, place) + 1, GL_QUERY_RESULT_AVAILABLE,
                                  &is_available);
    return is_available;
}

// Queries finish in order.
static uint32_t count_ready(const struct opengl_context *context, int64_t patience_ns)
{
    uint32_t low = 0;
    uint32_t high = context->timers.count - 1;
    for (int64_t deadline_ns = clock_now_ns() + patience_ns; !is_ready(context, high);) {
        if (clock_now_ns() < deadline_ns) {
            context->gl.Flush();
            futex_sleep(POLL_INTERVAL_NS);
            continue;
        }
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (is_ready(context, middle))
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }
    return high + 1;
}

static void write_times(struct thread *thread, struct opengl_context *context, uint32_t count)
{
    struct opengl_timers *timers = &context->timers;
    struct {
        struct work_clock clock;
        struct work_time times[TIMES_PER_RECORD];
    } words = {timers->clock};
    size_t time_count = 0;
    for (uint32_t place = 0; place < count; place++) {
        uint64_t before = timers->collected_stamp;
        context->gl.GetQueryObjectui64v(index_at(timers, place) + 1, GL_QUERY_RESULT,
                                        &timers->collected_stamp);
        if (timers->ends_work[index_at(timers, place)])
            words.times[time_count++] =
                (struct work_time){++timers->collected_serial, {before, timers->collected_stamp}};
    }
    thread_write(thread, &(struct record){RECORD_WORK_TIMES, .words = &words,
                                          .size_bytes = sizeof words.clock +
                                                        time_count * sizeof *words.times});
    timers->count -= count;
    // Going back to the first names keeps the driver from setting up the rest.
    timers->oldest = timers->count ? (timers->oldest + count) % TIMER_COUNT : 0;
}

void opengl_timers_collect(struct thread *thread, struct opengl_context *context,
                           int64_t patience_ns)
{
    const struct opengl_driver *gl = &context->gl;
    if (!context->timers.count || !opengl_may_ask(context) || !link_is_live())
        return;
    MIND_MANNERS;
    uint64_t start_ticks = link_ticks();
    // With a query buffer bound, results would go there.
    GLint bound =
        context->timers.has_query_buffers ? opengl_driver_integer(gl, GL_QUERY_BUFFER_BINDING) : 0;
    if (bound)
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    uint32_t ready_count = count_ready(context, patience_ns);
    if (ready_count)
        read_clocks(context);
    for (uint32_t count; (count = LESSER(ready_count, (uint32_t)TIMES_PER_RECORD));) {
        write_times(thread, context, count);
        ready_count -= count;
    }
    context->timers.polled_count = context->timers.count;
    if (bound)
        gl->BindBuffer(GL_QUERY_BUFFER, (GLuint)bound);
    thread_write_overhead(thread, start_ticks);
}
