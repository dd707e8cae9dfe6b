#include "server/request.h"

#include "capture/cpu_tables.h"
#include "capture/opencl_tables.h"
#include "capture/opengl_tables.h"
#include "capture/replay_tables.h"
#include "model/readings.h"
#include "model/run.h"
#include "model/snapshots.h"
#include "views/timeline.h"

#define TRACK_LIMIT 512

static bool has_kept_snapshots(struct model *model)
{
    FOR_EACH (snapshot, &model_snapshots(model)->all)
        if (snapshot->is_kept)
            return true;
    return false;
}

bool answer_run(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"command", COLUMN_TEXT},
        {"end_ns", COLUMN_TIME},
        {"is_whole", COLUMN_INTEGER},
        {"size_bytes", COLUMN_BYTES},
        {"has_samples", COLUMN_INTEGER},
        {"has_calls", COLUMN_INTEGER},
        {"has_power", COLUMN_INTEGER},
        {"has_counters", COLUMN_INTEGER},
        {"has_opengl", COLUMN_INTEGER},
        {"has_ranks", COLUMN_INTEGER},
        {"has_line_counts", COLUMN_INTEGER},
        {"has_faults", COLUMN_INTEGER},
        {"has_snapshots", COLUMN_INTEGER},
    };
    const struct capture *capture = request->model->capture;
    const struct run *run = model_run(request->model);
    TABLE_ADD(REPLY_BEGIN(&request->reply, columns), cell_text(run_fact(run, "command")),
              cell_integer(run->duration_ns), cell_integer(capture->is_whole),
              cell_integer((int64_t)capture->indexed_bytes),
              cell_integer(capture_row_count(capture, &samples_table) > 0),
              cell_integer(capture_row_count(capture, &calls_table) > 0),
              cell_integer(model_readings(request->model)->components.count > 0),
              cell_integer(capture_row_count(capture, &counter_devices_table) > 0),
              cell_integer(capture_row_count(capture, &work_table) > 0),
              cell_integer(request->model->merge != NULL),
              cell_integer(capture_row_count(capture, &line_counts_table) > 0),
              cell_integer(capture_row_count(capture, &kernel_faults_table) > 0),
              cell_integer(has_kept_snapshots(request->model)));
    return true;
}

bool answer_tracks(struct request *request, UNUSED struct error *error)
{
    timeline_fill_tracks(request->model, REPLY_BEGIN(&request->reply, track_columns));
    return true;
}

static bool read_width(const struct request *request, int64_t *width, struct error *error)
{
    *width = 0;
    if (!request_count(request, "width", PICTURE_WIDTH_LIMIT, width, error))
        return false;
    const struct filter *filter = &request->filter;
    if (!*width || filter->to_ns > TIME_LIMIT_NS || filter->to_ns <= filter->from_ns)
        return fail_usage(error, "a picture needs a `width`, and a `to` that lies after `from`");
    return true;
}

bool answer_spans(struct request *request, struct error *error)
{
    AUTO(array_free) struct id_list tracks = {0};
    int64_t width;
    if (!read_width(request, &width, error) || !request_ids(request, "tracks", &tracks, error))
        return false;
    if (tracks.count > TRACK_LIMIT)
        return fail_usage(error, "a picture holds at most %d tracks", TRACK_LIMIT);
    timeline_fill_spans(request->model, &request->filter, &tracks, width,
                        REPLY_BEGIN(&request->reply, span_columns));
    return true;
}

bool answer_activity(struct request *request, struct error *error)
{
    int64_t width;
    if (!read_width(request, &width, error))
        return false;
    timeline_fill_activity(request->model, request->filter.to_ns, width,
                           REPLY_BEGIN(&request->reply, activity_columns));
    return true;
}

bool answer_search(struct request *request, struct error *error)
{
    int64_t at_ns = 0;
    int64_t is_backward = false;
    if (!request_count(request, "at", TIME_LIMIT_NS, &at_ns, error) ||
        !request_count(request, "backward", 1, &is_backward, error))
        return false;
    timeline_search(request->model, &request->filter, at_ns, is_backward,
                    REPLY_BEGIN(&request->reply, place_columns));
    return true;
}

bool answer_locate(struct request *request, struct error *error)
{
    const char *subject = request_text(request, "subject");
    int64_t id = 0;
    if (!request_count(request, "id", INT64_MAX, &id, error))
        return false;
    timeline_locate(request->model, subject ? subject : "", id,
                    REPLY_BEGIN(&request->reply, place_columns));
    return true;
}
