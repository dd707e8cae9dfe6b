#include "views/cpu_profile.h"
#include "views/view.h"

static const struct column module_columns[] = {
    {"self_percent", COLUMN_PERCENT, "Share of the samples in the module's code"},
    {"total_percent", COLUMN_PERCENT, "With all that it calls"},
    {"self_samples", COLUMN_COUNT, "Samples in the module's code"},
    {"self_ns", COLUMN_DURATION, "The time that they stand for, where the event is a clock"},
    {"module", COLUMN_TEXT, "Executable or library; --name matches this"},
    {"total_samples", COLUMN_COUNT, "Samples with the module on their stack", true},
    {"self_weight", COLUMN_COUNT, "How much of the event the self samples stand for", true},
    {"path", COLUMN_TEXT, "Where it was on the recording machine", true},
    {"build_id", COLUMN_TEXT, "The linker's identifier of the file", true},
};

static uint64_t module_key(void *stacks, UNUSED const struct location *caller,
                           const struct location *location)
{
    return ((const struct stacks *)stacks)->functions.items[location->function].module;
}

static bool fill_modules(struct model *model, const struct filter *filter, struct table *table,
                         struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!cpu_view_profile(model, filter, table, &profile, error))
        return false;
    cpu_view_note_stacks(&profile, table);
    AUTO(array_free)
    struct tally tally = profile_tally(&profile, module_key, (void *)profile.stacks);
    FOR_EACH (entry, &tally) {
        const struct code_module *module = &profile.stacks->modules.items[entry->key];
        if (filter_has_name(filter, module->name) &&
            !TABLE_ADD(table, share_percent(entry->self, profile.whole),
                       share_percent(entry->total, profile.whole),
                       cell_integer(entry->self.samples), profile_time(&profile, entry->self),
                       cell_text(module->name), cell_integer(entry->total.samples),
                       cell_integer(entry->self.weight), cell_text(module->path),
                       cell_text(*module->build_id ? module->build_id : NULL)))
            break;
    }
    return true;
}

const struct view modules_view = {
    .name = "modules",
    .summary = "CPU samples by executable and library",
    .columns = module_columns,
    .column_count = LENGTH(module_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_modules,
};
