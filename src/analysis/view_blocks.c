// The control-flow graph, as a table and as DOT.
#include "analysis/flow.h"
#include "analysis/views.h"
#include "base/cleanup.h"
#include "table/escape.h"

static const struct column columns[] = {
    KERNEL_COLUMNS,
    {"block", COLUMN_INTEGER, "Basic block, from 0 at the entry"},
    {"label", COLUMN_TEXT, "Its label in the ISA"},
    {"first_line", COLUMN_INTEGER, "Its earliest line in the kernel's own file"},
    {"last_line", COLUMN_INTEGER, "Its latest"},
    {"instructions", COLUMN_COUNT, "Instructions in it"},
    {"cycles", COLUMN_COUNT, "Estimated cycles to issue them"},
    {"next", COLUMN_INTEGER, "The block that it falls into"},
    {"branch", COLUMN_INTEGER, "The block that it branches to"},
    {"loop", COLUMN_INTEGER, "The header of the innermost loop that it is in"},
    {"loop_depth", COLUMN_COUNT, "Loops around it"},
};

struct line_range {
    int64_t first;
    int64_t last;
};

static struct line_range find_lines(const struct kernel *kernel, const struct basic_block *block)
{
    struct line_range range = {0};
    for (size_t index = block->first; index < block->end; index++) {
        const struct statement *instruction = &kernel->routine->instructions.items[index];
        if (instruction->file && (!kernel->file || strcmp(instruction->file, kernel->file) == 0)) {
            range.first = LESSER(range.first ?: INT64_MAX, instruction->line);
            range.last = GREATER(range.last, instruction->line);
        }
    }
    return range;
}

static struct cell cell_block(size_t index)
{
    return index == NO_INDEX ? cell_null() : cell_integer((int64_t)index);
}

static void fill(struct analysis *analysis, const struct analysis_query *query, struct table *table)
{
    FOR_EACH (kernel, &analysis->kernels) {
        const struct routine *routine = kernel->routine;
        if (!routine || !analysis_query_has(query, kernel->name))
            continue;
        FOR_EACH (block, &routine->blocks) {
            struct line_range lines = find_lines(kernel, block);
            if (!TABLE_ADD(table, cell_text(kernel->name), cell_text(kernel->build->target->name),
                           cell_integer(block - routine->blocks.items),
                           cell_text(routine->instructions.items[block->first].label),
                           cell_positive(lines.first), cell_positive(lines.last),
                           cell_integer((int64_t)(block->end - block->first)),
                           cell_positive(flow_block_cycles(routine, block)),
                           cell_block(block->successors[0]), cell_block(block->successors[1]),
                           cell_block(block->loop), cell_integer(block->loop_depth)))
                return;
        }
    }
}

const struct analysis_view analysis_blocks_view = {
    "blocks", "The control-flow graph, with its loops", columns, LENGTH(columns), false, fill};

static void write_block(const struct kernel *kernel, size_t index, struct buffer *out)
{
    static const char *const shades[] = {"white", "#fff3d6", "#ffdfa0", "#ffc46b"};
    const struct basic_block *blocks = kernel->routine->blocks.items;
    const struct basic_block *block = &blocks[index];
    struct line_range lines = find_lines(kernel, block);
    buffer_format(out, "  b%zu [fillcolor=\"%s\", label=\"block %zu%s\\n", index,
                  shades[LESSER(block->loop_depth, 3)], index,
                  block->loop == index ? ", loop header" : "");
    if (lines.first && lines.first == lines.last)
        buffer_format(out, "line %ld\\n", lines.first);
    else if (lines.first)
        buffer_format(out, "lines %ld to %ld\\n", lines.first, lines.last);
    buffer_format(out, "instructions: %zu\"];\n", block->end - block->first);
    for (int side = 0; side < 2; side++) {
        size_t next = block->successors[side];
        if (next != NO_INDEX)
            buffer_format(out, "  b%zu -> b%zu%s;\n", index, next,
                          blocks[next].rank <= block->rank ? " [color=red, style=bold]" : "");
    }
}

void analysis_write_dot(struct analysis *analysis, const struct analysis_query *query,
                        struct buffer *out)
{
    FOR_EACH (kernel, &analysis->kernels) {
        if (!kernel->routine || !analysis_query_has(query, kernel->name))
            continue;
        AUTO_FREE char *title =
            memory_format("%s on %s", kernel->name, kernel->build->target->name);
        buffer_append_text(out, "digraph {\n  labelloc=t;\n  label=");
        escape_json(out, title); // DOT quotes strings the same way
        buffer_append_text(out, ";\n  node [shape=box, style=filled];\n");
        for (size_t index = 0; index < kernel->routine->blocks.count; index++)
            write_block(kernel, index, out);
        buffer_append_text(out, "}\n");
    }
}
