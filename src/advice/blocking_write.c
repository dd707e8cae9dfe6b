#include "advice/rule.h"

// An in-order queue already runs the next command after the write. Blocking only keeps the host
// from enqueuing it, so the device stands idle in between.
void rule_blocking_write(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set writes = {0};
    AUTO(map_free) struct map last_by_thread = {0};
    FOR_EACH (item, &advisor->commands) {
        const struct device_command *next = *item;
        const struct device_command *write =
            advisor_exchange(&last_by_thread, next->operation->tid, next);
        if (!write || write->operation->kind != KIND_WRITE || !write->operation->is_blocking)
            continue;
        const struct object *queue = write->operation->queue;
        if (next->operation->queue == queue && !queue_is_out_of_order(queue) &&
            advisor_follows_at_once(advisor, command_call_span(write), next))
            evidence_add(EVIDENCE(&writes, KEY(queue), KEY(write->operation->function)),
                         advisor_round_trip_ns(advisor, write, next), write->call_id,
                         write->operation);
    }
    FOR_EACH (write, &writes) {
        const struct operation *operation = write->subject;
        if (write->count >= LOOP_MINIMUM)
            advisor_tell(
                advisor, advisor_weigh_fault(advisor, write->time_ns), write,
                "Pass CL_FALSE, and leave the host's copy alone until a later wait.",
                "%s blocked %s, only for the next command to go on the same in-order %s at once",
                operation->name, advice_counted(write->count, "time").text,
                operation->queue->label);
    }
}
