#include "model/timeline.h"

#include "model/merge.h"
#include "model/threads.h"

static void add_pauses(struct timeline *timeline, struct model *model)
{
    static const struct track_kind kind = {"pauses", SIDE_HOST};
    const struct run *run = model_run(model);
    if (!run->pauses.count)
        return;
    struct track *track =
        timeline_add_track(timeline, &kind, (struct track_owner){INT64_MIN, 0, "Recording", ""});
    uint32_t name = timeline_name(timeline, "not recorded");
    FOR_EACH (pause, &run->pauses)
        track_add(timeline, track, (struct slice){pause->start_ns, pause->end_ns, .name = name});
}

// A thread's tracks stand in this order.
static void (*const sources[])(struct timeline *timeline, struct model *model) = {
    add_pauses, timeline_add_cpu, timeline_add_opencl, timeline_add_opengl, timeline_add_readings,
};

struct track *timeline_add_track(struct timeline *timeline, const struct track_kind *kind,
                                 struct track_owner owner)
{
    struct arena *arena = &timeline->arena;
    owner.section_name = arena_copy_text(arena, owner.section_name);
    owner.name = arena_copy_text(arena, owner.name);
    owner.unit = owner.unit ? arena_copy_text(arena, owner.unit) : NULL;
    struct track *track = arena_allocate(arena, sizeof *track);
    *track = (struct track){kind, owner, timeline->tracks.count};
    array_push(&track->lanes, (struct lane){kind->has_values});
    array_push(&timeline->tracks, track);
    return track;
}

struct track *thread_tracks_get(struct thread_tracks *tracks, int64_t pid, int64_t tid)
{
    if (tracks->last && tracks->last->owner.section == pid && tracks->last->owner.number == tid)
        return tracks->last;
    struct timeline *timeline = tracks->timeline;
    uint64_t *slot = map_insert(&tracks->by_thread, thread_key(pid, tid));
    if (!*slot) {
        const struct run *run = model_run(tracks->model);
        const char *process = run_thread_name(run, pid, pid);
        const char *thread = run_thread_name(run, pid, tid);
        const struct merge *merge = tracks->model->merge;
        const struct member *member = merge ? merge_member_of(merge, pid) : NULL;
        AUTO_FREE char *rank = merge_label(tracks->model, pid);
        AUTO_FREE char *section =
            memory_format("%s%s (pid %ld)", rank, process ? process : "Process", pid);
        timeline_add_track(timeline, tracks->kind,
                           (struct track_owner){pid, tid, section, thread ? thread : "Thread",
                                                .rank = member ? member->rank : 0});
        *slot = timeline->tracks.count;
    }
    tracks->last = timeline->tracks.items[*slot - 1];
    return tracks->last;
}

void thread_tracks_free(struct thread_tracks *tracks)
{
    map_free(&tracks->by_thread);
}

uint32_t timeline_name(struct timeline *timeline, const char *name)
{
    size_t number = intern_text(&timeline->names, name);
    return number <= SLICE_NAME_LIMIT ? (uint32_t)number : 0;
}

// Of two that start together, the longer holds the other, so it takes the upper lane.
static int compare_slices(const void *first_item, const void *second_item)
{
    const struct slice *first = first_item;
    const struct slice *second = second_item;
    int order = COMPARE(first->start_ns, second->start_ns);
    return order ? order : COMPARE(second->end_ns, first->end_ns);
}

// Nearly all come in order already, so only the others are sorted, and then merged back in.
static void sort_slices(slice_list *slices)
{
    AUTO(array_free) slice_list strays = {0};
    size_t kept = 0;
    FOR_EACH (slice, slices) {
        if (kept && compare_slices(&slices->items[kept - 1], slice) > 0)
            array_push(&strays, *slice);
        else
            slices->items[kept++] = *slice;
    }
    array_sort(&strays, compare_slices);
    for (size_t next = slices->count; strays.count;) {
        const struct slice *stray = &strays.items[strays.count - 1];
        bool is_stray = !kept || compare_slices(&slices->items[kept - 1], stray) <= 0;
        slices->items[--next] = is_stray ? strays.items[--strays.count] : slices->items[--kept];
    }
}

// Moves each slice that overlaps an earlier one down to the first lane with room.
static void spread_over_lanes(struct track *track)
{
    int64_t ends_ns[TRACK_LANE_LIMIT] = {0};
    slice_list all = track->lanes.items[0].slices;
    size_t kept = 0;
    FOR_EACH (slice, &all) {
        size_t lane = 0;
        while (lane + 1 < TRACK_LANE_LIMIT && ends_ns[lane] > slice->start_ns)
            lane++;
        ends_ns[lane] = slice->end_ns;
        if (lane == track->lanes.count)
            array_push(&track->lanes, (struct lane){0});
        if (lane)
            array_push(&track->lanes.items[lane].slices, *slice);
        else
            all.items[kept++] = *slice;
    }
    track->lanes.items[0].slices.count = kept;
}

static int compare_tracks(const void *first_item, const void *second_item)
{
    const struct track *first = *(struct track *const *)first_item;
    const struct track *second = *(struct track *const *)second_item;
    int order = COMPARE(first->kind->side, second->kind->side);
    order = order ? order : COMPARE(first->owner.rank, second->owner.rank);
    order = order ? order : COMPARE(first->owner.section, second->owner.section);
    order = order ? order : COMPARE(first->owner.number, second->owner.number);
    return order ? order : COMPARE(first->serial, second->serial);
}

static void build_timeline(struct model *model, void *part)
{
    struct timeline *timeline = part;
    timeline->end_ns = model_run(model)->duration_ns;
    timeline_name(timeline, "");
    for (size_t index = 0; index < LENGTH(sources); index++)
        sources[index](timeline, model);
    array_sort(&timeline->tracks, compare_tracks);
    FOR_EACH (entry, &timeline->tracks) {
        struct track *track = *entry;
        sort_slices(&track->lanes.items[0].slices);
        if (track->kind->can_overlap)
            spread_over_lanes(track);
        FOR_EACH (lane, &track->lanes)
            lane_index(lane);
    }
}

static void free_timeline(void *part)
{
    struct timeline *timeline = part;
    FOR_EACH (track, &timeline->tracks) {
        FOR_EACH (lane, &(*track)->lanes)
            lane_free(lane);
        array_free(&(*track)->lanes);
    }
    array_free(&timeline->tracks);
    intern_free(&timeline->names);
    arena_free(&timeline->arena);
}

const struct timeline *model_timeline(struct model *model)
{
    static const struct model_part part = {sizeof(struct timeline), build_timeline, free_timeline};
    return model_get(model, &part);
}
