// OpenGL's draws one by one, and by their size.
#include "api/opengl_names.h"
#include "model/graphics.h"
#include "views/view.h"

#include <inttypes.h>

#define START_COLUMN 7

static const struct column draw_columns[] = {
    {"call_id", COLUMN_INTEGER, "Its call; of glBegin and glEnd, the latter"},
    {"pid", COLUMN_INTEGER, "Process", true},
    {"tid", COLUMN_INTEGER, "Thread", true},
    {"context", COLUMN_TEXT, "OpenGL context", true},
    {"frame", COLUMN_INTEGER, "NULL where its frame was not seen whole"},
    {"kind", COLUMN_TEXT, "draw, clear, blit or dispatch", true},
    {"name", COLUMN_TEXT, "API function; --name matches this or the group"},
    [START_COLUMN] = {"start_ns", COLUMN_TIME, "When it was called"},
    {"duration_ns", COLUMN_DURATION, "Time in the call"},
    {"gpu_start_ns", COLUMN_TIME, "The GPU's timestamp before it", true},
    {"gpu_ns", COLUMN_DURATION, "From that to the one after it"},
    {"source", COLUMN_TEXT, "Of the GPU time: measured or unavailable", true},
    {"mode", COLUMN_TEXT, "The kind of primitive"},
    {"vertices", COLUMN_COUNT, "In one instance; NULL for a display list or an indirect draw"},
    {"instances", COLUMN_COUNT, "Times that they were drawn", true},
    {"debug_group", COLUMN_TEXT, "The innermost around it"},
};

struct draw_cursor {
    const struct graphics *graphics;
};

static uint64_t open_draws(void *memory, struct model *model)
{
    struct draw_cursor *cursor = memory;
    cursor->graphics = model_graphics(model);
    uint64_t count = 0;
    FOR_EACH (context, &cursor->graphics->contexts)
        count += (*context)->draws.count;
    return count;
}

static const struct draw *draw_at(const struct draw_cursor *cursor, uint64_t row)
{
    struct graphics_context *const *context = cursor->graphics->contexts.items;
    while (row >= (*context)->draws.count)
        row -= (*context++)->draws.count;
    return &(*context)->draws.items[row];
}

static struct cell draw_cell(void *cursor, uint64_t row, size_t column)
{
    const struct draw *draw = draw_at(cursor, row);
    const struct object *context = draw->context->object;
    if (strcmp(draw_columns[column].name, "mode") == 0)
        return cell_text(opengl_enum_name("PrimitiveType", (uint64_t)draw->mode));
    const struct cell cells[LENGTH(draw_columns)] = {
        cell_call(draw->call_id),
        cell_integer(context->process->pid),
        cell_integer(draw->tid),
        cell_text(context->label),
        cell_integer(draw->frame),
        cell_text(draw_kind_name(draw)),
        cell_text(draw->function->name),
        cell_integer(draw->call.start_ns),
        cell_integer(draw->call.end_ns - draw->call.start_ns),
        cell_integer(draw->gpu.start_ns),
        cell_integer(time_between(draw->gpu.start_ns, draw->gpu.end_ns)),
        cell_text(draw->gpu.start_ns == NULL_INTEGER ? "unavailable" : "measured"),
        cell_null(),
        cell_integer(draw->vertices),
        cell_integer(draw->instances),
        cell_text(draw->group),
    };
    return cells[column];
}

static bool draw_row_matches(void *cursor, uint64_t row, const struct filter *filter)
{
    return draw_matches(draw_at(cursor, row), filter);
}

const struct view draws_view = {
    .name = "draws",
    .summary = "Every OpenGL draw, clear, blit and dispatch, with its GPU time",
    .columns = draw_columns,
    .column_count = LENGTH(draw_columns),
    .gap_subject = "opencl opengl",
    .time_column = START_COLUMN,
    .rows = &(const struct row_reader){sizeof(struct draw_cursor), open_draws, NULL, draw_cell,
                                       draw_row_matches},
    .add_notes = graphics_add_notes,
};

static const struct column batch_columns[] = {
    {"size", COLUMN_TEXT, "Vertices in a draw, over all its instances"},
    {"draws", COLUMN_COUNT, "Draws of that size"},
    {"draws_percent", COLUMN_PERCENT, "Of all draws"},
    {"vertices", COLUMN_COUNT, "Their vertices"},
    {"vertices_percent", COLUMN_PERCENT, "Of all that are known"},
    {"total_ns", COLUMN_DURATION, "Time in their calls"},
    {"gpu_ns", COLUMN_DURATION, "GPU time of those that have one"},
    {"call_id", COLUMN_INTEGER, "The first of them", true},
};

// One for each power of ten, and one for draws of unknown size.
#define BATCH_COUNT 20

struct batch_total {
    int64_t vertices, gpu_ns;
    int64_t draws, total_ns, call_id;
};

static size_t batch_of(int64_t vertices)
{
    size_t digits = 0;
    while ((vertices /= 10) > 0)
        digits++;
    return digits;
}

static void add_to_batch(struct batch_total *total, const struct draw *draw)
{
    if (!total->draws)
        *total = (struct batch_total){NULL_INTEGER, NULL_INTEGER, .call_id = draw->call_id};
    total->draws++;
    amount_add(&total->vertices, draw_vertex_total(draw));
    amount_add(&total->total_ns, draw->call.end_ns - draw->call.start_ns);
    amount_add(&total->gpu_ns, time_between(draw->gpu.start_ns, draw->gpu.end_ns));
}

static bool fill_batches(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    struct batch_total totals[BATCH_COUNT] = {0};
    struct batch_total all = {0};
    FOR_EACH (context, &model_graphics(model)->contexts) {
        FOR_EACH (draw, &(*context)->draws) {
            if (draw->kind != WORK_DRAW || !draw_matches(draw, filter))
                continue;
            int64_t vertices = draw_vertex_total(draw);
            add_to_batch(&totals[vertices < 0 ? BATCH_COUNT - 1 : batch_of(vertices)], draw);
            add_to_batch(&all, draw);
        }
    }
    uint64_t least = 1;
    for (size_t index = 0; index < BATCH_COUNT; index++, least *= 10) {
        const struct batch_total *total = &totals[index];
        char size[48] = "unknown";
        if (index < BATCH_COUNT - 1)
            snprintf(size, sizeof size, "%" PRIu64 " to %" PRIu64, index ? least : 0,
                     least * 10 - 1);
        if (total->draws)
            TABLE_ADD(table, cell_text(size), cell_integer(total->draws),
                      cell_ratio(total->draws, all.draws, 100), cell_integer(total->vertices),
                      cell_ratio(total->vertices, all.vertices, 100), cell_integer(total->total_ns),
                      cell_integer(total->gpu_ns), cell_call(total->call_id));
    }
    if (totals[BATCH_COUNT - 1].draws)
        table_note(table, "the size of a display list or an indirect draw is not in its call");
    return true;
}

const struct view batches_view = {
    .name = "batches",
    .summary = "OpenGL's draws by their number of vertices",
    .columns = batch_columns,
    .column_count = LENGTH(batch_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_batches,
    .add_notes = graphics_add_notes,
};
