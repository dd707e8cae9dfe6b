#include "debug/leaks.h"

#include "model/stacks.h"
#include "table/units.h"

#define DESCRIBED_LIMIT 10

static int compare_calls(const void *first, const void *second)
{
    return COMPARE((*(struct object *const *)first)->create_call_id,
                   (*(struct object *const *)second)->create_call_id);
}

object_list leaks_list(struct model *model)
{
    object_list leaks = {0};
    for (enum object_kind kind = OBJECT_CONTEXT; kind < OBJECT_KIND_COUNT; kind++)
        FOR_EACH (object,
                  &(kind == OBJECT_EVENT ? model_events : model_objects)(model)->of_kind[kind])
            // One from before an attach has references that we did not see.
            if ((*object)->released_ns == NULL_INTEGER && (*object)->create_call_id > 0)
                array_push(&leaks, *object);
    array_sort(&leaks, compare_calls);
    return leaks;
}

int64_t leaks_creation_stack(struct call_reader *reader, const struct object *object)
{
    struct call call;
    return call_reader_find(reader, object->create_call_id, &call) ? GREATER(call.stack_id, 0) : 0;
}

bool leaks_describe(struct model *model, struct buffer *out, struct frames *frames)
{
    AUTO(array_free) object_list leaks = leaks_list(model);
    if (!leaks.count)
        return false;
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &FILTER_ALL);
    AUTO(buffer_free) struct buffer site = {0};
    const struct stacks *stacks = model_stacks(model);
    buffer_format(out, "\n%zu object%s never released:", leaks.count,
                  leaks.count == 1 ? " was" : "s were");
    for (size_t index = 0; index < LESSER(leaks.count, (size_t)DESCRIBED_LIMIT); index++) {
        const struct object *object = leaks.items[index];
        uint32_t stack = stacks_checked_id(stacks, leaks_creation_stack(&reader, object));
        buffer_format(out, "\n  %s", object->label);
        if (object->size_bytes != NULL_INTEGER)
            buffer_format(out, ", %s", units_bytes((double)object->size_bytes).text);
        if (stacks_call_site_label(stacks, stack, &site))
            buffer_format(out, ", made in %s", site.data);
    }
    if (leaks.count > DESCRIBED_LIMIT)
        buffer_append_text(out, "\n  `info leaks` lists the others.");
    frames_free(frames);
    frames_add_stack(frames, model, leaks_creation_stack(&reader, *leaks.items));
    return true;
}
