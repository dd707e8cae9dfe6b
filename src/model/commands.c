#include "model/commands.h"

#include "base/sort.h"
#include "capture/snapshot_tables.h"
#include "model/command_times.h"
#include "model/spans.h"
#include "table/units.h"

#define COMMAND_LIMIT UINT32_MAX

static const struct gap doubts[DOUBT_COUNT] = {
    [DOUBT_UNFINISHED] = {"opencl", "commands have no times, as they were not seen to finish",
                          "wait for them, with clFinish, before the program or the recording ends"},
    [DOUBT_NOT_TIMED] = {"opencl", "commands have no times, as timing was turned off",
                         "record without --no-device-times"},
    [DOUBT_FAILED] = {"opencl", "commands have no times, as they ended in an error",
                      "see the status in `hetscope report commands --wide`"},
    [DOUBT_REFUSED] = {"opencl", "commands have no times, as the driver gave none",
                       "see its answer, the status, in `hetscope report commands --wide`"},
    [DOUBT_BAD_STAMPS] = {"opencl",
                          "commands have no times, as the driver's were dummies or ran backwards",
                          "try a newer driver"},
    [DOUBT_OFF_THE_CLOCK] = {"opencl",
                             "commands have exact durations but estimated starts, as the driver's "
                             "stamps do not fit their calls",
                             "see `hetscope report clocks`"},
};

// The stored columns that make an operation.
static const size_t operation_columns[] = {
    COMMAND_PROCESS,       COMMAND_TID,           COMMAND_FUNCTION,
    COMMAND_KIND,          COMMAND_QUEUE,         COMMAND_KERNEL,
    COMMAND_SOURCE_MEMORY, COMMAND_TARGET_MEMORY, COMMAND_IS_BLOCKING,
};

struct operation_key {
    int64_t values[LENGTH(operation_columns)];
    uint64_t dimension_count;
    uint64_t sizes[2][DIMENSION_LIMIT]; // global and local
};

struct builder {
    struct commands *commands;
    struct objects *objects;
    const struct functions *functions;
    struct intern_set keys;
    ARRAY(uint64_t) serials; // of each command, with its process
    struct map by_serial;    // made only if the timings come in another order than the commands
};

static const char *sizes_text(struct arena *arena, const uint64_t *sizes, size_t count)
{
    AUTO(buffer_free) struct buffer text = {0};
    for (size_t index = 0; index < count; index++) {
        if (index)
            buffer_append_byte(&text, 'x');
        units_append_integer(&text, (int64_t)sizes[index]);
    }
    return count ? arena_copy_text(arena, buffer_text(&text)) : NULL;
}

static const struct object *object_in(struct builder *builder, const struct process *process,
                                      enum object_kind kind, int64_t number)
{
    return number > 0 ? objects_require(builder->objects, process, kind, number) : NULL;
}

static void add_operation(struct builder *builder, struct scan *scan, size_t row,
                          const struct operation_key *key)
{
    struct arena *arena = &builder->commands->arena;
    const struct process *process =
        objects_process(builder->objects, scan_integer(scan, COMMAND_PROCESS, row));
    int64_t kind = scan_integer(scan, COMMAND_KIND, row);
    struct operation *operation = arena_allocate(arena, sizeof *operation);
    *operation = (struct operation){
        .index = (uint32_t)builder->commands->operations.count,
        .kind = kind > KIND_NO_COMMAND && kind < COMMAND_KIND_COUNT ? kind : KIND_OTHER,
        .process = process,
        .tid = scan_integer(scan, COMMAND_TID, row),
        .function = functions_find(builder->functions, scan_integer(scan, COMMAND_FUNCTION, row)),
        .queue = objects_require(builder->objects, process, OBJECT_QUEUE,
                                 scan_integer(scan, COMMAND_QUEUE, row)),
        .is_blocking = scan_integer(scan, COMMAND_IS_BLOCKING, row) > 0,
        .kernel =
            object_in(builder, process, OBJECT_KERNEL, scan_integer(scan, COMMAND_KERNEL, row)),
        .source_memory = object_in(builder, process, OBJECT_MEMORY,
                                   scan_integer(scan, COMMAND_SOURCE_MEMORY, row)),
        .target_memory = object_in(builder, process, OBJECT_MEMORY,
                                   scan_integer(scan, COMMAND_TARGET_MEMORY, row)),
    };
    operation->device = operation->queue->related;
    operation->build = objects_build_of(builder->objects, operation->kernel, operation->device);
    operation->name = object_name(operation->kernel) ?: object_label(operation->kernel) ?: operation->function->name;
    struct launch_shape *shape = &operation->shape;
    shape->dimension_count = key->dimension_count;
    memcpy(shape->global, key->sizes[0], sizeof shape->global);
    memcpy(shape->local, key->sizes[1], sizeof shape->local);
    shape->global_text = sizes_text(arena, shape->global, shape->dimension_count);
    shape->local_text =
        shape->local[0] ? sizes_text(arena, shape->local, shape->dimension_count) : NULL;
    array_push(&builder->commands->operations, operation);
}

