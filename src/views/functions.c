#include "capture/opencl_tables.h"
#include "views/cpu_profile.h"
#include "views/overview.h"

static const struct column function_columns[] = {
    {"self_percent", COLUMN_PERCENT, "Share of the samples in the function itself"},
    {"total_percent", COLUMN_PERCENT, "With all that it calls; recursion counts once"},
    {"self_samples", COLUMN_COUNT, "Samples in the function itself"},
    {"self_ns", COLUMN_DURATION, "The time that they stand for, where the event is a clock"},
    {"module", COLUMN_TEXT, "Executable or library"},
    {"function", COLUMN_TEXT, "Inlined functions count as called; --name matches this"},
    {"total_samples", COLUMN_COUNT, "Samples with the function on their stack", true},
    {"total_ns", COLUMN_DURATION, "The time that those stand for", true},
    {"self_weight", COLUMN_COUNT, "How much of the event the self samples stand for", true},
    {"total_weight", COLUMN_COUNT, "The same for the total", true},
    {"symbol_percent", COLUMN_PERCENT, "Share in its machine code, with what was inlined there",
     true},
    {"file", COLUMN_TEXT, "Where it is declared", true},
};

static struct share *sum_by_symbol(const struct profile *profile)
{
    const struct stacks *stacks = profile->stacks;
    struct share *shares = memory_allocate(stacks->functions.count, sizeof *shares);
    for (uint32_t stack = 0; stack < stacks->nodes.count; stack++)
        if (profile->by_stack[stack].samples)
            share_add(&shares[stacks_locations(stacks, stacks_frame(stacks, stack))->function],
                      profile->by_stack[stack]);
    return shares;
}

static bool fill_functions(struct model *model, const struct filter *filter, struct table *table,
                           struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!cpu_view_profile(model, filter, table, &profile, error))
        return false;
    cpu_view_note_stacks(&profile, table);
    const struct stacks *stacks = profile.stacks;
    AUTO_FREE struct share *by_symbol = sum_by_symbol(&profile);
    AUTO(array_free) struct tally tally = profile_tally_functions(&profile);
    FOR_EACH (entry, &tally) {
        const struct code_function *function = &stacks->functions.items[entry->key];
        if (filter_has_name(filter, function->name) &&
            !TABLE_ADD(table, share_percent(entry->self, profile.whole),
                       share_percent(entry->total, profile.whole),
                       cell_integer(entry->self.samples), profile_time(&profile, entry->self),
                       cell_text(stacks_module_of(stacks, entry->key)->name),
                       cell_text(function->name), cell_integer(entry->total.samples),
                       profile_time(&profile, entry->total), cell_integer(entry->self.weight),
                       cell_integer(entry->total.weight),
                       share_percent(by_symbol[entry->key], profile.whole),
                       cell_text(stacks->files.items[function->file])))
            break;
    }
    return true;
}

void overview_add_functions(struct overview *overview)
{
    AUTO(profile_free) struct profile profile = {0};
    struct error error;
    if (!profile_build(overview->model, overview->filter, &profile, &error)) {
        table_note(overview->table, "%s; %s", error.message, error.remedy);
        return;
    }
    AUTO(array_free) struct tally tally = profile_tally_functions(&profile);
    // Without OpenCL's sections there is room for more.
    size_t limit =
        capture_row_count(overview->model->capture, &calls_table) ? OVERVIEW_ROWS_PER_SECTION : 10;
    FOR_EACH (entry, &tally) {
        if (!entry->self.samples || !limit--)
            break;
        AUTO_FREE char *detail =
            memory_format("%s%s%s", stacks_module_of(profile.stacks, entry->key)->name,
                          profile.event->is_time ? "" : ", by ",
                          profile.event->is_time ? "" : profile.event->name);
        overview_add(overview, (struct overview_row){
                                   stacks_function_name(profile.stacks, entry->key),
                                   profile_time(&profile, entry->self),
                                   share_percent(entry->self, profile.whole), .detail = detail});
    }
}

const struct view functions_view = {
    .name = "functions",
    .summary = "CPU samples by function, in itself and with its callees",
    .columns = function_columns,
    .column_count = LENGTH(function_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_functions,
};
