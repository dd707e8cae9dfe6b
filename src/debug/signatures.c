#include "base/memory.h"
#include "debug/session.h"
#include "model/objects.h"
#include "snapshot/keys.h"

static bool learn(struct debugger *debugger, const struct dispatch *dispatch, struct error *error)
{
    struct signatures *signatures = &debugger->signatures;
    AUTO(stepper_close_at_exit) struct stepper *own = NULL;
    struct stepper_arguments arguments;
    if ((!dispatch->stepper &&
         !stepper_open(&dispatch->snapshot, &debugger->idle_stepper, &own, error)) ||
        !stepper_arguments(dispatch->stepper ?: own, &arguments, error))
        return false;
    kernel_signature *signature = array_push(&signatures->all, (kernel_signature){0});
    for (size_t index = 0; index < arguments.count; index++) {
        const struct stepper_argument *argument = &arguments.items[index];
        array_push(signature,
                   (struct kernel_parameter){arena_copy_text(&signatures->texts, argument->name),
                                             arena_copy_text(&signatures->texts, argument->type),
                                             arena_copy_text(&signatures->texts, argument->element),
                                             arena_copy_text(&signatures->texts, argument->reals)});
    }
    return true;
}

static const char **element_of(struct signatures *signatures, const char *memory_name)
{
    size_t number = intern_text(&signatures->memory_names, memory_name);
    if (number == signatures->memory_elements.count)
        array_push(&signatures->memory_elements, NULL);
    return &signatures->memory_elements.items[number];
}

bool signatures_of_dispatch(struct debugger *debugger, struct hold *hold,
                            const kernel_signature **signature, struct error *error)
{
    struct signatures *signatures = &debugger->signatures;
    const struct snapshot *snapshot = &hold->dispatch.snapshot;
    if (!dispatch_take_snapshot(debugger, hold, error))
        return false;
    uint64_t *place = map_insert(&signatures->by_source, snapshot_kernel_key(snapshot));
    if (!*place && !learn(debugger, &hold->dispatch, error))
        return false;
    *place = *place ?: signatures->all.count;
    *map_insert(&signatures->by_object,
                key_in_process((uint64_t)hold->pid, hold->report.kernel_number)) = *place;
    *signature = &signatures->all.items[*place - 1];
    for (size_t index = 0; index < LESSER((*signature)->count, snapshot->arguments.count);
         index++) {
        const struct snapshot_argument *argument = &snapshot->arguments.items[index];
        const char *element = (*signature)->items[index].element;
        if (argument->kind == SNAPSHOT_BUFFER && *element)
            *element_of(signatures, snapshot->memories.items[argument->memory].name) = element;
    }
    return true;
}

const kernel_signature *signatures_of_object(const struct signatures *signatures, int64_t pid,
                                             uint64_t kernel_number)
{
    const uint64_t *place =
        map_find(&signatures->by_object, key_in_process((uint64_t)pid, kernel_number));
    return place ? &signatures->all.items[*place - 1] : NULL;
}

const char *signatures_element_of(struct signatures *signatures, const char *memory_name)
{
    return *element_of(signatures, memory_name);
}

void signatures_free(struct signatures *signatures)
{
    FOR_EACH (signature, &signatures->all)
        array_free(signature);
    array_free(&signatures->all);
    map_free(&signatures->by_source);
    map_free(&signatures->by_object);
    intern_free(&signatures->memory_names);
    array_free(&signatures->memory_elements);
    arena_free(&signatures->texts);
    *signatures = (struct signatures){0};
}
