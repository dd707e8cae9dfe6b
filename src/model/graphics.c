#include "model/graphics.h"

#include "capture/opengl_tables.h"
#include "model/spans.h"
#include "table/units.h"

#define GROUP_DEPTH_LIMIT 256

// A row of `opengl_work`. A draw's own members go straight into its context.
struct event {
    int64_t start_ns, end_ns;
    int64_t call_id, tid;
    int64_t calls; // NULL where the row before was lost
    int64_t redundant_calls;
    uint32_t kind;
    uint32_t index; // of a draw, or of a group's name
};

struct gathered {
    struct graphics_context *context;
    ARRAY(struct event) events;
    struct map draws_by_serial;
    bool has_kind[WORK_POP_GROUP + 1];
};

struct builder {
    struct model *model;
    struct graphics *graphics;
    struct map by_object;
    ARRAY(struct gathered) all;
};

// Process and context lead both tables.
static struct gathered *gathered_for(struct builder *builder, struct scan *scan, size_t row)
{
    struct objects *objects = model_objects(builder->model);
    const struct object *object =
        objects_require(objects, objects_process(objects, scan_integer(scan, WORK_PROCESS, row)),
                        OBJECT_GL_CONTEXT, scan_integer(scan, WORK_CONTEXT, row));
    struct gathered *gathered =
        MAP_ITEM(&builder->by_object, &builder->all, (uintptr_t)object, (struct gathered){0});
    if (!gathered->context) {
        gathered->context = NEW(struct graphics_context);
        gathered->context->object = object;
        array_push(&builder->graphics->contexts, gathered->context);
    }
    return gathered;
}

static int64_t amount_at(struct scan *scan, size_t column, size_t row)
{
    return amount_bounded(scan_integer(scan, column, row));
}

static uint32_t add_draw(struct builder *builder, struct gathered *gathered,
                         const struct event *event, struct scan *scan, size_t row)
{
    struct graphics_context *context = gathered->context;
    const struct api_function *function =
        functions_find(model_functions(builder->model), scan_integer(scan, WORK_FUNCTION, row));
    int64_t serial = scan_integer(scan, WORK_SERIAL, row);
    if (serial > 0) {
        *map_insert(&gathered->draws_by_serial, (uint64_t)serial) = context->draws.count;
        context->untimed_count++;
    }
    array_push(&context->draws, (struct draw){context, function, event->kind, event->call_id,
                                              event->tid, .call = {event->start_ns, event->end_ns},
                                              .gpu = {NULL_INTEGER, NULL_INTEGER},
                                              .mode = scan_integer(scan, WORK_MODE, row),
                                              .vertices = amount_at(scan, WORK_VERTICES, row),
                                              .instances = amount_at(scan, WORK_INSTANCES, row),
                                              .frame = NULL_INTEGER});
    return (uint32_t)context->draws.count - 1;
}

static void read_work(struct builder *builder)
{
    AUTO(scan_close) struct scan scan = scan_open(builder->model->capture, &work_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t kind = scan_integer(&scan, WORK_KIND, row);
        if (kind < WORK_DRAW || kind > WORK_POP_GROUP)
            continue;
        struct gathered *gathered = gathered_for(builder, &scan, row);
        struct span span = span_from(scan_integer(&scan, WORK_START, row),
                                     GREATER(scan_integer(&scan, WORK_DURATION, row), 0));
        struct event event = {span.start_ns,
                              span.end_ns,
                              GREATER(scan_integer(&scan, WORK_CALL_ID, row), 0),
                              scan_integer(&scan, WORK_TID, row),
                              amount_at(&scan, WORK_CALLS, row),
                              GREATER(amount_at(&scan, WORK_REDUNDANT_CALLS, row), 0),
                              (uint32_t)kind};
        if (kind <= WORK_BLIT)
            event.index = add_draw(builder, gathered, &event, &scan, row);
        else if (kind == WORK_PUSH_GROUP)
            event.index =
                (uint32_t)intern_text(&builder->graphics->names, scan_text(&scan, WORK_NAME, row));
        gathered->has_kind[kind] = true;
        array_push(&gathered->events, event);
    }
}

static void read_times(struct builder *builder)
{
    AUTO(scan_close) struct scan scan = scan_open(builder->model->capture, &work_times_table);
    SCAN_EACH_ROW (row, &scan) {
        struct gathered *gathered = gathered_for(builder, &scan, row);
        const uint64_t *index = map_find(&gathered->draws_by_serial,
                                         (uint64_t)scan_integer(&scan, WORK_TIME_SERIAL, row));
        struct draw *draw = index ? &gathered->context->draws.items[*index] : NULL;
        int64_t duration_ns = scan_integer(&scan, WORK_TIME_DURATION, row);
        if (!draw || draw->gpu.start_ns != NULL_INTEGER || duration_ns < 0)
            continue;
        // The two clocks are read a little apart, and nothing runs before it is asked for.
        draw->gpu = span_from(
            GREATER(scan_integer(&scan, WORK_TIME_START, row), draw->call.start_ns), duration_ns);
        gathered->context->untimed_count--;
    }
}

