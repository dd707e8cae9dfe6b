#include "model/timeline.h"

#include "model/graphics.h"

#include <inttypes.h>

// After every OpenCL device.
#define FIRST_SECTION (INT64_C(1) << 40)

static const struct track_kind frame_tracks = {"frames", SIDE_DEVICE, "calls"};
static const struct track_kind group_tracks = {"groups", SIDE_DEVICE, "calls", .can_overlap = true};
static const struct track_kind draw_tracks = {"draws", SIDE_DEVICE, "calls", .can_overlap = true,
                                              .is_activity = true};

static struct track *add_track(struct timeline *timeline, const struct track_kind *kind,
                               const struct graphics_context *context)
{
    const struct object *object = context->object;
    const char *renderer = graphics_renderer(context);
    return timeline_add_track(
        timeline, kind,
        (struct track_owner){FIRST_SECTION + timeline_name(timeline, renderer), object->id,
                             renderer, object->label});
}

static void add_context(struct timeline *timeline, const struct graphics_context *context)
{
    struct track *track = NULL;
    FOR_EACH (frame, &context->frames) {
        char name[32];
        snprintf(name, sizeof name, "frame %" PRId64, frame->number);
        track = track ?: add_track(timeline, &frame_tracks, context);
        track_add(timeline, track,
                  (struct slice){frame->span.start_ns, frame->span.end_ns,
                                 .id = (uint64_t)frame->call_id,
                                 .name = timeline_name(timeline, name)});
    }
    track = NULL;
    FOR_EACH (group, &context->groups) {
        track = track ?: add_track(timeline, &group_tracks, context);
        track_add(timeline, track,
                  (struct slice){group->span.start_ns, group->span.end_ns,
                                 .id = (uint64_t)group->call_id,
                                 .name = timeline_name(timeline, group->name)});
    }
    track = NULL;
    FOR_EACH (draw, &context->draws) {
        if (draw->gpu.start_ns == NULL_INTEGER)
            continue;
        track = track ?: add_track(timeline, &draw_tracks, context);
        track_add(timeline, track,
                  (struct slice){draw->gpu.start_ns, draw->gpu.end_ns,
                                 .id = (uint64_t)draw->call_id,
                                 .name = timeline_name(timeline, draw->function->name)});
    }
}

void timeline_add_opengl(struct timeline *timeline, struct model *model)
{
    FOR_EACH (context, &model_graphics(model)->contexts)
        add_context(timeline, *context);
}
