#include "model/snapshots.h"

#include "views/view.h"

static const struct column columns[] = {
    {"command_id", COLUMN_INTEGER, "The dispatch, in `commands`"},
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"dispatch", COLUMN_INTEGER, "Counts that kernel's dispatches in its process, from 1"},
    {"global_size", COLUMN_TEXT, "Work-items"},
    {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose"},
    {"memory_bytes", COLUMN_BYTES, "Its buffers, images and SVM"},
    {"state", COLUMN_TEXT, "kept (in the capture), discarded (after use) or unavailable"},
    {"has_result", COLUMN_INTEGER, "1 where the device's output was read too"},
    {"program", COLUMN_TEXT, "The kernel's program", true},
    {"pid", COLUMN_INTEGER, "Process", true},
    {"reason", COLUMN_TEXT, "Why it is unavailable", true},
    {"remedy", COLUMN_TEXT, "What to do about that", true},
};

static bool fill_snapshots(struct model *model, const struct filter *filter, struct table *table,
                           UNUSED struct error *error)
{
    const struct recorded_snapshots *snapshots = model_snapshots(model);
    if (!snapshots->all.count)
        table_note(table, "no dispatch was chosen for a snapshot; record with --snapshot");
    FOR_EACH (snapshot, &snapshots->all) {
        const struct device_command *command = snapshot->command;
        if (command ? !command_matches(command, filter)
                    : !filter_has_name(filter, snapshot->kernel))
            continue;
        const struct operation *operation = command ? command->operation : &(struct operation){0};
        if (!TABLE_ADD(
                table, command ? cell_integer(command->id) : cell_null(),
                cell_text(snapshot->kernel), cell_integer(snapshot->dispatch),
                cell_text(operation->shape.global_text), cell_text(operation->shape.local_text),
                cell_integer(snapshot->memory_bytes),
                cell_text(snapshot->reason    ? "unavailable"
                          : snapshot->is_kept ? "kept"
                                              : "discarded"),
                cell_integer(snapshot->has_result),
                cell_text(operation->kernel ? object_label(operation->kernel->parent) : NULL),
                command ? cell_integer(operation->process->pid) : cell_null(),
                cell_text(snapshot->reason), cell_text(snapshot->remedy)))
            break;
    }
    return true;
}

const struct view snapshots_view = {
    .name = "snapshots",
    .summary = "The dispatches that were saved, to be replayed, checked or debugged",
    .columns = columns,
    .column_count = LENGTH(columns),
    .gap_subject = "snapshots",
    .fill = fill_snapshots,
    .is_always_kept = true,
};
