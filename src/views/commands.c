#include "model/commands.h"

#include "views/view.h"

enum {
    ID,
    CALL,
    PID,
    TID,
    QUEUE,
    KIND,
    NAME,
    QUEUED,
    SUBMIT,
    START,
    END,
    DURATION,
    BYTES,
    GLOBAL,
    LOCAL,
    SOURCE,
    REASON,
    STATUS,
    BLOCKING,
    DEVICE,
    KERNEL,
    READS,
    WRITES,
    EVENT,
    SLOWED
};

static const struct column command_columns[] = {
    [ID] = {"id", COLUMN_INTEGER, "The command, in the order of the calls"},
    [CALL] = {"call_id", COLUMN_INTEGER, "The call that enqueued it", true},
    [PID] = {"pid", COLUMN_INTEGER, "Process", true},
    [TID] = {"tid", COLUMN_INTEGER, "The thread that enqueued it", true},
    [QUEUE] = {"queue_id", COLUMN_INTEGER, "Its queue, in `queues`"},
    [KIND] = {"kind", COLUMN_TEXT, "kernel, read, write, copy, fill, map, marker..."},
    [NAME] = {"name", COLUMN_TEXT, "The kernel, or else the API function"},
    [QUEUED] = {"queued_ns", COLUMN_TIME, "When the driver took it", true},
    [SUBMIT] = {"submit_ns", COLUMN_TIME, "When the driver gave it to the device", true},
    [START] = {"start_ns", COLUMN_TIME, "When the device began"},
    [END] = {"end_ns", COLUMN_TIME, "When the device was done", true},
    [DURATION] = {"duration_ns", COLUMN_DURATION, "Time on the device, as the driver gave it"},
    [BYTES] = {"bytes", COLUMN_BYTES, "Data moved"},
    [GLOBAL] = {"global_size", COLUMN_TEXT, "Work-items, as in 1024x768"},
    [LOCAL] = {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose"},
    [SOURCE] = {"source", COLUMN_TEXT, "Of the times: measured, estimated or unavailable", true},
    [REASON] = {"reason", COLUMN_TEXT, "Why they are not measured", true},
    [STATUS] = {"status", COLUMN_INTEGER, "The error that it, or asking for its times, ended in",
                true},
    [BLOCKING] = {"is_blocking", COLUMN_INTEGER, "1 where its call waited for it", true},
    [DEVICE] = {"device", COLUMN_TEXT, "The device's name", true},
    [KERNEL] = {"kernel", COLUMN_TEXT, "The kernel object", true},
    [READS] = {"source_memory", COLUMN_TEXT, "What it reads, maps or migrates", true},
    [WRITES] = {"target_memory", COLUMN_TEXT, "What it writes", true},
    [EVENT] = {"event", COLUMN_INTEGER, "The number of its event, if the program asked for one",
               true},
    [SLOWED] = {"is_slowed", COLUMN_INTEGER, "1 where a snapshot was taken of it", true},
};

static uint64_t open_commands(void *cursor, struct model *model)
{
    const struct commands *commands = model_commands(model);
    *(const struct device_command **)cursor = commands->all.items;
    return commands->all.count;
}

static struct cell operation_cell(const struct operation *operation, size_t column)
{
    switch (column) {
    case PID:
        return cell_integer(operation->process->pid);
    case TID:
        return cell_integer(operation->tid);
    case QUEUE:
        return cell_integer(operation->queue->id);
    case KIND:
        return cell_text(command_kind_name(operation->kind));
    case NAME:
        return cell_text(operation->name);
    case GLOBAL:
        return cell_text(operation->shape.global_text);
    case LOCAL:
        return cell_text(operation->shape.local_text);
    case BLOCKING:
        return cell_integer(operation->is_blocking);
    case DEVICE:
        return cell_text(object_name(operation->device));
    case KERNEL:
        return cell_text(object_label(operation->kernel));
    case READS:
        return cell_text(object_label(operation->source_memory));
    default:
        return cell_text(object_label(operation->target_memory));
    }
}

static struct cell command_cell(void *cursor, uint64_t row, size_t column)
{
    const struct device_command *command = *(const struct device_command **)cursor + row;
    switch (column) {
    case ID:
        return cell_integer(command->id);
    case CALL:
        return cell_integer(command->call_id);
    case QUEUED:
        return cell_integer(command->queued_ns);
    case SUBMIT:
        return cell_integer(command->submit_ns);
    case START:
        return cell_integer(command->start_ns);
    case END:
        return cell_integer(command->end_ns);
    case DURATION:
        return cell_integer(command_duration_ns(command));
    case BYTES:
        return cell_integer(command->bytes);
    case SOURCE:
        return cell_text(command_source_name(command));
    case REASON:
        return cell_text(command_doubt_reason(command));
    case STATUS:
        return cell_integer(command->status ?: NULL_INTEGER);
    case SLOWED:
        return cell_integer(command->is_slowed);
    case EVENT:
        return command->event ? cell_integer(command->event) : cell_null();
    default:
        return operation_cell(command->operation, column);
    }
}

static bool command_row_matches(void *cursor, uint64_t row, const struct filter *filter)
{
    return command_matches(*(const struct device_command **)cursor + row, filter);
}

const struct view commands_view = {
    .name = "commands",
    .summary = "Every device command, with its times",
    .columns = command_columns,
    .column_count = LENGTH(command_columns),
    .gap_subject = "opencl",
    .rows = &(const struct row_reader){sizeof(struct device_command *), open_commands, NULL,
                                       command_cell, command_row_matches},
    .add_notes = commands_add_notes,
};
