// The quick sums over the stack tree against plain counting, on random and on hostile captures.
#include "support/unit.h"

#include "capture/marker_tables.h"
#include "capture/run_tables.h"
#include "model/call_tree.h"
#include "table/kept.h"
#include "views/list.h"

#include <elf.h>

#define FUNCTION_COUNT 6
#define FRAME_COUNT 12
#define NODE_COUNT 200

static int64_t pick(uint64_t *seed, int64_t first, int64_t last)
{
    return first + (int64_t)(unit_random(seed) % (uint64_t)(last - first + 1));
}

static void write_random_profile(struct capture_writer *writer, uint64_t *seed)
{
    CAPTURE_APPEND(writer, &cpu_events_table, {1}, {STORED_TEXT("clock")}, {STORED_TEXT("ns")});
    for (int id = 1; id <= FUNCTION_COUNT; id++)
        CAPTURE_APPEND(writer, &code_functions_table, {id}, {0}, {.bytes = {&" abcdef"[id], 1}});
    for (int id = 1; id <= FRAME_COUNT; id++) {
        CAPTURE_APPEND(writer, &frames_table, {id}, {0}, {id});
        for (int64_t left = pick(seed, 0, 3); left; left--)
            CAPTURE_APPEND(writer, &frame_symbols_table, {id}, {pick(seed, 1, FUNCTION_COUNT)});
    }
    for (int id = 1; id <= NODE_COUNT; id++)
        CAPTURE_APPEND(writer, &stack_nodes_table, {id}, {pick(seed, 0, id - 1)},
                       {pick(seed, 1, FRAME_COUNT)});
    for (int sample = 0; sample < 150; sample++)
        CAPTURE_APPEND(writer,
                       &samples_table, [SAMPLE_EVENT] = {1}, [SAMPLE_WEIGHT] = {pick(seed, 1, 99)},
                       [SAMPLE_STACK] = {pick(seed, 1, NODE_COUNT)});
}

static struct model *make_model(void (*write)(struct capture_writer *, uint64_t *), uint64_t seed)
{
    char path[64];
    AUTO_CLOSE int fd = unit_temporary_file(path);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, path);
    write(writer, &seed);
    struct error error;
    struct model *model = NULL;
    assert_true(capture_writer_finish(writer, &error) && model_open(path, &model, &error));
    return model;
}

UNIT_TEST(profile_tally_counts_each_stack_once)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        AUTO(model_close_at_exit) struct model *model = make_model(write_random_profile, seed);
        AUTO(profile_free) struct profile profile = {0};
        assert_true(profile_build(model, &FILTER_ALL, &profile, &(struct error){0}));
        AUTO(array_free) struct tally tally = profile_tally_functions(&profile);
        assert_true(tally.count > 1);
        FOR_EACH (entry, &tally) {
            int64_t self = 0;
            int64_t total = 0;
            for (uint32_t stack = 1; stack <= NODE_COUNT; stack++) {
                bool has_it = false;
                for (struct stack_walk walk = {profile.stacks, stack}; stack_walk_next(&walk);)
                    has_it |= walk.location->function == entry->key;
                total += has_it ? profile.by_stack[stack].weight : 0;
                if (stacks_innermost(profile.stacks, stack)->function == entry->key)
                    self += profile.by_stack[stack].weight;
            }
            assert_int_equal(entry->self.weight, self);
            assert_int_equal(entry->total.weight, total);
        }
    }
}

// The weight of the stacks that start with the node's path, from whichever end the tree does.
static int64_t weigh_path(const struct profile *profile, const struct call_tree *tree,
                          uint32_t node, bool is_inverted)
{
    int64_t weight = 0;
    for (uint32_t stack = 1; stack <= NODE_COUNT; stack++) {
        AUTO(array_free) ARRAY(uint32_t) inner_first = {0};
        for (struct stack_walk walk = {profile->stacks, stack}; stack_walk_next(&walk);)
            array_push(&inner_first, walk.location->function);
        const struct call_node *step = &tree->items[node];
        while (
            step->depth && step->depth <= inner_first.count &&
            step->function ==
                inner_first.items[is_inverted ? step->depth - 1 : inner_first.count - step->depth])
            step = &tree->items[step->parent];
        weight += step->depth ? 0 : profile->by_stack[stack].weight;
    }
    return weight;
}

UNIT_TEST(profile_trees_weigh_their_paths)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        AUTO(model_close_at_exit) struct model *model = make_model(write_random_profile, seed);
        AUTO(profile_free) struct profile profile = {0};
        assert_true(profile_build(model, &FILTER_ALL, &profile, &(struct error){0}));
        struct call_tree_shape shape = {seed % 2, seed < 2 ? 0 : 2};
        AUTO(array_free) struct call_tree tree = call_tree_build(&profile, shape);
        assert_true(tree.count > FUNCTION_COUNT);
        assert_int_equal(tree.items[0].total.weight, profile.whole.weight);
        for (uint32_t index = 1; index < tree.count; index++) {
            const struct call_node *node = &tree.items[index];
            assert_int_equal(node->total.weight, weigh_path(&profile, &tree, index, seed % 2));
            assert_true(node->total.weight * 100 >= profile.whole.weight * shape.least_percent);
            const struct call_node *before = node - 1;
            while (before->depth > node->depth)
                before = &tree.items[before->parent];
            assert_true(before->depth < node->depth ? before == &tree.items[node->parent]
                                                    : before->total.weight >= node->total.weight);
        }
    }
}

static void write_hostile_profile(struct capture_writer *writer, uint64_t *seed)
{
    static const struct stored_table *const tables[] = {
        &cpu_events_table, &cpu_totals_table,    &samples_table,        &stack_nodes_table,
        &frames_table,     &frame_symbols_table, &code_functions_table, &modules_table,
        &code_table,       &code_lines_table,    &source_files_table,   &source_texts_table,
        &switches_table,   &waits_table,         &tasks_table,          &markers_table,
        &anchors_table};
    static const int64_t extremes[] = {NULL_INTEGER,  INT64_MAX,  -1,
                                       INT32_MAX - 1, UINT32_MAX, EM_X86_64};
    static const char *const texts[] = {
        "", "ns", "cycles", "instructions", "a;b", "\t1\r\n2\r3\n", "\x48\xff"};
    for (size_t index = 0; index < LENGTH(tables) * 60; index++) {
        const struct stored_table *table = tables[index % LENGTH(tables)];
        union stored_value values[STORED_COLUMN_LIMIT];
        for (size_t column = 0; column < table->column_count; column++) {
            const char *text = texts[unit_random(seed) % LENGTH(texts)];
            if (table->columns[column].type == STORED_BYTES)
                values[column] = (union stored_value){STORED_TEXT(text)};
            else
                values[column].integer = pick(seed, 0, 2)
                                             ? pick(seed, 0, 4)
                                             : extremes[unit_random(seed) % LENGTH(extremes)];
        }
        capture_append(writer, table, values);
    }
}

UNIT_TEST(profile_views_survive_any_values)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        AUTO(model_close_at_exit) struct model *model = make_model(write_hostile_profile, seed);
        struct filter filter = {seed % 3, INT64_MAX, .name = seed % 2 ? "*" : NULL};
        for (size_t index = 0; index < view_count; index++) {
            const struct view *view = view_list[index];
            AUTO(kept_table_free)
            struct kept_table rows = kept_table_make(view->columns, view->column_count);
            assert_true(view_run(view, model, &filter, &rows.table, &(struct error){0}));
            table_free_notes(&rows.table);
        }
    }
}
