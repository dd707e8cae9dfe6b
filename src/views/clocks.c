#include "model/commands.h"
#include "views/view.h"

static const struct column clock_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"commands", COLUMN_COUNT, "Commands that the fit rests on"},
    {"uncertainty_ns", COLUMN_DURATION, "The widest room that the calls leave for the offset"},
    {"drift_ppm", COLUMN_REAL, "How much faster the capture's clock runs, in parts per million"},
    {"jumps", COLUMN_COUNT, "Times that the device's clock jumped"},
    {"outliers", COLUMN_COUNT, "Stamps that did not fit, and were left out"},
    {"device", COLUMN_TEXT, "The device's name"},
};

static bool fill_clocks(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    FOR_EACH (clock, &model_commands(model)->clocks)
        if (filter_has_process(filter, clock->process->pid) &&
            filter_has_name(filter, object_name(clock->device) ?: ""))
            TABLE_ADD(table, cell_integer(clock->process->pid), cell_integer(clock->command_count),
                      cell_integer(clock->uncertainty_ns), cell_real(clock->drift * 1e6),
                      cell_integer(clock->jump_count), cell_integer(clock->outlier_count),
                      cell_text(object_name(clock->device)));
    return true;
}

const struct view clocks_view = {
    .name = "clocks",
    .summary = "How well each device's clock was fitted to the capture's",
    .columns = clock_columns,
    .column_count = LENGTH(clock_columns),
    .fill = fill_clocks,
};
