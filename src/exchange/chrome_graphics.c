// OpenGL's frames, debug groups and draws, on tracks of their context.
#include "exchange/chrome_events.h"
#include "model/graphics.h"
#include "table/units.h"

#include <inttypes.h>

static struct trace_track add_track(struct trace *trace, int64_t pid,
                                    const struct graphics_context *context, const char *what)
{
    AUTO_FREE char *name = memory_format("%s %s", context->object->label, what);
    return trace_add_track(trace, pid, name);
}

static void begin_slice(struct trace *trace, const char *name, struct trace_track track,
                        struct span span, int64_t call_id)
{
    trace_begin(trace, 'X', "opengl", name, track);
    trace_put_span(trace, span);
    TRACE_PUT(trace, ",\"args\":{\"call_id\":");
    units_append_integer(trace->out, call_id);
}

static void write_stretches(struct trace *trace, int64_t pid, const stretch_list *stretches,
                            const char *what)
{
    struct trace_track track = {0};
    FOR_EACH (stretch, stretches) {
        if (!stretch_matches(stretch, trace->job->filter) || !export_goes_on(trace->job))
            continue;
        char frame[32];
        snprintf(frame, sizeof frame, "frame %" PRId64, stretch->number);
        track = track.pid ? track : add_track(trace, pid, stretch->context, what);
        begin_slice(trace, stretch->name ?: frame, track, stretch->span, stretch->call_id);
        trace_put_cell(trace, "gpu_ns", cell_integer(stretch->gpu_ns));
        trace_put_cell(trace, "draws", cell_integer(stretch->draws));
        trace_put_cell(trace, "vertices", cell_integer(stretch->vertices));
        TRACE_PUT(trace, "}}");
    }
}

static void write_draws(struct trace *trace, int64_t pid, const struct graphics_context *context)
{
    struct trace_track track = {0};
    int64_t last_end_ns = 0;
    FOR_EACH (draw, &context->draws) {
        if (draw->gpu.start_ns == NULL_INTEGER || !draw_matches(draw, trace->job->filter) ||
            !export_goes_on(trace->job))
            continue;
        // Slices on a track must nest, and the clocks' readings may differ by microseconds.
        struct span span = {GREATER(draw->gpu.start_ns, last_end_ns)};
        last_end_ns = span.end_ns = GREATER(draw->gpu.end_ns, span.start_ns);
        track = track.pid ? track : add_track(trace, pid, context, "draws");
        begin_slice(trace, draw->function->name, track, span, draw->call_id);
        trace_put_cell(trace, "gpu_ns", cell_integer(draw->gpu.end_ns - draw->gpu.start_ns));
        trace_put_cell(trace, "frame", cell_integer(draw->frame));
        trace_put_cell(trace, "vertices", cell_integer(draw_vertex_total(draw)));
        TRACE_PUT(trace, "}}");
    }
}

void trace_write_graphics(struct trace *trace)
{
    const struct graphics *graphics = model_graphics(trace->job->model);
    FOR_EACH (item, &graphics->contexts) {
        const struct graphics_context *context = *item;
        if (!filter_has_process(trace->job->filter, context->object->process->pid))
            continue;
        int64_t pid = trace_add_process(trace, graphics_renderer(context));
        write_stretches(trace, pid, &context->frames, "frames");
        write_stretches(trace, pid, &context->groups, "debug groups");
        write_draws(trace, pid, context);
    }
    if (graphics->contexts.count)
        graphics_add_notes(trace->job->model, trace->job->notes);
}
