#include "agent/binding.h"

#include "agent/manners.h"
#include "base/macros.h"

#include <string.h>

#define ROUTE_LIMIT 24

// More than any OpenCL function is known to take.
#define UNKNOWN_WORD_COUNT 18

// Static, because the first libraries are hooked before any allocator has been set up.
struct binding bindings[THUNK_COUNT];
static struct route routes[ROUTE_LIMIT];

static size_t binding_count;
static size_t route_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void bindings_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

struct route *route_with_key(uint64_t key, bool is_table)
{
    pthread_mutex_lock(&lock);
    struct route *route = routes;
    while (route < routes + route_count && (route->key != key || route->is_table != is_table))
        route++;
    if (route == routes + ROUTE_LIMIT) {
        route = NULL;
    } else if (route == routes + route_count) {
        route->key = key;
        route->is_table = is_table;
        route_count++;
    }
    pthread_mutex_unlock(&lock);
    return route;
}

static void *hook_of(const struct binding *binding)
{
    return binding ? (void *)agent_thunks[binding - bindings] : NULL;
}

bool binding_is_hook(const void *function)
{
    return (uint64_t)function - (uint64_t)agent_thunks < sizeof agent_thunks;
}

const struct binding *binding_of_hook(const void *hook)
{
    return &bindings[((uint64_t)hook - (uint64_t)agent_thunks) / THUNK_BYTES];
}

static struct binding *add_binding(const struct binding *model)
{
    if (binding_count == THUNK_COUNT)
        return NULL;
    return memcpy(&bindings[binding_count++], model, sizeof *model);
}

void *binding_for_slot(struct route *route, const struct api_call *row, void *real)
{
    pthread_mutex_lock(&lock);
    struct binding **binding = &route->bindings[row->slot];
    if (!*binding)
        *binding = add_binding(&(struct binding){.route = route, .row = row, .name = row->name});
    if (*binding)
        (*binding)->real = real;
    route->slots[row->slot] = real;
    pthread_mutex_unlock(&lock);
    return hook_of(*binding);
}

void *binding_for_name(const struct binding *model)
{
    pthread_mutex_lock(&lock);
    struct binding *binding = bindings;
    while (binding < bindings + binding_count &&
           (binding->real != model->real || binding->route != model->route ||
            binding->intercept != model->intercept || strcmp(binding->name, model->name) != 0))
        binding++;
    if (binding == bindings + binding_count && (binding = add_binding(model)) && model->row) {
        const char *name = *model->row->name ? model->row->name : strdup(model->name);
        binding->name = name ? name : "";
    }
    pthread_mutex_unlock(&lock);
    return hook_of(binding);
}

static bool has_name(const struct parameter *parameter, const char *name)
{
    return parameter->name_length == strlen(name) && !strncmp(parameter->name, name, strlen(name));
}

static enum known_parameter recognize(const struct parameter *parameter)
{
    static const char *const names[KNOWN_COUNT] = {
        [KNOWN_QUEUE] = "command_queue", [KNOWN_KERNEL] = "kernel",
        [KNOWN_PROGRAM] = "program",     [KNOWN_CONTEXT] = "context",
        [KNOWN_SIZE] = "size",           [KNOWN_REGION] = "region",
        [KNOWN_QUERY] = "param_name",    [KNOWN_OPTIONS] = "options",
        [KNOWN_CALLBACK] = "pfn_notify",
    };
    for (size_t known = 0; known < KNOWN_COUNT; known++)
        if (names[known] && has_name(parameter, names[known]))
            return known;
    if (strncmp(parameter->name, "blocking", strlen("blocking")) == 0)
        return KNOWN_BLOCKING;
    if (parameter->type == TYPE_OBJECTS && parameter->object_kind == OBJECT_EVENT)
        return KNOWN_EVENTS;
    if (parameter->type == TYPE_NEW_OBJECT)
        return KNOWN_NEW_EVENT;
    if (parameter->type == TYPE_NEW_OBJECTS)
        return KNOWN_NEW_OBJECTS;
    return parameter->type == TYPE_STATUS ? KNOWN_STATUS : KNOWN_COUNT;
}

static void fill_plan(struct plan *plan, const struct api_call *row)
{
    signature_read(row->parameters, &plan->signature);
    memset(plan->known, NOT_A_PARAMETER, sizeof plan->known);
    for (uint8_t index = 0; index < (uint8_t)plan->signature.count; index++) {
        const struct parameter *parameter = &plan->signature.parameters[index];
        enum known_parameter known = recognize(parameter);
        if (known != KNOWN_COUNT)
            plan->known[known] = index;
        if (parameter->type > TYPE_UNUSED && parameter->type < TYPE_STATUS)
            plan->inputs[plan->input_count++] = (struct input){
                parameter->type, parameter->object_kind, index, (uint8_t)frame_slot(index)};
        plan->passes_rest |= parameter->type == TYPE_REST;
    }
    plan->word_count = plan->passes_rest ? UNKNOWN_WORD_COUNT : (uint8_t)plan->signature.count;
    plan->is_plain = row->duty == DUTY_NONE && plan->signature.result.type == TYPE_STATUS &&
                     plan->known[KNOWN_NEW_OBJECTS] == NOT_A_PARAMETER;
}

RARELY_CALLED const struct plan *binding_make_plan(struct binding *binding)
{
    MIND_MANNERS;
    struct plan *plan = binding->intercept ? NULL : calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    fill_plan(plan, binding->row);
    const struct plan *other = NULL;
    if (atomic_compare_exchange_strong(&binding->plan, &other, plan))
        return plan;
    free(plan);
    return other;
}

// Every OpenCL argument is an integer or a pointer, and a function ignores words that it has no
// parameter for, so three shapes of call serve all.
uint64_t binding_call_real(const struct binding *binding, const uint64_t *frame, size_t word_count)
{
    typedef uint64_t word;
#define SIX word, word, word, word, word, word
#define REGISTERS frame[0], frame[1], frame[2], frame[3], frame[4], frame[5]
    const word *stack = frame + frame_slot(REGISTER_ARGUMENT_COUNT);
    if (LIKELY(word_count <= 6))
        return ((word(*)(SIX))binding->real)(REGISTERS);
    if (word_count <= 10)
        return ((word(*)(SIX, word, word, word, word))binding->real)(REGISTERS, stack[0], stack[1],
                                                                     stack[2], stack[3]);
    return ((word(*)(SIX, SIX, SIX))binding->real)(REGISTERS, stack[0], stack[1], stack[2],
                                                   stack[3], stack[4], stack[5], stack[6], stack[7],
                                                   stack[8], stack[9], stack[10], stack[11]);
}
