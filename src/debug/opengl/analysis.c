// A shader in the analyzer.
#include "analysis/input.h"
#include "analysis/views.h"
#include "debug/opengl/opengl.h"
#include "debug/view.h"

static const struct column analysis_columns[] = {
    {"kernel", COLUMN_TEXT, "The shader, as `hetscope analyze` names it"},
    {"target", COLUMN_TEXT, "Processor"},
    {"vgprs", COLUMN_COUNT, "Vector registers"},
    {"scratch_bytes", COLUMN_BYTES, "Scratch memory for each invocation"},
    {"code_bytes", COLUMN_BYTES, "Machine code"},
    {"instructions", COLUMN_COUNT, "Machine instructions"},
    {"occupancy_percent", COLUMN_PERCENT, "Of the waves that a compute unit can hold"},
    {"limited_by", COLUMN_TEXT, "What holds the occupancy down"},
};

// Passes on those columns of the analyzer's summary that we have too.
struct excerpt {
    struct table table;
    struct table *out;
};

static bool take_row(struct table *table, const struct cell *cells)
{
    struct cell kept[LENGTH(analysis_columns)] = {0};
    for (size_t to = 0; to < LENGTH(kept); to++)
        for (size_t from = 0; from < table->column_count; from++)
            if (strcmp(table->columns[from].name, analysis_columns[to].name) == 0)
                kept[to] = cells[from];
    return table_add_row(((struct excerpt *)table)->out, kept);
}

static bool fill_analysis(struct debugger *debugger, const struct debug_question *question,
                          struct table *table, struct error *error)
{
    AUTO(array_free) object_list shaders = opengl_shaders_named(debugger, question->subject);
    if (!shaders.count)
        return fail_with_remedy(error, "`info objects` lists them",
                                "name a shader or a linked OpenGL program, as in GLProgram#3");
    AUTO(analysis_free) struct analysis analysis = {0};
    FOR_EACH (shader, &shaders)
        if (!input_add_shader(&analysis, *shader, &(struct job){.settings = DEFAULT_JOB_SETTINGS},
                              error))
            return false;
    const struct analysis_view *view = &analysis_summary_view;
    struct excerpt excerpt = {{view->columns, view->column_count, take_row}, table};
    analysis_view_run(view, &analysis, &(struct analysis_query){0}, &excerpt.table);
    FOR_EACH (note, &excerpt.table.notes)
        table_note(table, "%s", *note);
    table_free_notes(&excerpt.table);
    return true;
}

const struct debug_view analysis_debug_view = {
    "analysis", "What the analyzer makes of a shader, or of an OpenGL program's", analysis_columns,
    LENGTH(analysis_columns), fill_analysis};
