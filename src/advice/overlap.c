#include "advice/rule.h"

// Since a queue's last write.
struct round {
    const struct device_command *last;
    int64_t kernel_ns;
    int64_t read_ns;
};

// The host cannot have made the write's data from the results before it.
static bool is_independent(struct advisor *advisor, const struct device_command *write,
                           const struct device_command *last)
{
    struct span between = {GREATER(last->end_ns, last->call_end_ns), write->call_start_ns};
    return advisor_host_ns(advisor, between) <= command_duration_ns(write) / 4;
}

// A device with memory of its own has engines for copying. One without takes a core for it.
static double gain_of(const struct object *device)
{
    int64_t unit_count = object_property_number(device, "CL_DEVICE_MAX_COMPUTE_UNITS", NULL);
    if (object_property_number(device, "CL_DEVICE_HOST_UNIFIED_MEMORY", NULL) == 0)
        return object_property_number(device, "CL_DEVICE_GPU_OVERLAP_NV", NULL) != 0;
    return unit_count > 0 ? 1 - 1 / (double)unit_count : 0;
}

void rule_overlap(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set rounds = {0};
    AUTO_FREE struct round *by_queue =
        memory_allocate(objects_id_limit(advisor->objects, OBJECT_QUEUE), sizeof *by_queue);
    AUTO(map_free) struct map last_by_device = {0};
    FOR_EACH (item, &advisor->commands) {
        const struct device_command *command = *item;
        const struct operation *operation = command->operation;
        if (!command_is_timed_work(command) || queue_is_out_of_order(operation->queue))
            continue;
        struct round *round = &by_queue[operation->queue->id];
        // A program that takes turns between queues overlaps already.
        if (advisor_exchange(&last_by_device, KEY(operation->device), command) != round->last)
            *round = (struct round){0};
        int64_t duration_ns = command_duration_ns(command);
        if (operation->kind == KIND_WRITE) {
            if (round->last && round->kernel_ns && is_independent(advisor, command, round->last))
                evidence_add(EVIDENCE(&rounds, KEY(operation->queue)),
                             LESSER(duration_ns + round->read_ns, round->kernel_ns),
                             command->call_id, operation);
            *round = (struct round){0};
        } else if (command_is_kernel(command) || operation->kind == KIND_READ) {
            amount_add(operation->kind == KIND_READ ? &round->read_ns : &round->kernel_ns,
                       duration_ns);
        }
        round->last = command;
    }
    FOR_EACH (found, &rounds) {
        const struct operation *operation = found->subject;
        found->time_ns = (int64_t)((double)found->time_ns * gain_of(operation->device));
        if (found->count >= LOOP_MINIMUM)
            advisor_tell(advisor, advisor_weigh(advisor, found->time_ns), found,
                         "Give the transfers a queue of their own and a second set of buffers, and "
                         "tie the two queues with events.",
                         "transfers and kernels took turns on %s %s, though each write's data was "
                         "ready before the kernel ahead of it had ended",
                         operation->queue->label, advice_counted(found->count, "time").text);
    }
}
