#include "advice/rule.h"

// Notes the calls that made and released each allocation which an earlier one could have served:
// one of the same size and flags, released by then.
static void find_repeats(struct advisor *advisor, const object_list *objects,
                         struct evidence_set *repeats, struct map *by_call)
{
    AUTO(evidence_set_free) struct evidence_set spares = {0};
    FOR_EACH (item, objects) {
        const struct object *object = *item;
        if (object->related || !object->create_call_id || !object_matches(object, advisor->filter))
            continue;
        struct evidence *spare =
            EVIDENCE(&spares, KEY(object->parent), object->size_bytes, object->flags);
        const struct object *earlier = spare->subject;
        bool is_free = earlier && earlier->released_ns != NULL_INTEGER &&
                       earlier->released_ns <= object->created_ns;
        if (is_free || !earlier || earlier->released_ns == NULL_INTEGER)
            spare->subject = object;
        if (!is_free)
            continue;
        struct evidence *repeat =
            EVIDENCE(repeats, object->kind, object->size_bytes, object->flags);
        evidence_add(repeat, 0, object->create_call_id, object);
        *map_insert(by_call, object->create_call_id) = repeat - repeats->items;
        *map_insert(by_call, earlier->release_call_id) = repeat - repeats->items;
    }
}

void rule_allocation_in_loop(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set repeats = {0};
    AUTO(map_free) struct map by_call = {0};
    for (enum object_kind kind = OBJECT_MEMORY; kind <= OBJECT_SVM; kind++)
        find_repeats(advisor, &advisor->objects->of_kind[kind], &repeats, &by_call);
    if (!repeats.count)
        return;
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, advisor->filter);
    while (call_reader_advance(&reader)) {
        const uint64_t *place = map_find(&by_call, scan_integer(&reader.scan, CALL_ID, reader.row));
        if (place)
            amount_add(&repeats.items[*place].time_ns, call_reader_duration_ns(&reader));
    }
    FOR_EACH (repeat, &repeats) {
        const struct object *object = repeat->subject;
        // Drivers put much of the cost off until the memory is first used, so it is told even if
        // small.
        if (repeat->count >= LOOP_MINIMUM)
            advisor_tell(
                advisor, advisor_weigh_fault(advisor, repeat->time_ns), repeat,
                "Allocate once, before the loop, or keep a pool.",
                "%s was allocated %s after just such an allocation had been released, first as %s",
                units_bytes(GREATER(object->size_bytes, 0)).text,
                advice_counted(repeat->count, "time").text, object->label);
    }
}
