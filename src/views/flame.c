#include "views/flame.h"

#include "model/call_tree.h"
#include "views/cpu_profile.h"

// Inverting every path would take memory for every frame of every stack.
#define INVERTED_LEAST_PERCENT 0.002

const struct column flame_columns[] = {
    {"depth", COLUMN_INTEGER},    {"function_id", COLUMN_INTEGER},  {"function", COLUMN_TEXT},
    {"module", COLUMN_TEXT},      {"offset", COLUMN_COUNT},         {"total", COLUMN_COUNT},
    {"self", COLUMN_COUNT},       {"samples", COLUMN_COUNT},        {"percent", COLUMN_PERCENT},
    {"is_time", COLUMN_INTEGER},  {"has_children", COLUMN_INTEGER}, {"before", COLUMN_COUNT},
    {"is_match", COLUMN_INTEGER},
};

struct kept_tree {
    struct buffer question; // what it was built for; empty until it is
    struct call_tree tree;
    uint32_t *ends; // by node: the index after its subtree, which is that of its next sibling
    const struct stacks *stacks;
    bool is_time;
    struct table notes;
};

static void start_empty(UNUSED struct model *model, UNUSED void *part)
{
}

static void free_kept_tree(void *part)
{
    struct kept_tree *kept = part;
    buffer_free(&kept->question);
    array_free(&kept->tree);
    free(TAKE(kept->ends));
    table_free_notes(&kept->notes);
}

static bool build_tree(struct model *model, const struct filter *filter, bool is_inverted,
                       struct kept_tree *kept, struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!cpu_view_profile(model, filter, &kept->notes, &profile, error))
        return false;
    cpu_view_note_stacks(&profile, &kept->notes);
    kept->stacks = profile.stacks;
    kept->is_time = profile.event->is_time;
    kept->tree = call_tree_build(
        &profile, (struct call_tree_shape){is_inverted, is_inverted ? INVERTED_LEAST_PERCENT : 0});
    kept->ends = memory_allocate(kept->tree.count, sizeof *kept->ends);
    for (uint32_t node = kept->tree.count; node--;) {
        uint32_t parent = kept->tree.items[node].parent;
        kept->ends[node] = GREATER(kept->ends[node], node + 1);
        kept->ends[parent] = GREATER(kept->ends[parent], kept->ends[node]);
    }
    return true;
}

// A capture may be compared with another range of itself, so each side keeps its own.
static const struct model_part tree_now = {sizeof(struct kept_tree), start_empty, free_kept_tree};
static const struct model_part tree_before = {sizeof(struct kept_tree), start_empty,
                                              free_kept_tree};

static bool get_tree(struct model *model, const struct model_part *side,
                     const struct filter *filter, bool is_inverted, const struct kept_tree **out,
                     struct error *error)
{
    struct kept_tree *kept = model_get(model, side);
    *out = kept;
    AUTO(buffer_free) struct buffer question = {0};
    buffer_format(&question, "%d %ld %ld", is_inverted, filter->from_ns, filter->to_ns);
    FOR_EACH (pid, &filter->pids)
        buffer_format(&question, " p%ld", *pid);
    FOR_EACH (tid, &filter->tids)
        buffer_format(&question, " t%ld", *tid);
    buffer_format(&question, ":%s", filter->event ?: "");
    if (strcmp(question.data, buffer_text(&kept->question)) == 0)
        return true;
    free_kept_tree(kept);
    if (!build_tree(model, filter, is_inverted, kept, error))
        return false;
    buffer_append_text(&kept->question, question.data);
    return true;
}

#define NO_NODE UINT32_MAX

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is a name being declared
#define EACH_CHILD(child, kept, node)                                                              \
    for (uint32_t child = (node) + 1; child < (kept)->ends[node]; child = (kept)->ends[child])
// NOLINTEND(bugprone-macro-parentheses)

