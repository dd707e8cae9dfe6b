// OpenGL's calls by kind, the redundant and the deprecated; and its shaders.
#include "model/opengl_totals.h"
#include "views/view.h"

static void note_emptiness(struct model *model, struct table *table)
{
    FOR_EACH (function, &model_functions(model)->all)
        if (strcmp(function->api, "opengl") == 0)
            return;
    table_note(table, "the capture has no OpenGL calls; record them with --opengl");
}

static const struct column kind_columns[] = {
    {"kind", COLUMN_TEXT, "draw, state, uniform, vertex, transfer, get..."},
    {"calls", COLUMN_COUNT, "Calls of such functions"},
    {"share_percent", COLUMN_PERCENT, "Of all OpenGL calls"},
    {"total_ns", COLUMN_DURATION, "Time inside them"},
    {"redundant", COLUMN_COUNT, "Those that set what was set already; NULL where not followed"},
    {"deprecated", COLUMN_COUNT, "Those that the core profile lacks"},
    {"name", COLUMN_TEXT, "The function that was called most"},
};

static bool fill_kinds(struct model *model, const struct filter *filter, struct table *table,
                       UNUSED struct error *error)
{
    AUTO(array_free) opengl_totals totals = opengl_totals_find(model, filter);
    struct kind_total {
        const char *name;
        int64_t redundant_count, count, total_ns, deprecated_count;
    } kinds[OPENGL_KIND_COUNT] = {0};
    int64_t all_count = 0;
    FOR_EACH (total, &totals) {
        struct kind_total *kind = &kinds[total->row->kind];
        if (!kind->name)
            *kind = (struct kind_total){total->name, NULL_INTEGER};
        all_count += total->count;
        kind->count += total->count;
        kind->deprecated_count += total->row->is_deprecated ? total->count : 0;
        amount_add(&kind->total_ns, total->total_ns);
        amount_add(&kind->redundant_count, total->redundant_count);
    }
    for (;;) {
        struct kind_total *most = kinds;
        for (struct kind_total *kind = kinds; kind < kinds + OPENGL_KIND_COUNT; kind++)
            most = kind->count > most->count ? kind : most;
        if (!most->count)
            return true;
        TABLE_ADD(table, cell_text(opengl_kind_name((enum opengl_kind)(most - kinds))),
                  cell_integer(most->count), cell_ratio(most->count, all_count, 100),
                  cell_integer(most->total_ns), cell_integer(most->redundant_count),
                  cell_integer(most->deprecated_count), cell_text(most->name));
        most->count = 0;
    }
}

const struct view call_kinds_view = {
    .name = "call-kinds",
    .table_name = "call_kinds",
    .summary = "OpenGL's calls by kind",
    .columns = kind_columns,
    .column_count = LENGTH(kind_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_kinds,
    .add_notes = note_emptiness,
};

static const struct column change_columns[] = {
    {"name", COLUMN_TEXT, "A function that sets state"},
    {"calls", COLUMN_COUNT, "Times it was called"},
    {"redundant", COLUMN_COUNT, "Calls that set what an earlier call had set"},
    {"redundant_percent", COLUMN_PERCENT, "Of its calls"},
    {"redundant_ns", COLUMN_DURATION, "Time inside those"},
    {"call_id", COLUMN_INTEGER, "The first of them"},
};

static int compare_redundancy(const void *first_item, const void *second_item)
{
    const struct opengl_total *first = first_item;
    const struct opengl_total *second = second_item;
    return COMPARE(second->redundant_count, first->redundant_count)
               ?: strcmp(first->name, second->name);
}

static bool fill_changes(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    AUTO(array_free) opengl_totals totals = opengl_totals_find(model, filter);
    array_sort(&totals, compare_redundancy);
    FOR_EACH (total, &totals)
        if (total->redundant_count != NULL_INTEGER)
            TABLE_ADD(table, cell_text(total->name), cell_integer(total->count),
                      cell_integer(total->redundant_count),
                      cell_ratio(total->redundant_count, total->count, 100),
                      cell_integer(total->redundant_ns), cell_call(total->redundant_call_id));
    return true;
}

const struct view state_changes_view = {
    .name = "state-changes",
    .table_name = "state_changes",
    .summary = "OpenGL's state changes, and how many were redundant",
    .columns = change_columns,
    .column_count = LENGTH(change_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_changes,
    .add_notes = note_emptiness,
};

static const struct column deprecated_columns[] = {
    {"name", COLUMN_TEXT, "A function that OpenGL's core profile lacks"},
    {"kind", COLUMN_TEXT, "As in `call-kinds`"},
    {"calls", COLUMN_COUNT, "Times it was called"},
    {"total_ns", COLUMN_DURATION, "Time inside it"},
    {"call_id", COLUMN_INTEGER, "Its first call"},
};

static bool fill_deprecated(struct model *model, const struct filter *filter, struct table *table,
                            UNUSED struct error *error)
{
    AUTO(array_free) opengl_totals totals = opengl_totals_find(model, filter);
    FOR_EACH (total, &totals)
        if (total->row->is_deprecated)
            TABLE_ADD(table, cell_text(total->name), cell_text(opengl_kind_name(total->row->kind)),
                      cell_integer(total->count), cell_integer(total->total_ns),
                      cell_call(total->first_call_id));
    return true;
}

const struct view deprecated_calls_view = {
    .name = "deprecated-calls",
    .table_name = "deprecated_calls",
    .summary = "Calls of functions that OpenGL's core profile lacks",
    .columns = deprecated_columns,
    .column_count = LENGTH(deprecated_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_deprecated,
    .add_notes = note_emptiness,
};

static const struct column shader_columns[] = {
    {"pid", COLUMN_INTEGER, "Process", true},
    {"shader", COLUMN_TEXT, "The shader; --name matches this or its label"},
    {"stage", COLUMN_TEXT, "Its type"},
    {"source", COLUMN_TEXT, "As it was last compiled"},
};

static bool fill_shaders(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    FOR_EACH (shader, &model_objects(model)->of_kind[OBJECT_SHADER])
        if (object_matches(*shader, filter) && object_property(*shader, "source", NULL))
            TABLE_ADD(table, cell_integer((*shader)->process->pid), cell_text((*shader)->label),
                      cell_text(object_property(*shader, "stage", NULL)),
                      cell_text(object_property(*shader, "source", NULL)));
    return true;
}

const struct view shader_source_view = {
    .name = "shader-source",
    .table_name = "shader_source",
    .summary = "The source of each OpenGL shader",
    .columns = shader_columns,
    .column_count = LENGTH(shader_columns),
    .fill = fill_shaders,
    .add_notes = note_emptiness,
    .layout = LAYOUT_DOCUMENTS,
};
