// What OpenGL's contexts did: draws and the like, and the frames and debug groups around them.
#pragma once

#include "model/calls.h"

// A draw, a clear, a blit or a dispatch.
struct draw {
    const struct graphics_context *context;
    const struct api_function *function;
    enum work_kind kind;
    int64_t call_id;
    int64_t tid;
    struct span call;
    struct span gpu;                   // both NULL where it has no times
    int64_t mode, vertices, instances; // NULL where the call does not say
    int64_t frame;                     // its number, or NULL
    const char *group;                 // the innermost around it, or NULL
};

// A frame or a debug group. A sum is NULL where any of its terms is.
struct stretch {
    const struct graphics_context *context;
    const char *name; // of a group
    int64_t number;   // of a frame, from 1; of a group, its depth
    int64_t tid;
    int64_t call_id; // that ends a frame, or begins a group
    struct span span;
    struct span gpu; // from its first draw's start to its last one's end; NULL without any
    int64_t gpu_ns;
    int64_t draws, vertices, calls, redundant_calls;
    int64_t longest_call_id, longest_ns; // of the draw that took the GPU longest
};

typedef ARRAY(struct stretch) stretch_list;

struct graphics_context {
    const struct object *object;
    enum work_kind frame_end; // WORK_SWAP or, if it never swaps, what stands for that; else 0
    int64_t untimed_count;    // of draws whose queries were never read
    ARRAY(struct draw) draws; // these three in the order of their starts
    stretch_list frames;
    stretch_list groups;
};

struct graphics {
    ARRAY(struct graphics_context *) contexts;
    struct intern_set names;
};

const struct graphics *model_graphics(struct model *model) NEVER_NULL;

// By process, thread and time.
static inline bool stretch_matches(const struct stretch *stretch, const struct filter *filter)
{
    return filter_has_thread(filter, stretch->context->object->process->pid, stretch->tid) &&
           filter_has_span(filter, stretch->span.start_ns, stretch->span.end_ns);
}

// The same, and by its function's name or its group's.
bool draw_matches(const struct draw *draw, const struct filter *filter);

// Over all its instances, or NULL.
int64_t draw_vertex_total(const struct draw *draw);

// "draw", "clear", "dispatch" or "blit".
const char *draw_kind_name(const struct draw *draw);

// As in "llvmpipe (LLVM 15.0.6, 256 bits)".
const char *graphics_renderer(const struct graphics_context *context);

// What a reader must know of the frames and GPU times.
void graphics_add_notes(struct model *model, struct table *table);
