// The ISA and the IL, an instruction a row, and the same by source line.
#include "analysis/views.h"
#include "base/cleanup.h"

static const struct column isa_columns[] = {
    {"kernel", COLUMN_TEXT, "Kernel, or a function that was not inlined"},
    {"target", COLUMN_TEXT, "Processor"},
    {"file", COLUMN_TEXT, "Source file", true},
    {"line", COLUMN_INTEGER, "Source line"},
    {"block", COLUMN_INTEGER, "Basic block", true},
    {"loop_depth", COLUMN_COUNT, "Loops around it", true},
    {"unit", COLUMN_TEXT, "What executes it"},
    {"cycles", COLUMN_COUNT, "Estimated cycles to issue it for one wave, waiting aside"},
    {"live_vgprs", COLUMN_COUNT, "Vector registers in use"},
    {"live_sgprs", COLUMN_COUNT, "Scalar registers in use", true},
    {"label", COLUMN_TEXT, "Its label, where a branch goes to it"},
    {"text", COLUMN_TEXT, "The instruction"},
    {"source", COLUMN_TEXT, "The source line's text", true},
};

static const struct column line_columns[] = {
    KERNEL_COLUMNS,
    {"file", COLUMN_TEXT, "Source file", true},
    {"line", COLUMN_INTEGER, "Source line; NULL for code that belongs to none"},
    {"instructions", COLUMN_COUNT, "Instructions that it became"},
    {"cycles", COLUMN_COUNT, "Estimated cycles to issue each of them once"},
    {"loop_depth", COLUMN_COUNT, "The most loops around any of them"},
    {"live_vgprs", COLUMN_COUNT, "The most vector registers in use at any of them"},
    {"source", COLUMN_TEXT, "The line's text"},
};

struct position {
    struct analysis *analysis;
    const struct compilation *build;
    const struct listing *listing;
    const struct routine *routine;
};

static struct cell cell_counted(int count)
{
    return count == NOT_COUNTED ? cell_null() : cell_integer(count);
}

static bool add_instructions(struct position at, struct table *table)
{
    AUTO(buffer_free) struct buffer scratch = {0};
    bool has_flow = at.listing->dialect != DIALECT_LLVM;
    FOR_EACH (each, &at.routine->instructions) {
        int64_t depth = at.routine->blocks.items[each->block].loop_depth;
        if (!TABLE_ADD(table, cell_text(at.routine->name), cell_text(at.build->target->name),
                       cell_text(each->file), cell_positive(each->line),
                       cell_integer(has_flow ? (int64_t)each->block : NULL_INTEGER),
                       cell_integer(has_flow ? depth : NULL_INTEGER),
                       cell_text(has_flow ? unit_name(each->unit) : NULL),
                       cell_positive(each->cycles), cell_counted(each->live_vgprs),
                       cell_counted(each->live_sgprs), cell_text(each->label),
                       cell_text(each->text),
                       cell_text(source_set_line(&at.analysis->sources, each->file, each->line,
                                                 &scratch))))
            return false;
    }
    return true;
}

static int compare_lines(const void *first_pointer, const void *second_pointer)
{
    const struct statement *first = first_pointer;
    const struct statement *second = second_pointer;
    return strcmp(first->file ?: "", second->file ?: "") ?: COMPARE(first->line, second->line);
}

static bool add_lines(struct position at, struct table *table)
{
    AUTO(buffer_free) struct buffer scratch = {0};
    AUTO(array_free) ARRAY(struct statement) sorted = {0};
    FOR_EACH (instruction, &at.routine->instructions)
        array_push(&sorted, *instruction);
    array_sort(&sorted, compare_lines);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        const struct statement *line = &sorted.items[first];
        int64_t cycles = 0;
        int depth = 0;
        int live = NOT_COUNTED;
        for (; end < sorted.count && compare_lines(line, &sorted.items[end]) == 0; end++) {
            cycles += sorted.items[end].cycles;
            depth = GREATER(depth, at.routine->blocks.items[sorted.items[end].block].loop_depth);
            live = GREATER(live, sorted.items[end].live_vgprs);
        }
        if (!TABLE_ADD(table, cell_text(at.routine->name), cell_text(at.build->target->name),
                       cell_text(line->file), cell_positive(line->line),
                       cell_integer((int64_t)(end - first)), cell_positive(cycles),
                       cell_integer(depth), cell_counted(live),
                       cell_text(source_set_line(&at.analysis->sources, line->file, line->line,
                                                 &scratch))))
            return false;
    }
    return true;
}

static void add_routines(struct analysis *analysis, const struct analysis_query *query, bool is_il,
                         bool (*add)(struct position, struct table *), struct table *table)
{
    FOR_EACH (build, &analysis->builds) {
        const struct listing *listing = is_il ? &(*build)->il : &(*build)->isa;
        if (!is_il)
            analysis_count_live(*build);
        FOR_EACH (routine, &listing->routines)
            if (!routine->is_left_out && analysis_query_has(query, routine->name) &&
                !add((struct position){analysis, *build, listing, routine}, table))
                return;
    }
}

static void fill_isa(struct analysis *analysis, const struct analysis_query *query,
                     struct table *table)
{
    add_routines(analysis, query, false, add_instructions, table);
}

static void fill_il(struct analysis *analysis, const struct analysis_query *query,
                    struct table *table)
{
    add_routines(analysis, query, true, add_instructions, table);
}

static void fill_lines(struct analysis *analysis, const struct analysis_query *query,
                       struct table *table)
{
    add_routines(analysis, query, false, add_lines, table);
}

const struct analysis_view analysis_isa_view = {
    "isa",       "Machine instructions, with source line, unit, cost and live registers",
    isa_columns, LENGTH(isa_columns),
    true,        fill_isa};

const struct analysis_view analysis_il_view = {
    "il",        "The intermediate language: LLVM IR, PTX, vISA or NIR",
    isa_columns, LENGTH(isa_columns),
    true,        fill_il};

const struct analysis_view analysis_lines_view = {
    "lines",      "Instructions, cost and register pressure by source line",
    line_columns, LENGTH(line_columns),
    true,         fill_lines};
