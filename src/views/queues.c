#include "model/commands.h"
#include "model/losses.h"
#include "views/view.h"

static const struct column queue_columns[] = {
    {"id", COLUMN_INTEGER, "The queue, numbered across processes"},
    {"pid", COLUMN_INTEGER, "Process", true},
    {"queue", COLUMN_TEXT, "Its label in that process"},
    {"ordering", COLUMN_TEXT, "in-order or out-of-order"},
    {"commands", COLUMN_COUNT, "Commands enqueued"},
    {"busy_ns", COLUMN_DURATION, "Time with a kernel or a transfer running"},
    {"idle_ns", COLUMN_DURATION,
     "The rest of the recorded time from its first start to its last end"},
    {"busy_percent", COLUMN_PERCENT, "Busy, of busy and idle"},
    {"mean_wait_ns", COLUMN_DURATION, "From being queued to starting"},
    {"max_wait_ns", COLUMN_DURATION, "The longest such wait"},
    {"context", COLUMN_TEXT, "Its context", true},
    {"device", COLUMN_TEXT, "The device's name", true},
};

struct queue_use {
    const struct object *queue;
    int64_t command_count;
    int64_t timed_count;
    int64_t slowed_count; // have times too, but a snapshot made them wait
    int64_t total_wait_ns;
    int64_t longest_wait_ns;
    span_list busy;
};

static void add_command(struct queue_use *use, const struct device_command *command,
                        struct span range)
{
    use->queue = command->operation->queue;
    use->command_count++;
    if (!command_is_timed_work(command))
        return;
    int64_t wait_ns = command->start_ns - GREATER(command->queued_ns, command->call_start_ns);
    spans_add(&use->busy, (struct span){command->start_ns, command->end_ns}, range);
    use->slowed_count += command->is_slowed;
    if (command->is_slowed)
        return;
    use->timed_count++;
    amount_add(&use->total_wait_ns, wait_ns);
    use->longest_wait_ns = GREATER(use->longest_wait_ns, wait_ns);
}

// From the first start to the last end, less the unseen time between.
static int64_t active_time_ns(const span_list *busy, const span_list *unseen)
{
    if (!busy->count)
        return NULL_INTEGER;
    struct span active = {busy->items->start_ns, busy->items[busy->count - 1].end_ns};
    int64_t active_ns = active.end_ns - active.start_ns + spans_total_ns(busy);
    AUTO(array_free) span_list others = spans_union(busy, unseen);
    FOR_EACH (span, &others)
        active_ns -= span_overlap_ns(*span, active);
    return active_ns;
}

static void add_row(struct queue_use *use, const span_list *unseen, struct table *table)
{
    const struct object *queue = use->queue;
    span_list *busy = &use->busy;
    spans_merge(busy);
    bool is_known = use->timed_count || use->slowed_count || !use->command_count;
    int64_t busy_ns = is_known ? spans_total_ns(busy) : NULL_INTEGER;
    int64_t active_ns = active_time_ns(busy, unseen);
    const char *ordering = queue_is_out_of_order(queue) ? "out-of-order" : "in-order";
    TABLE_ADD(table, cell_integer(queue->id), cell_integer(queue->process->pid),
              cell_text(queue->label),
              cell_text(queue->created_ns == NULL_INTEGER ? NULL : ordering),
              cell_integer(use->command_count), cell_integer(busy_ns),
              cell_integer(time_between(busy_ns, active_ns)), cell_ratio(busy_ns, active_ns, 100),
              cell_mean(use->total_wait_ns, use->timed_count),
              use->timed_count ? cell_integer(use->longest_wait_ns) : cell_null(),
              cell_text(object_label(queue->parent)), cell_text(object_name(queue->related)));
}

static bool fill_queues(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    const struct commands *commands = model_commands(model);
    const struct objects *objects = model_objects(model);
    size_t count = objects_id_limit(objects, OBJECT_QUEUE);
    AUTO_FREE struct queue_use *uses = memory_allocate(count, sizeof *uses);
    FOR_EACH (queue, &objects->of_kind[OBJECT_QUEUE])
        if (object_matches(*queue, filter) && !filter->tids.count)
            uses[(*queue)->id].queue = *queue;
    FOR_EACH (command, &commands->all)
        if (command_matches(command, filter))
            add_command(&uses[command->operation->queue->id], command,
                        (struct span){filter->from_ns, filter->to_ns});
    AUTO(array_free) span_list unseen = losses_and_pauses(model, filter);
    for (size_t id = 0; id < count; id++) {
        if (uses[id].queue)
            add_row(&uses[id], &unseen, table);
        array_free(&uses[id].busy);
    }
    return true;
}

const struct view queues_view = {
    .name = "queues",
    .summary = "How busy each queue was, and how long its commands waited",
    .columns = queue_columns,
    .column_count = LENGTH(queue_columns),
    .gap_subject = "opencl",
    .fill = fill_queues,
    .add_notes = commands_add_notes,
};
