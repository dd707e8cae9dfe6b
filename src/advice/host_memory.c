#include "advice/rule.h"
#include "api/opencl.h"

static const struct object *memory_of(const struct operation *operation)
{
    return operation->kind == KIND_READ ? operation->source_memory : operation->target_memory;
}

// Of a read or write that is long enough to judge, whether its device shares the host's memory;
// otherwise NULL.
static int64_t shares_memory(struct advisor *advisor, const struct device_command *command)
{
    const struct operation *operation = command->operation;
    if ((operation->kind != KIND_READ && operation->kind != KIND_WRITE) ||
        !command_is_timed_work(command) || command->bytes <= 0 || !memory_of(operation) ||
        command_duration_ns(command) / LAUNCHES_IN_A_LONG_TIME <=
            advisor_launch_ns(advisor, operation->device))
        return NULL_INTEGER;
    return object_property_number(operation->device, "CL_DEVICE_HOST_UNIFIED_MEMORY", NULL);
}

// The buffer is in the host's memory, which the device uses as it is; yet the program copies.
static void check_copies(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set copies = {0};
    FOR_EACH (item, &advisor->commands) {
        const struct operation *operation = (*item)->operation;
        const struct object *memory = memory_of(operation);
        if (!memory || !(memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) ||
            shares_memory(advisor, *item) != 1)
            continue;
        struct evidence *copy = EVIDENCE(&copies, KEY(operation->function), KEY(operation->device));
        evidence_add(copy, command_duration_ns(*item), (*item)->call_id, operation);
        amount_add(&copy->bytes, (*item)->bytes);
    }
    FOR_EACH (copy, &copies) {
        const struct operation *operation = copy->subject;
        advisor_tell(advisor, advisor_weigh(advisor, copy->time_ns), copy,
                     "Map the buffer and work in it, instead of copying.",
                     "%s copied %s in %s, though %s lies in host memory that the device shares",
                     operation->name, units_bytes(copy->bytes).text,
                     advice_counted(copy->count, "call").text, memory_of(operation)->label);
    }
}

static uint64_t route_of(const struct operation *operation)
{
    return (uint64_t)operation->device->id * COMMAND_KIND_COUNT + operation->kind;
}

static double bytes_per_ns(const struct device_command *command)
{
    return (double)command->bytes / (double)command_duration_ns(command);
}

// Over a bus, memory that is not pinned goes at a fraction of the speed. The yardstick is the best
// that this run reached in the same direction.
static void check_bus(struct advisor *advisor)
{
    AUTO(map_free) struct map fastest = {0};
    AUTO(array_free) ARRAY(const struct device_command *) large = {0};
    FOR_EACH (item, &advisor->commands) {
        if (shares_memory(advisor, *item) != 0)
            continue;
        array_push(&large, *item);
        const struct device_command *best =
            advisor_exchange(&fastest, route_of((*item)->operation), *item);
        if (best && bytes_per_ns(best) > bytes_per_ns(*item))
            advisor_exchange(&fastest, route_of(best->operation), best);
    }
    AUTO(evidence_set_free) struct evidence_set slow = {0};
    FOR_EACH (item, &large) {
        const struct device_command *command = *item;
        const struct device_command *best =
            (const void *)(uintptr_t)*map_insert(&fastest, route_of(command->operation));
        double share = bytes_per_ns(command) / bytes_per_ns(best);
        if (share < 0.5)
            evidence_add(EVIDENCE(&slow, KEY(best)),
                         (int64_t)((1 - share) * (double)command_duration_ns(command)),
                         command->call_id, best);
    }
    FOR_EACH (found, &slow) {
        const struct device_command *best = found->subject;
        advisor_tell(advisor, advisor_weigh(advisor, found->time_ns), found,
                     "Transfer through pinned memory: map a buffer made with "
                     "CL_MEM_ALLOC_HOST_PTR, and use that as the host's copy.",
                     "%s went at under half the %s that the device reached in another",
                     advice_counted(found->count, best->operation->kind == KIND_READ
                                                      ? "large read"
                                                      : "large write")
                         .text,
                     units_bandwidth(bytes_per_ns(best) * 1e9).text);
    }
}

void rule_host_memory(struct advisor *advisor)
{
    check_copies(advisor);
    check_bus(advisor);
}
