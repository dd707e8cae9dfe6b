#include "views/timeline.h"

#include "model/timeline.h"

#include <math.h>

const struct column track_columns[] = {
    {"id", COLUMN_INTEGER}, {"kind", COLUMN_TEXT},   {"section", COLUMN_TEXT},
    {"owner", COLUMN_TEXT}, {"tid", COLUMN_INTEGER}, {"lanes", COLUMN_COUNT},
    {"unit", COLUMN_TEXT},  {"peak", COLUMN_REAL},
};

static struct cell peak_value(const struct lane *lane)
{
    AUTO(array_free) bucket_list all = {0};
    if (lane->has_values)
        lane_draw(lane, 0, TIME_LIMIT_NS, TIME_LIMIT_NS + 1, &all);
    return all.count ? cell_real(all.items[0].peak_rank) : cell_null();
}

void timeline_fill_tracks(struct model *model, struct table *table)
{
    const struct timeline *timeline = model_timeline(model);
    for (size_t id = 0; id < timeline->tracks.count; id++) {
        const struct track *track = timeline->tracks.items[id];
        const struct track_owner *owner = &track->owner;
        TABLE_ADD(table, cell_integer((int64_t)id), cell_text(track->kind->name),
                  cell_text(owner->section_name), cell_text(owner->name),
                  track->kind->side == SIDE_HOST ? cell_integer(owner->number) : cell_null(),
                  cell_integer((int64_t)track->lanes.count), cell_text(owner->unit),
                  peak_value(&track->lanes.items[0]));
    }
}

// Whether names pass the filter, each worked out once.
struct matcher {
    const struct timeline *timeline;
    const struct filter *filter;
    struct map verdicts;
};

static void matcher_free(struct matcher *matcher)
{
    map_free(&matcher->verdicts);
}

static bool matches(struct matcher *matcher, uint32_t name)
{
    const uint64_t *known = map_find(&matcher->verdicts, name);
    if (known)
        return *known;
    const char *text = interned_text(&matcher->timeline->names, name);
    return (*map_insert(&matcher->verdicts, name) = filter_has_name(matcher->filter, text));
}

const struct column span_columns[] = {
    {"track", COLUMN_INTEGER},    {"lane", COLUMN_INTEGER},    {"start_ns", COLUMN_TIME},
    {"end_ns", COLUMN_TIME},      {"count", COLUMN_COUNT},     {"busy_percent", COLUMN_PERCENT},
    {"id", COLUMN_INTEGER},       {"name_id", COLUMN_INTEGER}, {"name", COLUMN_TEXT},
    {"is_match", COLUMN_INTEGER}, {"value", COLUMN_REAL},
};

static void add_bucket(struct matcher *matcher, int64_t track, int64_t lane_number,
                       const struct lane *lane, const struct bucket *bucket, int64_t pixel_ns,
                       struct table *table)
{
    const struct slice *peak = &lane->slices.items[bucket->peak];
    uint32_t name = lane->has_values ? 0 : peak->name;
    bool is_new = !map_find(&matcher->verdicts, name);
    double share = bucket->busy_ns / (double)GREATER(bucket->end_ns - bucket->start_ns, pixel_ns);
    TABLE_ADD(table, cell_integer(track), cell_integer(lane_number), cell_integer(bucket->start_ns),
              cell_integer(bucket->end_ns), cell_integer(bucket->count),
              cell_integer((int64_t)(100 * LESSER(share, 1.0) + 0.5)),
              lane->has_values ? cell_null() : cell_integer(peak->id), cell_integer(name),
              cell_text(is_new ? interned_text(&matcher->timeline->names, name) : NULL),
              cell_integer(matches(matcher, name) || lane->has_values),
              lane->has_values ? cell_real(peak->value) : cell_null());
}

static int64_t pixel_duration_ns(int64_t range_ns, int64_t width)
{
    return (range_ns + width - 1) / width;
}

void timeline_fill_spans(struct model *model, const struct filter *filter,
                         const struct id_list *tracks, int64_t width, struct table *table)
{
    const struct timeline *timeline = model_timeline(model);
    AUTO(matcher_free) struct matcher matcher = {timeline, filter};
    AUTO(array_free) bucket_list buckets = {0};
    int64_t pixel_ns = pixel_duration_ns(filter->to_ns - filter->from_ns, width);
    FOR_EACH (id, tracks) {
        if ((uint64_t)*id >= timeline->tracks.count)
            continue;
        const struct track *track = timeline->tracks.items[*id];
        FOR_EACH (lane, &track->lanes) {
            buckets.count = 0;
            lane_draw(lane, filter->from_ns, filter->to_ns, pixel_ns, &buckets);
            FOR_EACH (bucket, &buckets)
                add_bucket(&matcher, *id, lane - track->lanes.items, lane, bucket, pixel_ns, table);
        }
    }
}

const struct column activity_columns[] = {{"host", COLUMN_REAL}, {"device", COLUMN_REAL}};

