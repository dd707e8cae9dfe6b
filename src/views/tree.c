#include "model/call_tree.h"
#include "views/cpu_profile.h"
#include "views/view.h"

#define LEAST_PERCENT 0.1
#define INDENT_LIMIT 40U

static const struct column tree_columns[] = {
    {"total_percent", COLUMN_PERCENT, "Share of all samples that have this path on their stack"},
    {"self_percent", COLUMN_PERCENT, "Share that fell in the function itself, on this path"},
    {"samples", COLUMN_COUNT, "Samples that have this path on their stack"},
    {"tree", COLUMN_TEXT, "The function, indented by its depth"},
    {"id", COLUMN_INTEGER, "The node, from 1", true},
    {"parent_id", COLUMN_INTEGER, "The node above it", true},
    {"depth", COLUMN_INTEGER, "From 0", true},
    {"function", COLUMN_TEXT, "--name chooses the functions at depth 0", true},
    {"module", COLUMN_TEXT, "Executable or library", true},
    {"self_samples", COLUMN_COUNT, "Samples in the function itself, on this path", true},
    {"total_ns", COLUMN_DURATION, "The time of the path's samples, where the event is a clock",
     true},
};

static void note_light_paths(const struct call_tree *tree, bool is_inverted, struct table *table)
{
    int64_t shown = 0;
    FOR_EACH (node, tree)
        shown += node->self.samples;
    // Inverted, a path that was cut looks like one that ended, so this cannot be told.
    if (shown < tree->items[0].total.samples ||
        (is_inverted && (double)tree->items[0].total.samples * LEAST_PERCENT > 100))
        table_note(table,
                   "paths under %g%% of the tree are left out; --name starts the tree at a "
                   "function",
                   LEAST_PERCENT);
}

static bool fill_shape(struct model *model, const struct filter *filter, bool is_inverted,
                       struct table *table, struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!cpu_view_profile(model, filter, table, &profile, error))
        return false;
    cpu_view_note_stacks(&profile, table);
    AUTO_FREE bool *roots = profile_choose_functions(&profile, filter);
    AUTO(array_free)
    struct call_tree tree =
        call_tree_build(&profile, (struct call_tree_shape){is_inverted, LEAST_PERCENT, roots});
    if (tree.count == 1)
        cpu_view_note_no_match(&profile, filter, table);
    note_light_paths(&tree, is_inverted, table);
    AUTO(buffer_free) struct buffer line = {0};
    for (size_t id = 1; id < tree.count; id++) {
        const struct call_node *node = &tree.items[id];
        const char *name = stacks_function_name(profile.stacks, node->function);
        uint32_t depth = node->depth - 1;
        buffer_truncate(&line, 0);
        buffer_format(&line, "%*s", (int)LESSER(depth, INDENT_LIMIT), "");
        if (depth >= INDENT_LIMIT)
            buffer_format(&line, "%u: ", depth);
        buffer_append_text(&line, name);
        if (!TABLE_ADD(table, share_percent(node->total, profile.whole),
                       share_percent(node->self, profile.whole), cell_integer(node->total.samples),
                       cell_text(line.data), cell_integer(id),
                       node->parent ? cell_integer(node->parent) : cell_null(), cell_integer(depth),
                       cell_text(name),
                       cell_text(stacks_module_of(profile.stacks, node->function)->name),
                       cell_integer(node->self.samples), profile_time(&profile, node->total)))
            break;
    }
    return true;
}

static bool fill_tree(struct model *model, const struct filter *filter, struct table *table,
                      struct error *error)
{
    return fill_shape(model, filter, false, table, error);
}

static bool fill_inverted(struct model *model, const struct filter *filter, struct table *table,
                          struct error *error)
{
    return fill_shape(model, filter, true, table, error);
}

const struct view tree_view = {
    .name = "tree",
    .summary = "The call tree, from the outermost functions inwards",
    .columns = tree_columns,
    .column_count = LENGTH(tree_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_tree,
};

const struct view inverted_view = {
    .name = "inverted",
    .summary = "The call tree, from where samples fell out to their callers",
    .columns = tree_columns,
    .column_count = LENGTH(tree_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_inverted,
};
