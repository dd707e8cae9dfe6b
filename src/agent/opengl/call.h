// One OpenGL call on its way through a hook.
#pragma once

#include "agent/opengl/binding.h"
#include "agent/opengl/context.h"

struct opengl_call {
    struct thread *thread;
    const struct opengl_binding *binding;
    const struct opengl_plan *plan;
    uint64_t *frame;                // a duty may change the arguments here before the real call
    struct opengl_context *context; // current when the call began; may be NULL
    bool is_recorded;
    bool is_redundant;
    uint64_t start_ticks; // 0 where it is not recorded
    struct opengl_result result;
    int32_t status;
    struct opengl_object *deleted;
};

// What the agent does around some calls. Any step may be NULL.
struct opengl_duty_steps {
    void (*before)(struct opengl_call *call);
    // Stands in for opengl_perform. Its time counts as the call's.
    void (*perform)(struct opengl_call *call);
    void (*after)(struct opengl_call *call); // once the call has been recorded
    bool needs_no_context;
};

// libraries.c
extern const struct opengl_duty_steps opengl_look_up_duty;

// context.c
extern const struct opengl_duty_steps opengl_create_context_duty, opengl_make_current_duty;
extern const struct opengl_duty_steps opengl_destroy_context_duty;
// After an attach, gives the thread a context where this call needs one and we have seen none.
void opengl_assume_context(struct thread *thread, const struct opengl_binding *binding,
                           const struct opengl_plan *plan);

// work.c
extern const struct opengl_duty_steps opengl_work_duty, opengl_boundary_duty, opengl_group_duty;
extern const struct opengl_duty_steps opengl_begin_duty, opengl_end_duty, opengl_list_duty;

// objects.c
extern const struct opengl_duty_steps opengl_create_duty, opengl_delete_duty, opengl_store_duty;
extern const struct opengl_duty_steps opengl_label_duty;

// shaders.c
extern const struct opengl_duty_steps opengl_compile_duty, opengl_link_duty;

// disguise.c
extern const struct opengl_duty_steps opengl_query_name_duty, opengl_get_label_duty;
extern const struct opengl_duty_steps opengl_get_query_duty, opengl_get_error_duty;
void opengl_perform_on_queries(struct opengl_call *call); // one that makes or deletes them
void opengl_perform_on_label(struct opengl_call *call);

// As `plan->parameters` lays them out. Gives their end.
uint64_t *opengl_encode_arguments(const struct opengl_call *call, uint64_t *out);

// Sets `result`.
void opengl_perform(struct opengl_call *call);

static inline uint64_t opengl_argument(const struct opengl_call *call, size_t index)
{
    return call->frame[call->plan->slots[index]];
}

static inline unsigned opengl_record_flags(const struct opengl_call *call)
{
    return call->is_recorded ? FLAG_OF_LAST_CALL : 0;
}

// The list that a call such as glDeleteTextures ends with, or NULL where it cannot be read.
GLuint *opengl_listed_names(const struct opengl_call *call, size_t *count);

// Of a call whose text follows its length. Empty where it cannot be read.
struct text opengl_given_text(const struct opengl_call *call);