static const struct operation *operation_of(struct builder *builder, struct scan *scan, size_t row)
{
    struct operation_key key = {0};
    for (size_t index = 0; index < LENGTH(operation_columns); index++)
        key.values[index] = scan_integer(scan, operation_columns[index], row);
    struct bytes shape = scan_bytes(scan, COMMAND_SHAPE, row);
    size_t dimension_count = shape.size / (3 * sizeof(uint64_t));
    key.dimension_count = LESSER(dimension_count, (size_t)DIMENSION_LIMIT);
    for (size_t part = 0; part < 2; part++)
        memcpy(key.sizes[part],
               (const char *)shape.data + part * dimension_count * sizeof(uint64_t),
               key.dimension_count * sizeof(uint64_t));
    size_t number = intern_bytes(&builder->keys, &key, sizeof key);
    if (number == builder->commands->operations.count)
        add_operation(builder, scan, row, &key);
    return builder->commands->operations.items[number];
}

static void read_commands(struct builder *builder, struct model *model)
{
    struct capture *capture = model->capture;
    bool is_timing_off = run_fact(model_run(model), "device_times");
    AUTO(scan_close) struct scan scan = scan_open(capture, &commands_table);
    SCAN_EACH_ROW (row, &scan) {
        if (builder->commands->all.count == COMMAND_LIMIT)
            return;
        struct span call = span_from(scan_integer(&scan, COMMAND_CALL_START, row),
                                     scan_integer(&scan, COMMAND_CALL_DURATION, row));
        int64_t call_id = scan_integer(&scan, COMMAND_CALL_ID, row);
        struct device_command command = {
            .operation = operation_of(builder, &scan, row),
            .call_id = call_id > 0 ? call_id : NULL_INTEGER,
            .call_start_ns = call.start_ns,
            .call_end_ns = call.end_ns,
            .bytes = amount_bounded(scan_integer(&scan, COMMAND_BYTES, row)),
            .stored_row = (uint32_t)(scan.first_row + row),
            .event = (uint32_t)scan_integer(&scan, COMMAND_EVENT, row),
            .doubt = is_timing_off ? DOUBT_NOT_TIMED : DOUBT_UNFINISHED,
        };
        array_push(&builder->commands->all, command);
        array_push(&builder->serials, key_in_process(scan_integer(&scan, COMMAND_PROCESS, row),
                                                     scan_integer(&scan, COMMAND_SERIAL, row)));
    }
}

// `index` starts as a guess. False where no command has the serial.
static bool find_serial(struct builder *builder, uint64_t serial, size_t *index)
{
    if (*index < builder->serials.count && builder->serials.items[*index] == serial)
        return true;
    if (!builder->by_serial.count)
        for (size_t place = 0; place < builder->serials.count; place++)
            *map_insert(&builder->by_serial, builder->serials.items[place]) = place;
    const uint64_t *found = map_find(&builder->by_serial, serial);
    if (found)
        *index = *found;
    return found;
}

static void read_timings(struct builder *builder, struct capture *capture)
{
    size_t index = 0;
    AUTO(scan_close) struct scan scan = scan_open(capture, &timings_table);
    SCAN_EACH_ROW (row, &scan) {
        if (!find_serial(builder,
                         key_in_process(scan_integer(&scan, TIMING_PROCESS, row),
                                        scan_integer(&scan, TIMING_SERIAL, row)),
                         &index))
            continue;
        struct device_command *command = &builder->commands->all.items[index++];
        int64_t method = scan_integer(&scan, TIMING_METHOD, row);
        command->status = (int16_t)scan_integer(&scan, TIMING_STATUS, row);
        command->doubt = method == TIMING_PROFILED || method == TIMING_SHADOWED ? DOUBT_NONE
                         : method == TIMING_FAILED                              ? DOUBT_FAILED
                                                                                : DOUBT_REFUSED;
        uint64_t stamp = scan_integer(&scan, TIMING_QUEUED, row);
        command->queued_ns = (int64_t)stamp;
        command->submit_ns = (int64_t)(stamp += scan_integer(&scan, TIMING_SUBMIT_DELAY, row));
        command->start_ns = (int64_t)(stamp += scan_integer(&scan, TIMING_START_DELAY, row));
        command->end_ns = (int64_t)(stamp + scan_integer(&scan, TIMING_DURATION, row));
    }
}