struct walk {
    const struct kept_tree *now;
    const struct kept_tree *before; // may be NULL
    const struct filter *filter;
    struct table *table;
    int64_t least_weight;
    int64_t depth_limit;
};

// A node, and the one with the same path of names in the capture before.
struct twins {
    uint32_t node;
    uint32_t before;
};

static const char *name_of(const struct kept_tree *kept, uint32_t node)
{
    return node ? stacks_function_name(kept->stacks, kept->tree.items[node].function) : "all";
}

// By name alone: the module of a rebuilt program or kernel often has another name.
static struct twins step_down(const struct walk *walk, struct twins parent, uint32_t child)
{
    if (parent.before != NO_NODE)
        EACH_CHILD (other, walk->before, parent.before)
            if (strcmp(name_of(walk->before, other), name_of(walk->now, child)) == 0)
                return (struct twins){child, other};
    return (struct twins){child, NO_NODE};
}

static bool add_node(const struct walk *walk, struct twins twins, int64_t depth, int64_t offset)
{
    const struct kept_tree *now = walk->now;
    const struct call_node *node = &now->tree.items[twins.node];
    const char *name = name_of(now, twins.node);
    int64_t before =
        twins.before == NO_NODE ? 0 : walk->before->tree.items[twins.before].total.weight;
    return TABLE_ADD(
        walk->table, cell_integer(depth), cell_integer(node->function), cell_text(name),
        cell_text(twins.node ? stacks_module_of(now->stacks, node->function)->name : NULL),
        cell_integer(offset), cell_integer(node->total.weight), cell_integer(node->self.weight),
        cell_integer(node->total.samples), share_percent(node->total, now->tree.items[0].total),
        cell_integer(now->is_time), cell_integer(now->ends[twins.node] > twins.node + 1),
        walk->before ? cell_integer(before) : cell_null(),
        cell_integer(filter_has_name(walk->filter, name)));
}

static bool add_subtree(const struct walk *walk, struct twins twins, int64_t depth, int64_t offset)
{
    if (!add_node(walk, twins, depth, offset))
        return false;
    EACH_CHILD (child, walk->now, twins.node) {
        int64_t weight = walk->now->tree.items[child].total.weight;
        if (depth == walk->depth_limit || weight < walk->least_weight)
            break;
        if (!add_subtree(walk, step_down(walk, twins, child), depth + 1, offset))
            return false;
        amount_add(&offset, weight);
    }
    return true;
}

static uint32_t find_child(const struct kept_tree *kept, uint32_t parent, int64_t function)
{
    EACH_CHILD (child, kept, parent)
        if (kept->tree.items[child].function == function)
            return child;
    return NO_NODE;
}

static void copy_notes(const struct kept_tree *kept, const char *prefix, struct table *table)
{
    FOR_EACH (note, &kept->notes.notes)
        table_note(table, "%s%s", prefix, *note);
}

bool flame_fill(struct model *model, const struct filter *filter, const struct flame_cut *cut,
                struct table *table, struct error *error)
{
    struct walk walk = {.filter = filter, .table = table, .depth_limit = cut->depth};
    if (!get_tree(model, &tree_now, filter, cut->is_inverted, &walk.now, error))
        return false;
    copy_notes(walk.now, "", table);
    if (cut->before) {
        if (!get_tree(cut->before, &tree_before, cut->before_filter, cut->is_inverted, &walk.before,
                      error))
            return false;
        if (walk.before->is_time != walk.now->is_time)
            return fail(error, "the two captures sampled different events");
        copy_notes(walk.before, "before: ", table);
    }
    struct twins root = {0, cut->before ? 0 : NO_NODE};
    FOR_EACH (function, &cut->root) {
        uint32_t child = find_child(walk.now, root.node, *function);
        if (child == NO_NODE)
            return true;
        root = step_down(&walk, root, child);
    }
    if (cut->width)
        walk.least_weight = (walk.now->tree.items[root.node].total.weight - 1) / cut->width + 1;
    add_subtree(&walk, root, 0, 0);
    return true;
}
