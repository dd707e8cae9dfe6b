// What was replayed on the host, and the faults that were found there.
#include "inspection/replays.h"

#include "views/view.h"

static const struct column replay_columns[] = {
    {"command_id", COLUMN_INTEGER, "The dispatch, in `commands`"},
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"dispatch", COLUMN_INTEGER, "Counts the kernel's dispatches from 1"},
    {"kind", COLUMN_TEXT, "count or check"},
    {"source", COLUMN_TEXT, "modelled, estimated or unavailable"},
    {"groups", COLUMN_COUNT, "Work-groups of the dispatch"},
    {"replayed_groups", COLUMN_COUNT, "Those that were replayed"},
    {"assumed_local_size", COLUMN_TEXT, "Where the driver chose the size", false, true},
    {"output", COLUMN_TEXT, "Against the device's: exact, rounded or different"},
    {"faults", COLUMN_COUNT, "Kinds of fault that it met"},
    {"target", COLUMN_TEXT, "What was modelled in place of the device", true},
    {"wave_size", COLUMN_COUNT, "Work-items that run in step", true},
    {"sector_bytes", COLUMN_BYTES, "The least that global memory moves", true},
    {"banks", COLUMN_COUNT, "Of local memory; NULL for a CPU", true},
    {"compile_ns", COLUMN_DURATION, "Compiling the kernel for the host"},
    {"run_ns", COLUMN_DURATION, "Running it there"},
    {"comparison", COLUMN_TEXT, "Where the output differs, or why it was not compared", true},
    {"reason", COLUMN_TEXT, "Why it is in doubt or unavailable, and the remedy", false, true},
};

static struct cell figure(const struct stored_replay *replay, int64_t value)
{
    return replay->refusal ? cell_null() : cell_integer(value);
}

static bool fill_replays(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    const struct stored_replays *replays = model_replays(model);
    FOR_EACH (replay, &replays->all)
        if (stored_replay_matches(replay, filter) &&
            !TABLE_ADD(table, replay->command ? cell_integer(replay->command->id) : cell_null(),
                       cell_text(replay->kernel), cell_integer(replay->dispatch),
                       cell_text(replay->is_check ? "check" : "count"),
                       cell_text(stored_replay_source(replay)), figure(replay, replay->groups),
                       figure(replay, replay->replayed_groups), cell_text(replay->assumed_size),
                       cell_text(replay->output), figure(replay, replay->fault_count),
                       cell_text(replay->target), figure(replay, replay->wave_size),
                       figure(replay, replay->sector_bytes),
                       figure(replay, replay->bank_count ?: NULL_INTEGER),
                       figure(replay, replay->compile_ns), figure(replay, replay->run_ns),
                       cell_text(replay->comparison), cell_text(replay->doubt)))
            break;
    if (!replays->all.count)
        table_note(table, "nothing was replayed; record with --counters=modelled, or run "
                          "`hetscope check -o FILE`");
    return true;
}

const struct view replays_view = {
    .name = "replays",
    .summary = "Each replay on the host, and whether its output was the device's",
    .columns = replay_columns,
    .column_count = LENGTH(replay_columns),
    .gap_subject = "snapshots",
    .fill = fill_replays,
};

static bool fill_faults(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    const struct stored_replays *replays = model_replays(model);
    FOR_EACH (fault, &replays->faults.all)
        if ((filter_has_name(filter, fault->kernel) || filter_has_name(filter, fault->rule)) &&
            !fault_add_row(table, fault))
            break;
    bool was_checked = false;
    FOR_EACH (replay, &replays->all) {
        was_checked |= replay->is_check;
        if (replay->is_check && replay->refusal)
            table_note(table, "a dispatch of %s was not checked: %s", replay->kernel,
                       replay->refusal);
    }
    if (!was_checked)
        table_note(table, "these kernels were not checked; run `hetscope check`");
    return true;
}

const struct view faults_view = {
    .name = "faults",
    .summary = "Memory errors and races in kernels; --name matches the kernel or the rule",
    .columns = fault_columns,
    .column_count = FAULT_COLUMN_COUNT,
    .fill = fill_faults,
};
