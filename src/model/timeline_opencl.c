#include "model/timeline.h"

#include "model/commands.h"
#include "model/merge.h"

static const struct track_kind call_tracks = {"calls", SIDE_HOST, "calls", .can_overlap = true};
static const struct track_kind kernel_tracks = {"kernels", SIDE_DEVICE, "commands",
                                                .can_overlap = true, .is_activity = true};
static const struct track_kind transfer_tracks = {"transfers", SIDE_DEVICE, "commands",
                                                  .can_overlap = true, .is_activity = true};

static void add_calls(struct timeline *timeline, struct model *model)
{
    const struct functions *functions = model_functions(model);
    AUTO_FREE uint32_t *names = memory_allocate(functions->all.count, sizeof *names);
    FOR_EACH (function, &functions->all)
        names[function->index] = timeline_name(timeline, function->name);
    AUTO(thread_tracks_free) struct thread_tracks tracks = {timeline, model, &call_tracks};
    const struct filter all = FILTER_ALL;
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &all);
    for (struct call call; call_reader_next(&reader, &call);)
        track_add(timeline, thread_tracks_get(&tracks, call.process->pid, call.tid),
                  (struct slice){call.start_ns, call.end_ns, .id = (uint64_t)call.id,
                                 .name = names[call.function->index]});
}

static struct track *queue_track(struct timeline *timeline, struct model *model,
                                 struct map *by_queue, const struct track_kind *kind,
                                 const struct operation *operation)
{
    uint64_t *slot = map_insert(by_queue, (uintptr_t)operation->queue);
    if (!*slot) {
        const struct object *device = operation->device;
        AUTO_FREE char *rank = merge_label(model, operation->process->pid);
        AUTO_FREE char *section =
            memory_format("%s%s (%s)", rank, object_name(device) ?: "OpenCL device",
                          object_label(device) ?: "unknown");
        timeline_add_track(timeline, kind,
                           (struct track_owner){device ? device->id : 0, operation->queue->id,
                                                section, operation->queue->label});
        *slot = timeline->tracks.count;
    }
    return timeline->tracks.items[*slot - 1];
}

static void add_commands(struct timeline *timeline, struct model *model,
                         const struct track_kind *kind)
{
    const struct commands *commands = model_commands(model);
    AUTO_FREE uint32_t *names = memory_allocate(commands->operations.count, sizeof *names);
    FOR_EACH (operation, &commands->operations)
        names[(*operation)->index] = timeline_name(timeline, (*operation)->name);
    AUTO(map_free) struct map by_queue = {0};
    FOR_EACH (command, &commands->all)
        if (command_is_timed_work(command) &&
            command_is_kernel(command) == (kind == &kernel_tracks))
            track_add(timeline, queue_track(timeline, model, &by_queue, kind, command->operation),
                      (struct slice){command->start_ns, command->end_ns, .id = command->id,
                                     .name = names[command->operation->index]});
}

void timeline_add_opencl(struct timeline *timeline, struct model *model)
{
    add_calls(timeline, model);
    add_commands(timeline, model, &kernel_tracks);
    add_commands(timeline, model, &transfer_tracks);
}