// Shares a bucket's busy time out among the pixels that it covers.
static void add_load(double *load, int64_t width, double pixel_ns, const struct bucket *bucket)
{
    double left = (double)bucket->start_ns / pixel_ns;
    double right = (double)bucket->end_ns / pixel_ns;
    double density = bucket->busy_ns / (double)GREATER(bucket->end_ns - bucket->start_ns, 1L);
    for (int64_t pixel = (int64_t)left; pixel < width && (double)pixel < right; pixel++)
        load[pixel] += density * (fmin(right, (double)pixel + 1) - fmax(left, (double)pixel));
}

void timeline_fill_activity(struct model *model, int64_t end_ns, int64_t width, struct table *table)
{
    AUTO_FREE double *host = memory_allocate((size_t)width, sizeof *host);
    AUTO_FREE double *device = memory_allocate((size_t)width, sizeof *device);
    AUTO(array_free) bucket_list buckets = {0};
    FOR_EACH (track, &model_timeline(model)->tracks) {
        const struct track_kind *kind = (*track)->kind;
        buckets.count = 0;
        if (kind->is_activity)
            lane_draw(&(*track)->lanes.items[0], 0, end_ns, pixel_duration_ns(end_ns, width),
                      &buckets);
        FOR_EACH (bucket, &buckets)
            add_load(kind->side == SIDE_HOST ? host : device, width, (double)end_ns / (double)width,
                     bucket);
    }
    for (int64_t pixel = 0; pixel < width; pixel++)
        TABLE_ADD(table, cell_real(ceil(host[pixel] * 100 - 1e-6) / 100),
                  cell_real(ceil(device[pixel] * 100 - 1e-6) / 100));
}

const struct column place_columns[] = {
    {"track", COLUMN_INTEGER}, {"lane", COLUMN_INTEGER}, {"start_ns", COLUMN_TIME},
    {"end_ns", COLUMN_TIME},   {"subject", COLUMN_TEXT}, {"id", COLUMN_INTEGER},
};

struct place {
    struct track *const *track;
    const struct lane *lane;
    const struct slice *slice; // NULL for no place
};

static void add_place(const struct timeline *timeline, struct place place, struct table *table)
{
    if (place.slice)
        TABLE_ADD(table, cell_integer(place.track - timeline->tracks.items),
                  cell_integer(place.lane - (*place.track)->lanes.items),
                  cell_integer(place.slice->start_ns), cell_integer(place.slice->end_ns),
                  cell_text((*place.track)->kind->subject), cell_integer(place.slice->id));
}

// The first match on the way from the time that is nearer than `distance_ns`, which it lowers.
static const struct slice *search_lane(struct matcher *matcher, const struct lane *lane,
                                       int64_t at_ns, bool is_backward, int64_t *distance_ns)
{
    size_t index = lane_seek(lane, at_ns + is_backward) - is_backward;
    for (; index < lane->slices.count; index += is_backward ? SIZE_MAX : 1) {
        const struct slice *slice = &lane->slices.items[index];
        if (labs(slice->start_ns - at_ns) >= *distance_ns)
            break;
        if (matches(matcher, slice->name)) {
            *distance_ns = labs(slice->start_ns - at_ns);
            return slice;
        }
    }
    return NULL;
}

void timeline_search(struct model *model, const struct filter *filter, int64_t at_ns,
                     bool is_backward, struct table *table)
{
    const struct timeline *timeline = model_timeline(model);
    AUTO(matcher_free) struct matcher matcher = {timeline, filter};
    struct place nearest = {0};
    int64_t distance_ns = INT64_MAX;
    // What can be selected comes first: a kernel's name is that of its samples too.
    for (int pass = 0; pass < 2 && !nearest.slice; pass++)
        FOR_EACH (track, &timeline->tracks) {
            if ((*track)->kind->has_values || (bool)(*track)->kind->subject == pass)
                continue;
            FOR_EACH (lane, &(*track)->lanes) {
                const struct slice *slice =
                    search_lane(&matcher, lane, at_ns, is_backward, &distance_ns);
                nearest = slice ? (struct place){track, lane, slice} : nearest;
            }
        }
    add_place(timeline, nearest, table);
}

static struct place find_id(struct track *const *track, int64_t id)
{
    FOR_EACH (lane, &(*track)->lanes)
        FOR_EACH (slice, &lane->slices)
            if ((int64_t)slice->id == id)
                return (struct place){track, lane, slice};
    return (struct place){0};
}

void timeline_locate(struct model *model, const char *subject, int64_t id, struct table *table)
{
    const struct timeline *timeline = model_timeline(model);
    struct place place = {0};
    FOR_EACH (track, &timeline->tracks)
        if (!place.slice && (*track)->kind->subject && !strcmp((*track)->kind->subject, subject))
            place = find_id(track, id);
    add_place(timeline, place, table);
}
