#include "model/stacks.h"
#include "capture/opencl_tables.h"
#include "capture/scan.h"
#include "views/view.h"

enum {
    SHOWN_ID,
    SHOWN_COMPLETE,
    SHOWN_GUESSED,
    SHOWN_JOINED,
    SHOWN_DEPTH,
    SHOWN_SITE,
    SHOWN_FOLDED
};

static const struct column stack_columns[] = {
    [SHOWN_ID] = {"id", COLUMN_INTEGER, "The stack_id of samples, calls and waits"},
    [SHOWN_COMPLETE] = {"complete", COLUMN_INTEGER, "1 where it reaches the thread's first frame"},
    [SHOWN_GUESSED] = {"guessed", COLUMN_INTEGER, "1 where a caller was found without tables"},
    [SHOWN_JOINED] = {"joined", COLUMN_INTEGER, "1 where its outer part was read at another time"},
    [SHOWN_DEPTH] = {"depth", COLUMN_COUNT, "Frames, inlined ones included"},
    [SHOWN_SITE] = {"site", COLUMN_TEXT, "The innermost place in the program's own code", true},
    [SHOWN_FOLDED] = {"folded", COLUMN_TEXT, "Each frame's name, outermost first, joined by ;"},
};

// Most nodes of the stack tree are only the outer part of a stack; these are the rest.
struct used_stacks {
    ARRAY(uint32_t) ids;
};

static void build_used(struct model *model, void *part)
{
    static const struct {
        const struct stored_table *table;
        size_t column;
    } users[] = {
        {&samples_table, SAMPLE_STACK}, {&waits_table, WAIT_STACK}, {&calls_table, CALL_STACK}};
    const struct stacks *stacks = model_stacks(model);
    AUTO_FREE bool *is_used = memory_allocate(stacks->nodes.count, sizeof *is_used);
    for (size_t index = 0; index < LENGTH(users); index++) {
        AUTO(scan_close) struct scan scan = scan_open(model->capture, users[index].table);
        SCAN_EACH_ROW (row, &scan)
            is_used[stacks_checked_id(stacks, scan_integer(&scan, users[index].column, row))] =
                true;
    }
    for (uint32_t id = 1; id < stacks->nodes.count; id++)
        if (is_used[id])
            array_push(&((struct used_stacks *)part)->ids, id);
}

struct stack_cursor {
    const struct stacks *stacks;
    const struct used_stacks *used;
    struct buffer site;
    struct buffer folded;
};

static uint64_t open_stacks(void *state, struct model *model)
{
    static const struct model_part used = {sizeof(struct used_stacks), build_used, array_free};
    struct stack_cursor *cursor = state;
    cursor->stacks = model_stacks(model);
    cursor->used = model_get(model, &used);
    return cursor->used->ids.count;
}

static void close_stacks(void *state)
{
    struct stack_cursor *cursor = state;
    buffer_free(&cursor->site);
    buffer_free(&cursor->folded);
}

static struct cell stack_cell(void *state, uint64_t row, size_t column)
{
    static const uint32_t marks[] = {[SHOWN_COMPLETE] = STACK_COMPLETE,
                                     [SHOWN_GUESSED] = STACK_GUESSED,
                                     [SHOWN_JOINED] = STACK_JOINED};
    struct stack_cursor *cursor = state;
    uint32_t id = cursor->used->ids.items[row];
    int64_t depth = 0;
    switch (column) {
    case SHOWN_ID:
        return cell_integer(id);
    case SHOWN_DEPTH:
        for (struct stack_walk walk = {cursor->stacks, id}; stack_walk_next(&walk);)
            depth++;
        return cell_integer(depth);
    case SHOWN_SITE:
        return cell_text(stacks_call_site_label(cursor->stacks, id, &cursor->site));
    case SHOWN_FOLDED:
        buffer_truncate(&cursor->folded, 0);
        stacks_append_folded(cursor->stacks, id, &cursor->folded);
        return cell_text(buffer_text(&cursor->folded));
    default:
        return cell_integer((cursor->stacks->nodes.items[id].marks & marks[column]) != 0);
    }
}

static bool stack_matches(void *cursor, uint64_t row, const struct filter *filter)
{
    return !filter->name || filter_has_name(filter, stack_cell(cursor, row, SHOWN_FOLDED).text);
}

const struct view stacks_view = {
    .name = "stacks",
    .summary = "Every distinct call stack",
    .columns = stack_columns,
    .column_count = LENGTH(stack_columns),
    .rows = &(const struct row_reader){sizeof(struct stack_cursor), open_stacks, close_stacks,
                                       stack_cell, stack_matches},
};
