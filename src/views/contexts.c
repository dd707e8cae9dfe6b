#include "base/sort.h"
#include "model/commands.h"
#include "views/view.h"

static const struct column context_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"context", COLUMN_TEXT, "Its label in that process"},
    {"queues", COLUMN_COUNT, "Queues made in it"},
    {"programs", COLUMN_COUNT, "Programs made in it", true},
    {"buffers", COLUMN_COUNT, "Buffers, images, pipes and SVM allocations made in it"},
    {"peak_bytes", COLUMN_BYTES, "The most memory that these held at once"},
    {"dispatches", COLUMN_COUNT, "Kernels enqueued"},
    {"kernel_ns", COLUMN_DURATION, "Their time on the device, summed"},
    {"transfers", COLUMN_COUNT, "Transfers enqueued"},
    {"transfer_ns", COLUMN_DURATION, "Their time on the device, summed"},
    {"moved_bytes", COLUMN_BYTES, "Their sizes, summed", true},
    {"device", COLUMN_TEXT, "The name of its first device", true},
};

struct work {
    int64_t count;
    int64_t timed_count;
    int64_t time_ns;
};

struct context_use {
    int64_t counts[OBJECT_KIND_COUNT];
    int64_t held_bytes;
    int64_t peak_bytes;
    int64_t moved_bytes;
    struct work kernels;
    struct work transfers;
};

static struct cell work_time(struct work work)
{
    return work.count && !work.timed_count ? cell_null() : cell_integer(work.time_ns);
}

// Entry 0 takes what has no known context.
static struct context_use *use_of(struct context_use *uses, const struct object *member)
{
    return &uses[object_id(member->parent)];
}

static void count_objects(struct context_use *uses, const struct objects *objects,
                          const struct filter *filter)
{
    static const enum object_kind kinds[] = {OBJECT_QUEUE, OBJECT_PROGRAM, OBJECT_MEMORY,
                                             OBJECT_SVM};
    AUTO(array_free) ARRAY(const struct object *) allocations = {0};
    AUTO(array_free) ARRAY(struct keyed) changes = {0}; // twice the time, plus 1 for a release
    for (size_t index = 0; index < LENGTH(kinds); index++) {
        FOR_EACH (item, &objects->of_kind[kinds[index]]) {
            const struct object *object = *item;
            if (!filter_has_span(filter, object->created_ns, object->released_ns))
                continue;
            use_of(uses, object)->counts[object->kind]++;
            // A sub-buffer, or an image over a buffer, holds no memory of its own.
            if (object->size_bytes == NULL_INTEGER || object->related)
                continue;
            array_push(&changes, (struct keyed){GREATER(object->created_ns, 0) * 2,
                                                (int64_t)allocations.count});
            if (object->released_ns != NULL_INTEGER)
                array_push(&changes, (struct keyed){GREATER(object->released_ns, 0) * 2 + 1,
                                                    (int64_t)allocations.count});
            array_push(&allocations, object);
        }
    }
    sort_keyed(changes.items, changes.count);
    FOR_EACH (change, &changes) {
        const struct object *object = allocations.items[change->value];
        struct context_use *use = use_of(uses, object);
        use->held_bytes =
            amount_bounded(use->held_bytes + (change->key % 2 ? -1 : 1) * object->size_bytes);
        use->peak_bytes = GREATER(use->peak_bytes, use->held_bytes);
    }
}

static void count_commands(struct context_use *uses, const struct commands *commands,
                           const struct filter *filter)
{
    FOR_EACH (command, &commands->all) {
        if (!(command_is_kernel(command) || command_is_transfer(command)) ||
            !command_matches(command, filter))
            continue;
        struct context_use *use = use_of(uses, command->operation->queue);
        struct work *work = command_is_kernel(command) ? &use->kernels : &use->transfers;
        work->count++;
        work->timed_count += command->source != TIMES_UNAVAILABLE;
        amount_add(&work->time_ns, command_duration_ns(command));
        amount_add(&use->moved_bytes, command->bytes);
    }
}

static bool fill_contexts(struct model *model, const struct filter *filter, struct table *table,
                          UNUSED struct error *error)
{
    const struct objects *objects = model_objects(model);
    AUTO_FREE struct context_use *uses =
        memory_allocate(objects->of_kind[OBJECT_CONTEXT].count + 1, sizeof *uses);
    count_objects(uses, objects, filter);
    count_commands(uses, model_commands(model), filter);
    FOR_EACH (item, &objects->of_kind[OBJECT_CONTEXT]) {
        const struct object *context = *item;
        const struct context_use *use = &uses[context->id];
        if ((use->kernels.count || use->transfers.count || object_matches(context, filter)) &&
            !TABLE_ADD(table, cell_integer(context->process->pid), cell_text(context->label),
                       cell_integer(use->counts[OBJECT_QUEUE]),
                       cell_integer(use->counts[OBJECT_PROGRAM]),
                       cell_integer(use->counts[OBJECT_MEMORY] + use->counts[OBJECT_SVM]),
                       cell_integer(use->peak_bytes), cell_integer(use->kernels.count),
                       work_time(use->kernels), cell_integer(use->transfers.count),
                       work_time(use->transfers), cell_integer(use->moved_bytes),
                       cell_text(object_name(context->parent))))
            break;
    }
    return true;
}

const struct view contexts_view = {
    .name = "contexts",
    .summary = "Objects, peak memory and device time by context",
    .columns = context_columns,
    .column_count = LENGTH(context_columns),
    .gap_subject = "opencl",
    .fill = fill_contexts,
    .add_notes = commands_add_notes,
};
