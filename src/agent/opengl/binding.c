#include "agent/opengl/binding.h"

#include "agent/link.h"
#include "agent/manners.h"

// Static, because the first libraries are hooked before any allocator has been set up.
struct opengl_binding opengl_bindings[OPENGL_THUNK_COUNT];

// By function, 1 + the index of its latest binding. Those that the registry lacks share the last.
static uint32_t newest[OPENGL_FUNCTION_LIMIT + 1];
static uint32_t binding_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void opengl_bindings_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void *opengl_bind(const struct opengl_function *function, const char *name, void *real,
                  uint64_t library_key)
{
    pthread_mutex_lock(&lock);
    uint32_t *first = &newest[function ? LESSER(function - opengl_functions, OPENGL_FUNCTION_LIMIT)
                                       : OPENGL_FUNCTION_LIMIT];
    uint32_t found = *first;
    while (found && (opengl_bindings[found - 1].library_key != library_key ||
                     (!library_key && opengl_bindings[found - 1].real != real) ||
                     strcmp(opengl_bindings[found - 1].name, name) != 0))
        found = opengl_bindings[found - 1].older;
    if (!found && binding_count < OPENGL_THUNK_COUNT &&
        (name = function ? opengl_function_name(function) : strdup(name))) {
        opengl_bindings[binding_count] = (struct opengl_binding){
            real, .function = function, .name = name, .library_key = library_key, .older = *first};
        found = *first = ++binding_count;
    }
    if (found)
        opengl_bindings[found - 1].real = real;
    pthread_mutex_unlock(&lock);
    return found ? (void *)opengl_thunks[found - 1] : NULL;
}

const struct opengl_binding *opengl_binding_of(const void *hook)
{
    uint64_t offset = (uint64_t)hook - (uint64_t)opengl_thunks;
    return offset < sizeof opengl_thunks ? &opengl_bindings[offset / THUNK_BYTES] : NULL;
}

// Integers and floating-point numbers each fill their own registers, and then share the stack.
static void place_arguments(struct opengl_plan *plan)
{
    int integer_count = 0;
    int real_count = 0;
    for (size_t index = 0; index < plan->function.parameter_count; index++) {
        bool is_real = plan->function.real_parameters >> index & 1;
        int slot = is_real && real_count < REAL_REGISTER_COUNT ? FRAME_FIRST_REAL + real_count++
                   : !is_real && integer_count < REGISTER_ARGUMENT_COUNT
                       ? integer_count++
                       : (int)frame_slot(REGISTER_ARGUMENT_COUNT + plan->stack_word_count++);
        if (index < PARAMETER_LIMIT)
            plan->slots[index] = (int8_t)slot;
    }
}

static uint64_t mask_of(const struct parameter *parameter)
{
    switch (parameter->type) {
    case TYPE_UNUSED:
        return 0;
    case TYPE_GL_ENUM:
        return strncmp(parameter->flag_set, "Boolean", strlen("Boolean")) ? UINT32_MAX : UINT8_MAX;
    case TYPE_UINT:
    case TYPE_INT:
    case TYPE_FLOAT:
    case TYPE_GL_FLAGS:
        return UINT32_MAX;
    default:
        return UINT64_MAX;
    }
}

static void find_draw_parameters(struct opengl_plan *plan, const char *name)
{
    const struct signature *signature = &plan->signature;
    // Extensions use one word for both the instances of a draw and the draws of a call.
    int either = signature_index(signature, "primcount");
    bool is_several = strncmp(name, "glMulti", strlen("glMulti")) == 0;
    plan->mode = (int8_t)signature_index(signature, "mode");
    plan->count = (int8_t)signature_index(signature, "count");
    plan->instance_count =
        (int8_t)GREATER(signature_index(signature, "instancecount"), is_several ? -1 : either);
    plan->draw_count =
        (int8_t)GREATER(signature_index(signature, "drawcount"), is_several ? either : -1);
}

static void fill_plan(struct opengl_plan *plan, const struct opengl_binding *binding)
{
    const struct opengl_function *function = &plan->function;
    if (binding->function)
        plan->function = *binding->function;
    else
        plan->stack_word_count = STACK_WORD_LIMIT;
    plan->parameters = opengl_texts + (link_has_option(LINK_KEEPS_VALUES | LINK_DEBUGGED)
                                           ? function->parameters_with_values
                                           : function->parameters);
    signature_read(plan->parameters, &plan->signature);
    place_arguments(plan);
    for (uint8_t index = 0; index < (uint8_t)plan->signature.count; index++) {
        const struct parameter *parameter = &plan->signature.parameters[index];
        if (parameter->type == TYPE_UNUSED || parameter->type == TYPE_NEW_NAMES)
            continue;
        plan->inputs[plan->input_count++] =
            (struct opengl_input){mask_of(parameter), plan->slots[index], index};
        plan->has_lists |= parameter->type > TYPE_GIVEN;
    }
    plan->result_mask = mask_of(&plan->signature.result);
    plan->is_plain = !function->duty && !function->takes_a_query && !link_has_option(LINK_DEBUGGED);
    find_draw_parameters(plan, binding->name);
}

RARELY_CALLED const struct opengl_plan *opengl_make_plan(struct opengl_binding *binding)
{
    MIND_MANNERS;
    struct opengl_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    fill_plan(plan, binding);
    const struct opengl_plan *other = NULL;
    if (atomic_compare_exchange_strong(&binding->plan, &other, plan))
        return plan;
    free(plan);
    return other;
}

// They are not freed, as a call may still be using one.
void opengl_plans_follow_options(void)
{
    static bool keeps_values;
    if (keeps_values == link_has_option(LINK_KEEPS_VALUES))
        return;
    keeps_values = !keeps_values;
    for (size_t index = 0; index < OPENGL_THUNK_COUNT && opengl_bindings[index].real; index++)
        opengl_bindings[index].plan = NULL;
}
