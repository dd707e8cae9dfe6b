#include "views/frames.h"

#include "model/sources.h"
#include "model/stacks.h"
#include "views/cpu_profile.h"

#define EXCERPT_REACH 25

const struct column frame_columns[] = {
    {"function", COLUMN_TEXT},   {"module", COLUMN_TEXT},  {"place", COLUMN_TEXT},
    {"file_id", COLUMN_INTEGER}, {"line", COLUMN_INTEGER}, {"is_inlined", COLUMN_INTEGER},
};

void frames_fill(struct model *model, int64_t stack_id, struct table *table)
{
    const struct stacks *stacks = model_stacks(model);
    AUTO(buffer_free) struct buffer place = {0};
    struct stack_walk walk = {stacks, stacks_checked_id(stacks, stack_id)};
    while (stack_walk_next(&walk)) {
        const struct location *location = walk.location;
        if (!TABLE_ADD(table, cell_text(stacks_function_name(stacks, location->function)),
                       cell_text(stacks_module_of(stacks, location->function)->name),
                       cpu_view_place(stacks, location->file, location->line, &place),
                       cell_integer(location->file), cell_integer(location->line),
                       cell_integer(location->is_inlined)))
            break;
    }
}

const struct column excerpt_columns[] = {
    {"file", COLUMN_TEXT},
    {"line", COLUMN_INTEGER},
    {"text", COLUMN_TEXT},
};

void frames_fill_excerpt(struct model *model, int64_t file_id, int64_t line, struct table *table)
{
    const struct stacks *stacks = model_stacks(model);
    uint32_t file = index_below(file_id, stacks->files.count);
    AUTO(buffer_free) struct buffer text = {0};
    for (int64_t at = GREATER(line - EXCERPT_REACH, 1L); at <= line + EXCERPT_REACH; at++) {
        buffer_truncate(&text, 0);
        if (sources_append_line(model_sources(model), file, (uint32_t)at, &text))
            TABLE_ADD(table, cell_text(stacks->files.items[file]), cell_integer(at),
                      cell_text(buffer_text(&text)));
    }
    cpu_view_note_source(model, file, table);
}
