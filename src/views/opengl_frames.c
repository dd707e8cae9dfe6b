// OpenGL's frames, summed up and one by one; and its debug groups.
#include "base/sort.h"
#include "model/graphics.h"
#include "table/units.h"
#include "views/overview.h"

// A context's frames in the filter, from the quickest: `key` is the time and `value` the index.
struct ranking {
    struct keyed *items;
    size_t count;
    size_t capacity;
    int64_t total_ns;
    int64_t gpu_total_ns, gpu_count;
};

static struct ranking rank_frames(const struct graphics_context *context,
                                  const struct filter *filter)
{
    struct ranking ranking = {.gpu_total_ns = NULL_INTEGER};
    FOR_EACH (frame, &context->frames) {
        if (!stretch_matches(frame, filter) || !filter_has_name(filter, context->object->label))
            continue;
        int64_t duration_ns = amount_bounded(frame->span.end_ns - frame->span.start_ns);
        array_push(&ranking, (struct keyed){duration_ns, frame - context->frames.items});
        amount_add(&ranking.total_ns, duration_ns);
        amount_add(&ranking.gpu_total_ns, frame->gpu_ns);
        ranking.gpu_count += frame->gpu_ns != NULL_INTEGER;
    }
    sort_keyed(ranking.items, ranking.count);
    return ranking;
}

// By nearest rank, so it is the time of a real frame.
static int64_t percentile_ns(const struct ranking *ranking, size_t percent)
{
    return ranking->items[(ranking->count * percent + 99) / 100 - 1].key;
}

static const struct stretch *slowest(const struct graphics_context *context,
                                     const struct ranking *ranking)
{
    return &context->frames.items[ranking->items[ranking->count - 1].value];
}

static const struct column summary_columns[] = {
    {"pid", COLUMN_INTEGER, "Process", true},
    {"context", COLUMN_TEXT, "OpenGL context; --name matches this"},
    {"frames", COLUMN_COUNT, "Frames that it finished"},
    {"per_second", COLUMN_REAL, "Frames over their time"},
    {"mean_ns", COLUMN_DURATION, "Mean time of a frame", true},
    {"p50_ns", COLUMN_DURATION, "Half of the frames took at most this"},
    {"p90_ns", COLUMN_DURATION, "Nine in ten took at most this"},
    {"p99_ns", COLUMN_DURATION, "99 in 100 took at most this"},
    {"max_ns", COLUMN_DURATION, "The slowest"},
    {"slowest_frame", COLUMN_INTEGER, "Its number"},
    {"mean_gpu_ns", COLUMN_DURATION, "Of the frames whose draws all have GPU times"},
    {"call_id", COLUMN_INTEGER, "The call that ended the slowest", true},
    {"renderer", COLUMN_TEXT, "As the driver names it", true},
};

static bool fill_frame_times(struct model *model, const struct filter *filter, struct table *table,
                             UNUSED struct error *error)
{
    FOR_EACH (item, &model_graphics(model)->contexts) {
        const struct graphics_context *context = *item;
        AUTO(array_free) struct ranking ranking = rank_frames(context, filter);
        if (!ranking.count)
            continue;
        const struct stretch *worst = slowest(context, &ranking);
        int64_t count = (int64_t)ranking.count;
        TABLE_ADD(
            table, cell_integer(context->object->process->pid), cell_text(context->object->label),
            cell_integer(count), cell_ratio(count, ranking.total_ns, 1e9),
            cell_mean(ranking.total_ns, count), cell_integer(percentile_ns(&ranking, 50)),
            cell_integer(percentile_ns(&ranking, 90)), cell_integer(percentile_ns(&ranking, 99)),
            cell_integer(percentile_ns(&ranking, 100)), cell_integer(worst->number),
            cell_mean(ranking.gpu_total_ns, ranking.gpu_count), cell_call(worst->call_id),
            cell_text(graphics_renderer(context)));
    }
    return true;
}