static struct stretch begin_stretch(const struct graphics_context *context, int64_t start_ns)
{
    return (struct stretch){context, .span = {start_ns, start_ns},
                            .gpu = {NULL_INTEGER, NULL_INTEGER}, .longest_call_id = NULL_INTEGER,
                            .longest_ns = NULL_INTEGER};
}

static void add_or_lose(int64_t *total, int64_t amount)
{
    if (amount == NULL_INTEGER || *total == NULL_INTEGER)
        *total = NULL_INTEGER;
    else
        amount_add(total, amount);
}

static void extend(struct stretch *stretch, const struct event *event, const struct draw *draw)
{
    stretch->span.end_ns = GREATER(stretch->span.end_ns, event->end_ns);
    amount_add(&stretch->calls, event->calls);
    amount_add(&stretch->redundant_calls, event->redundant_calls);
    if (!draw)
        return;
    int64_t gpu_ns = time_between(draw->gpu.start_ns, draw->gpu.end_ns);
    add_or_lose(&stretch->gpu_ns, gpu_ns);
    stretch->draws += draw->kind == WORK_DRAW;
    if (draw->kind == WORK_DRAW)
        add_or_lose(&stretch->vertices, draw_vertex_total(draw));
    if (gpu_ns == NULL_INTEGER)
        return;
    if (stretch->gpu.start_ns == NULL_INTEGER)
        stretch->gpu = draw->gpu;
    stretch->gpu.end_ns = GREATER(stretch->gpu.end_ns, draw->gpu.end_ns);
    if (gpu_ns > stretch->longest_ns) {
        stretch->longest_ns = gpu_ns;
        stretch->longest_call_id = draw->call_id;
    }
}

static struct draw *draw_of(const struct gathered *gathered, const struct event *event)
{
    return event->kind <= WORK_BLIT ? &gathered->context->draws.items[event->index] : NULL;
}

static bool reaches_out_of_window(const struct run *run, struct span span)
{
    const span_list pauses = {run->pauses.items, run->pauses.count};
    size_t next = spans_first_after(&pauses, span.start_ns);
    return run_keeps_last(run) && next < pauses.count && pauses.items[next].start_ns < span.end_ns;
}

// The first frame starts at its first draw: what came before is loading. One of which a part
// may not have been recorded is left out.
static void find_frames(const struct run *run, const struct gathered *gathered)
{
    struct graphics_context *context = gathered->context;
    for (enum work_kind kind = WORK_FLUSH; kind >= WORK_SWAP; kind--)
        context->frame_end = gathered->has_kind[kind] ? kind : context->frame_end;
    struct stretch frame = {0};
    const struct event *first = NULL; // draw of the frame
    int64_t previous_end_ns = GREATER(context->object->created_ns, 0);
    bool is_whole = true;
    FOR_EACH (event, &gathered->events) {
        struct draw *draw = draw_of(gathered, event);
        is_whole &= event->calls != NULL_INTEGER;
        bool is_end = event->kind == context->frame_end && (first || event->kind == WORK_SWAP);
        first = first ?: draw ? event : NULL;
        if (frame.context) {
            extend(&frame, event, draw);
        } else if (draw || is_end) {
            frame = begin_stretch(context, event->start_ns);
            extend(&frame, &(struct event){.end_ns = event->end_ns, .calls = 1}, draw);
        }
        if (!is_end)
            continue;
        if (is_whole &&
            !reaches_out_of_window(run, (struct span){previous_end_ns, event->end_ns})) {
            frame.number = (int64_t)context->frames.count + 1;
            frame.call_id = event->call_id;
            frame.tid = event->tid;
            array_push(&context->frames, frame);
            for (; first && first < event; first++)
                if (draw_of(gathered, first))
                    draw_of(gathered, first)->frame = frame.number;
        }
        first = NULL;
        is_whole = true;
        frame = begin_stretch(context, previous_end_ns = event->end_ns);
    }
}

static void find_groups(const struct graphics *graphics, const struct gathered *gathered)
{
    struct graphics_context *context = gathered->context;
    size_t open[GROUP_DEPTH_LIMIT];
    size_t depth = 0;
    FOR_EACH (event, &gathered->events) {
        struct draw *draw = draw_of(gathered, event);
        // Any of them may have been popped meanwhile.
        depth = event->calls == NULL_INTEGER ? 0 : depth;
        for (size_t level = 0; level < LESSER(depth, LENGTH(open)); level++) {
            extend(&context->groups.items[open[level]], event, draw);
            if (draw)
                draw->group = context->groups.items[open[level]].name;
        }
        depth -= depth && event->kind == WORK_POP_GROUP;
        if (event->kind != WORK_PUSH_GROUP || depth++ >= LENGTH(open))
            continue;
        open[depth - 1] = context->groups.count;
        struct stretch *group =
            array_push(&context->groups, begin_stretch(context, event->start_ns));
        group->name = interned_text(&graphics->names, event->index);
        group->number = (int64_t)depth - 1;
        group->tid = event->tid;
        group->call_id = event->call_id;
    }
}

