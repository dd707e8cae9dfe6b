// Device commands, on their queues, each with an arrow from the call that enqueued it.
#include "base/sort.h"
#include "exchange/chrome_events.h"
#include "model/commands.h"
#include "table/units.h"

// Slices on one track must nest, so commands that overlap take a lane each. Beyond this many at
// once, each gets a lane that is never used again.
#define REUSED_LANE_LIMIT 64

struct queue_lanes {
    int64_t pid;
    size_t count;
    struct trace_track tracks[REUSED_LANE_LIMIT];
    int64_t ends_ns[REUSED_LANE_LIMIT];
};

struct lanes {
    struct map device_pids;
    struct map by_queue;
    ARRAY(struct queue_lanes) queues;
};

static void free_lanes(struct lanes *lanes)
{
    map_free(&lanes->device_pids);
    map_free(&lanes->by_queue);
    array_free(&lanes->queues);
}

static int64_t pid_of_device(struct trace *trace, struct lanes *lanes, const struct object *device)
{
    uint64_t *pid = map_insert(&lanes->device_pids, (uintptr_t)device);
    if (!*pid)
        *pid = (uint64_t)trace_add_process(trace, object_name(device) ?: "OpenCL device");
    return (int64_t)*pid;
}

// Commands must come by their start.
static struct trace_track choose_lane(struct trace *trace, struct lanes *lanes,
                                      const struct device_command *command)
{
    const struct operation *operation = command->operation;
    struct queue_lanes *queue =
        MAP_ITEM(&lanes->by_queue, &lanes->queues, (uintptr_t)operation->queue,
                 (struct queue_lanes){pid_of_device(trace, lanes, operation->device)});
    size_t lane = 0;
    while (lane < LESSER(queue->count, (size_t)REUSED_LANE_LIMIT) &&
           queue->ends_ns[lane] > command->start_ns)
        lane++;
    if (lane == queue->count || lane == REUSED_LANE_LIMIT) {
        AUTO_FREE char *name = memory_format(queue->count ? "%s, lane %zu" : "%s",
                                             operation->queue->label, queue->count + 1);
        struct trace_track track = trace_add_track(trace, queue->pid, name);
        queue->count++;
        if (lane == REUSED_LANE_LIMIT)
            return track;
        queue->tracks[lane] = track;
    }
    // Perfetto would put one that takes no time inside the next, and give it both arrows.
    queue->ends_ns[lane] = GREATER(command->end_ns, command->start_ns + 1);
    return queue->tracks[lane];
}

// Chrome's own tools tie an end to the slice with the same start and category.
static void write_arrow_end(struct trace *trace, char phase, struct trace_track track,
                            int64_t time_ns, const struct device_command *command)
{
    trace_begin(trace, phase, command->operation->function->api, "enqueue", track);
    trace_put_time(trace, time_ns);
    TRACE_PUT(trace, ",\"bp\":\"e\",\"id\":");
    units_append_integer(trace->out, command->id);
    TRACE_PUT(trace, "}");
}

static bool has_exported_call(const struct filter *filter, const struct device_command *command)
{
    return command->call_id != NULL_INTEGER &&
           filter_has_span(filter, command->call_start_ns, command->call_end_ns) &&
           filter_has_name(filter, command->operation->function->name);
}

static void write_command(struct trace *trace, const struct device_command *command,
                          struct trace_track track)
{
    const struct operation *operation = command->operation;
    trace_begin(trace, 'X', operation->function->api, operation->name, track);
    trace_put_span(trace, (struct span){command->start_ns, command->end_ns});
    TRACE_PUT(trace, ",\"args\":{\"id\":");
    units_append_integer(trace->out, command->id);
    trace_put_cell(trace, "kind", cell_text(command_kind_name(operation->kind)));
    trace_put_cell(trace, "call_id", cell_integer(command->call_id));
    trace_put_cell(trace, "waited_ns",
                   cell_integer(time_between(command->queued_ns, command->start_ns)));
    trace_put_cell(trace, "bytes", cell_integer(command->bytes));
    trace_put_cell(trace, "global_size", cell_text(operation->shape.global_text));
    trace_put_cell(trace, "local_size", cell_text(operation->shape.local_text));
    trace_put_cell(trace, "source", cell_text(command_source_name(command)));
    TRACE_PUT(trace, "}}");
    if (!has_exported_call(trace->job->filter, command))
        return;
    struct trace_track caller = trace_thread(trace, operation->process->pid, operation->tid);
    write_arrow_end(trace, 's', caller, command->call_start_ns, command);
    write_arrow_end(trace, 'f', track, command->start_ns, command);
}

void trace_write_commands(struct trace *trace)
{
    const struct commands *commands = model_commands(trace->job->model);
    AUTO(array_free) ARRAY(struct keyed) order = {0};
    FOR_EACH (command, &commands->all)
        if (command->source != TIMES_UNAVAILABLE && command_matches(command, trace->job->filter))
            array_push(&order, (struct keyed){command->start_ns, command - commands->all.items});
    sort_keyed(order.items, order.count);
    AUTO(free_lanes) struct lanes lanes = {0};
    for (size_t index = 0; index < order.count && export_goes_on(trace->job); index++) {
        const struct device_command *command = &commands->all.items[order.items[index].value];
        write_command(trace, command, choose_lane(trace, &lanes, command));
    }
    commands_add_notes(trace->job->model, trace->job->notes);
}