static void mark_slowed(struct builder *builder, struct capture *capture)
{
    size_t index = 0;
    AUTO(scan_close) struct scan scan = scan_open(capture, &snapshots_table);
    SCAN_EACH_ROW (row, &scan)
        if (scan_integer(&scan, SNAPSHOT_IS_SLOWED, row) > 0 &&
            find_serial(builder,
                        key_in_process(scan_integer(&scan, SNAPSHOT_PROCESS, row),
                                       scan_integer(&scan, SNAPSHOT_SERIAL, row)),
                        &index))
            builder->commands->all.items[index].is_slowed = true;
}

static void read_rows(struct commands *commands, struct model *model)
{
    struct builder builder = {commands, model_objects(model), model_functions(model)};
    read_commands(&builder, model);
    read_timings(&builder, model->capture);
    mark_slowed(&builder, model->capture);
    intern_free(&builder.keys);
    array_free(&builder.serials);
    map_free(&builder.by_serial);
}

// In place, one cycle of the permutation at a time: a second copy would double the memory.
static void order_by_call(struct commands *commands)
{
    struct device_command *all = commands->all.items;
    AUTO_FREE struct keyed *order = memory_allocate(commands->all.count, sizeof *order);
    for (size_t index = 0; index < commands->all.count; index++)
        order[index] = (struct keyed){all[index].call_start_ns, (int64_t)index};
    sort_keyed(order, commands->all.count);
    for (size_t first = 0; first < commands->all.count; first++) {
        struct device_command displaced = all[first];
        for (size_t place = first; !all[place].id;) {
            size_t from = (size_t)order[place].value;
            all[place] = from == first ? displaced : all[from];
            all[place].id = (uint32_t)place + 1;
            place = from;
        }
    }
}

static void build_commands(struct model *model, void *part)
{
    struct commands *commands = part;
    read_rows(commands, model);
    order_by_call(commands);
    command_times_fit(commands, model_run(model));
    int64_t counts[DOUBT_COUNT] = {0};
    // Tables are dropped chunk by chunk, so a command before the window may outlast its times.
    const struct run *run = model_run(model);
    const span_list not_kept = {run->pauses.items, run_keeps_last(run) ? run->pauses.count : 0};
    FOR_EACH (command, &commands->all)
        counts[command->doubt] += (command_is_kernel(command) || command_is_transfer(command)) &&
                                  !spans_hold(&not_kept, command->call_start_ns);
    for (size_t doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++)
        if (counts[doubt])
            array_push(&commands->gaps, doubts[doubt])->count = counts[doubt];
}

static void free_commands(void *part)
{
    struct commands *commands = part;
    array_free(&commands->all);
    array_free(&commands->operations);
    array_free(&commands->clocks);
    array_free(&commands->gaps);
    arena_free(&commands->arena);
}

const struct commands *model_commands(struct model *model)
{
    static const struct model_part part = {sizeof(struct commands), build_commands, free_commands};
    return model_get(model, &part);
}

const char *command_source_name(const struct device_command *command)
{
    return (const char *const[]){"unavailable", "measured", "estimated"}[command->source];
}

const char *command_doubt_reason(const struct device_command *command)
{
    return doubts[command->doubt].reason;
}

bool command_matches(const struct device_command *command, const struct filter *filter)
{
    const struct operation *operation = command->operation;
    bool is_timed = command->source != TIMES_UNAVAILABLE;
    return filter_has_span(filter, is_timed ? command->start_ns : command->call_start_ns,
                           is_timed ? command->end_ns : command->call_end_ns) &&
           filter_has_thread(filter, operation->process->pid, operation->tid) &&
           (filter_has_name(filter, operation->name) ||
            strcasecmp(filter->name, command_kind_name(operation->kind)) == 0);
}

void commands_add_notes(struct model *model, struct table *table)
{
    FOR_EACH (gap, &model_commands(model)->gaps)
        gap_note(gap, table);
}