static int compare_events(const void *first_item, const void *second_item)
{
    const struct event *first = first_item;
    const struct event *second = second_item;
    return COMPARE(first->start_ns, second->start_ns) ?: COMPARE(first->call_id, second->call_id);
}

static int compare_draws(const void *first_item, const void *second_item)
{
    const struct draw *first = first_item;
    const struct draw *second = second_item;
    return COMPARE(first->call.start_ns, second->call.start_ns)
               ?: COMPARE(first->call_id, second->call_id);
}

// Only a context that has moved between threads is out of order.
static bool is_in_order(const struct gathered *gathered)
{
    for (size_t index = 1; index < gathered->events.count; index++)
        if (gathered->events.items[index].start_ns < gathered->events.items[index - 1].start_ns)
            return false;
    return true;
}

static int compare_contexts(const void *first_item, const void *second_item)
{
    return COMPARE((*(struct graphics_context *const *)first_item)->object->id,
                   (*(struct graphics_context *const *)second_item)->object->id);
}

static void build_graphics(struct model *model, void *part)
{
    struct builder builder = {model, part};
    read_work(&builder);
    read_times(&builder);
    FOR_EACH (gathered, &builder.all) {
        bool needs_sorting = !is_in_order(gathered);
        if (needs_sorting)
            array_sort(&gathered->events, compare_events);
        find_frames(model_run(model), gathered);
        find_groups(builder.graphics, gathered);
        if (needs_sorting)
            array_sort(&gathered->context->draws, compare_draws);
        array_free(&gathered->events);
        map_free(&gathered->draws_by_serial);
    }
    array_sort(&builder.graphics->contexts, compare_contexts);
    array_free(&builder.all);
    map_free(&builder.by_object);
}

static void free_graphics(void *part)
{
    struct graphics *graphics = part;
    FOR_EACH (context, &graphics->contexts) {
        array_free(&(*context)->draws);
        array_free(&(*context)->frames);
        array_free(&(*context)->groups);
        free(*context);
    }
    array_free(&graphics->contexts);
    intern_free(&graphics->names);
}

const struct graphics *model_graphics(struct model *model)
{
    static const struct model_part part = {sizeof(struct graphics), build_graphics, free_graphics};
    return model_get(model, &part);
}

bool draw_matches(const struct draw *draw, const struct filter *filter)
{
    return filter_has_thread(filter, draw->context->object->process->pid, draw->tid) &&
           filter_has_span(filter, draw->call.start_ns, draw->call.end_ns) &&
           (filter_has_name(filter, draw->function->name) ||
            (draw->group && filter_has_name(filter, draw->group)));
}

int64_t draw_vertex_total(const struct draw *draw)
{
    int64_t total;
    if (draw->vertices == NULL_INTEGER || draw->instances == NULL_INTEGER)
        return NULL_INTEGER;
    return __builtin_mul_overflow(draw->vertices, draw->instances, &total) ? TIME_LIMIT_NS
                                                                           : amount_bounded(total);
}

const char *draw_kind_name(const struct draw *draw)
{
    return (const char *const[]){"draw", "clear", "dispatch", "blit"}[draw->kind - WORK_DRAW];
}

const char *graphics_renderer(const struct graphics_context *context)
{
    return object_property(context->object, "GL_RENDERER", NULL) ?: "OpenGL";
}

void graphics_add_notes(struct model *model, struct table *table)
{
    const struct graphics *graphics = model_graphics(model);
    if (!graphics->contexts.count)
        table_note(table, "the capture has no OpenGL draws; record them with --opengl");
    else if (run_fact(model_run(model), "device_times"))
        table_note(table, "draws have no GPU times, as timing was turned off");
    FOR_EACH (item, &graphics->contexts) {
        const struct graphics_context *context = *item;
        const char *label = context->object->label;
        if (context->draws.count && !context->frame_end)
            table_note(table, "%s has no frames: it never swaps, finishes or flushes", label);
        else if (context->frames.count && context->frame_end != WORK_SWAP)
            table_note(table, "%s never swaps, so its frames end at each %s after a draw", label,
                       context->frame_end == WORK_FINISH ? "glFinish" : "glFlush");
        if (context->untimed_count > 0)
            table_note(table,
                       "%s has draws without GPU times (%s): it was let go or destroyed, or "
                       "recording ended, with their queries in flight; glFinish brings them in",
                       label, units_count(context->untimed_count).text);
        if (strstr(graphics_renderer(context), "llvmpipe") &&
            !run_fact(model_run(model), "device_times"))
            table_note(table, "llvmpipe draws tile by tile, so a draw's GPU time is that of its "
                              "last tile; frame times are whole");
    }
}
