#include "model/lane.h"

#include "base/macros.h"

// The finest summaries are most of the pyramid's memory, so they hold more.
#define SLICES_PER_SUMMARY 8
#define SUMMARIES_PER_SUMMARY 4

static struct bucket bucket_of_slice(const struct lane *lane, size_t index)
{
    const struct slice *slice = &lane->slices.items[index];
    double duration_ns = (double)(slice->end_ns - slice->start_ns);
    return (struct bucket){.start_ns = slice->start_ns,
                           .end_ns = slice->end_ns,
                           .busy_ns = duration_ns,
                           .peak_rank = lane->has_values ? slice->value : duration_ns,
                           .peak = (uint32_t)index,
                           .count = 1};
}

// Level 0 is the slices themselves.
static inline struct bucket bucket_at(const struct lane *lane, size_t level, size_t index)
{
    return level ? lane->levels.items[level - 1].items[index] : bucket_of_slice(lane, index);
}

static size_t level_size(const struct lane *lane, size_t level)
{
    return level ? lane->levels.items[level - 1].count : lane->slices.count;
}

static size_t group_size(size_t level)
{
    return level ? SUMMARIES_PER_SUMMARY : SLICES_PER_SUMMARY;
}

static inline void merge(struct bucket *into, struct bucket later)
{
    into->end_ns = GREATER(into->end_ns, later.end_ns);
    into->busy_ns += later.busy_ns;
    into->count += later.count;
    if (later.peak_rank > into->peak_rank) {
        into->peak_rank = later.peak_rank;
        into->peak = later.peak;
    }
}

void lane_index(struct lane *lane)
{
    for (size_t level = 0; level_size(lane, level) > group_size(level); level++) {
        size_t size = level_size(lane, level);
        size_t group = group_size(level);
        bucket_list summaries = {0};
        array_reserve(&summaries, size / group + 1);
        for (size_t first = 0; first < size; first += group) {
            struct bucket summary = bucket_at(lane, level, first);
            for (size_t index = first + 1; index < LESSER(first + group, size); index++)
                merge(&summary, bucket_at(lane, level, index));
            array_push(&summaries, summary);
        }
        array_push(&lane->levels, summaries);
    }
}

void lane_free(struct lane *lane)
{
    FOR_EACH (level, &lane->levels)
        array_free(level);
    array_free(&lane->levels);
    array_free(&lane->slices);
}

struct drawing {
    const struct lane *lane;
    int64_t from_ns;
    int64_t to_ns;
    int64_t pixel_ns;
    int64_t open_until_ns; // narrow things that start before this join the last bucket
    size_t room;           // for wide slices, which only a pile of overlapping ones can exhaust
    bucket_list *out;
};

static void place(struct drawing *drawing, struct bucket bucket, bool is_narrow)
{
    if (bucket.start_ns < drawing->open_until_ns && is_narrow) {
        merge(&drawing->out->items[drawing->out->count - 1], bucket);
        return;
    }
    array_push(drawing->out, bucket);
    drawing->room -= !is_narrow;
    // Pixels are counted from time 0, so buckets hold still while the view pans.
    drawing->open_until_ns =
        is_narrow ? (bucket.start_ns / drawing->pixel_ns + 1) * drawing->pixel_ns : 0;
}

static void draw_group(struct drawing *drawing, size_t level, size_t first)
{
    size_t end = LESSER(first + group_size(level), level_size(drawing->lane, level));
    for (size_t index = first; index < end; index++) {
        struct bucket bucket = bucket_at(drawing->lane, level, index);
        if (bucket.start_ns > drawing->to_ns)
            return;
        if (bucket.end_ns < drawing->from_ns)
            continue;
        bool is_narrow = bucket.end_ns - bucket.start_ns <= drawing->pixel_ns || !drawing->room;
        if (is_narrow || !level)
            place(drawing, bucket, is_narrow);
        else
            draw_group(drawing, level - 1, index * group_size(level - 1));
    }
}

void lane_draw(const struct lane *lane, int64_t from_ns, int64_t to_ns, int64_t pixel_ns,
               bucket_list *out)
{
    size_t pixel_count = (size_t)((to_ns - from_ns) / pixel_ns);
    struct drawing drawing = {lane, from_ns, to_ns, pixel_ns, .room = pixel_count + 4, .out = out};
    draw_group(&drawing, lane->levels.count, 0);
}

size_t lane_seek(const struct lane *lane, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = lane->slices.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lane->slices.items[middle].start_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