const struct view frame_times_view = {
    .name = "frame-times",
    .table_name = "frame_times",
    .summary = "Frame rate and percentiles, by OpenGL context",
    .columns = summary_columns,
    .column_count = LENGTH(summary_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_frame_times,
    .add_notes = graphics_add_notes,
};

static const struct column opengl_frame_columns[] = {
    {"pid", COLUMN_INTEGER, "Process", true},
    {"context", COLUMN_TEXT, "OpenGL context; --name matches this"},
    {"frame", COLUMN_INTEGER, "Its number in the context, from 1"},
    {"start_ns", COLUMN_TIME, "When the frame before ended; of the first, its first draw"},
    {"end_ns", COLUMN_TIME, "When its swap returned", true},
    {"duration_ns", COLUMN_DURATION, "From start to end"},
    {"percentile", COLUMN_PERCENT, "Of the frames shown, those that took no longer"},
    {"gpu_ns", COLUMN_DURATION, "Its draws' GPU times, summed; NULL if any lacks one"},
    {"draws", COLUMN_COUNT, "Draw calls"},
    {"vertices", COLUMN_COUNT, "NULL with a display list or an indirect draw"},
    {"calls", COLUMN_COUNT, "OpenGL calls"},
    {"redundant_calls", COLUMN_COUNT, "Those that set what was set already", true},
    {"longest_draw_id", COLUMN_INTEGER, "The call of the draw that took the GPU longest", true},
    {"swap_id", COLUMN_INTEGER, "The call that ended it", true},
};

static void note_slowest(const struct graphics_context *context, const struct ranking *ranking,
                         struct table *table)
{
    const struct stretch *worst = slowest(context, ranking);
    table_note(table,
               "%s: median %s, 90th percentile %s, 99th %s; look into the slowest with "
               "`--from %.9f --to %.9f` in the views draws, api or functions",
               context->object->label, units_duration(percentile_ns(ranking, 50)).text,
               units_duration(percentile_ns(ranking, 90)).text,
               units_duration(percentile_ns(ranking, 99)).text,
               (double)(worst->span.start_ns + 1) / 1e9, (double)worst->span.end_ns / 1e9);
}

static bool fill_frames(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    FOR_EACH (item, &model_graphics(model)->contexts) {
        const struct graphics_context *context = *item;
        AUTO(array_free) struct ranking ranking = rank_frames(context, filter);
        if (ranking.count)
            note_slowest(context, &ranking, table);
        for (size_t place = ranking.count, rank = place; place-- > 0;) {
            const struct stretch *frame = &context->frames.items[ranking.items[place].value];
            rank = ranking.items[place].key == ranking.items[rank - 1].key ? rank : place + 1;
            if (!TABLE_ADD(table, cell_integer(context->object->process->pid),
                           cell_text(context->object->label), cell_integer(frame->number),
                           cell_integer(frame->span.start_ns), cell_integer(frame->span.end_ns),
                           cell_integer(ranking.items[place].key),
                           cell_ratio((int64_t)rank, (int64_t)ranking.count, 100),
                           cell_integer(frame->gpu_ns), cell_integer(frame->draws),
                           cell_integer(frame->vertices), cell_integer(frame->calls),
                           cell_integer(frame->redundant_calls), cell_call(frame->longest_call_id),
                           cell_call(frame->call_id)))
                return true;
        }
    }
    return true;
}

const struct view frames_view = {
    .name = "frames",
    .summary = "OpenGL's frames, the slowest first",
    .columns = opengl_frame_columns,
    .column_count = LENGTH(opengl_frame_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_frames,
    .add_notes = graphics_add_notes,
};

void overview_add_frames(struct overview *overview)
{
    size_t row_count = 0;
    FOR_EACH (item, &model_graphics(overview->model)->contexts) {
        AUTO(array_free) struct ranking ranking = rank_frames(*item, overview->filter);
        if (!ranking.count || row_count++ >= OVERVIEW_ROWS_PER_SECTION)
            continue;
        const struct stretch *worst = slowest(*item, &ranking);
        AUTO_FREE char *detail =
            memory_format("p50 %s, max %s", units_duration(percentile_ns(&ranking, 50)).text,
                          units_duration(percentile_ns(&ranking, 100)).text);
        overview_add_timed(overview, (*item)->object->label, ranking.total_ns,
                           (int64_t)ranking.count, detail, worst->call_id);
    }
}

static const struct column group_columns[] = {
    {"name", COLUMN_TEXT, "As the program gave it; --name matches this"},
    {"depth", COLUMN_INTEGER, "How many groups were open around it"},
    {"count", COLUMN_COUNT, "Times it was pushed"},
    {"total_ns", COLUMN_DURATION, "Host time from push to pop"},
    {"gpu_ns", COLUMN_DURATION, "Its draws' GPU times, summed over the times when all have one"},
    {"mean_gpu_ns", COLUMN_DURATION, "The mean of those times"},
    {"draws", COLUMN_COUNT, "Draw calls inside it"},
    {"calls", COLUMN_COUNT, "OpenGL calls after its push, with its pop"},
    {"call_id", COLUMN_INTEGER, "Its first push", true},
};

struct group_total {
    const struct stretch *first;
    int64_t gpu_ns, gpu_count;
    int64_t count, total_ns, draws, calls;
};

static bool fill_groups(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    AUTO(map_free) struct map places = {0};
    AUTO(array_free) ARRAY(struct group_total) totals = {0};
    FOR_EACH (context, &model_graphics(model)->contexts) {
        FOR_EACH (group, &(*context)->groups) {
            if (!stretch_matches(group, filter) || !filter_has_name(filter, group->name))
                continue;
            struct group_total *total =
                MAP_ITEM(&places, &totals, (uintptr_t)group->name << 8 | (uint64_t)group->number,
                         (struct group_total){group, NULL_INTEGER});
            total->count++;
            total->gpu_count += group->gpu_ns != NULL_INTEGER;
            amount_add(&total->gpu_ns, group->gpu_ns);
            amount_add(&total->total_ns, amount_bounded(group->span.end_ns - group->span.start_ns));
            amount_add(&total->draws, group->draws);
            amount_add(&total->calls, group->calls);
        }
    }
    FOR_EACH (total, &totals)
        TABLE_ADD(table, cell_text(total->first->name), cell_integer(total->first->number),
                  cell_integer(total->count), cell_integer(total->total_ns),
                  cell_integer(total->gpu_ns), cell_mean(total->gpu_ns, total->gpu_count),
                  cell_integer(total->draws), cell_integer(total->calls),
                  cell_call(total->first->call_id));
    return true;
}

const struct view debug_groups_view = {
    .name = "debug-groups",
    .table_name = "debug_groups",
    .summary = "Host and GPU time inside OpenGL's debug groups, by name",
    .columns = group_columns,
    .column_count = LENGTH(group_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_groups,
    .add_notes = graphics_add_notes,
};
