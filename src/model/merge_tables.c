// How each stored table gets into the merged capture. A new table needs a line in one of the lists
// here; until then it is left out, and a gap says so.
#include "model/merge_columns.h"

#include "capture/cpu_tables.h"
#include "capture/marker_tables.h"
#include "capture/opencl_tables.h"
#include "capture/opengl_tables.h"
#include "capture/replay_tables.h"
#include "capture/run_tables.h"
#include "capture/scan.h"
#include "capture/sensor_tables.h"
#include "capture/snapshot_tables.h"
#include "model/calls.h"

#include <xxhash.h>

#define NO_DICTIONARY DICTIONARY_COUNT

// Their rows stay in the members' files.
static const struct stored_table *const lent_tables[] = {
    &thread_names_table,  &processes_table,       &calls_table,
    &commands_table,      &timings_table,         &objects_table,
    &releases_table,      &properties_table,      &builds_table,
    &stalls_table,        &samples_table,         &switches_table,
    &waits_table,         &tasks_table,           &markers_table,
    &readings_table,      &sensor_faults_table,   &work_table,
    &work_times_table,    &snapshots_table,       &replays_table,
    &line_counts_table,   &kernel_faults_table,   &counter_devices_table,
    &counter_slots_table, &counter_samples_table,
};

// Equal rows become one. Each comes after those that it refers to. In a dictionary, the first
// column is the identifier.
static const struct united_table {
    const struct stored_table *table;
    enum merge_dictionary dictionary;
} united_tables[] = {
    {&functions_table, DICTIONARY_API_FUNCTIONS},
    {&cpu_events_table, DICTIONARY_EVENTS},
    {&modules_table, DICTIONARY_MODULES},
    {&source_files_table, DICTIONARY_FILES},
    {&code_functions_table, DICTIONARY_FUNCTIONS},
    {&frames_table, DICTIONARY_FRAMES},
    {&stack_nodes_table, DICTIONARY_STACKS},
    {&sensors_table, DICTIONARY_SENSORS},
    {&replay_files_table, DICTIONARY_KERNEL_FILES},
    {&ceilings_table, NO_DICTIONARY},
    {&code_table, NO_DICTIONARY},
    {&code_lines_table, NO_DICTIONARY},
    {&source_texts_table, NO_DICTIONARY},
};

// Written by merge_run.c, or by a function of their own below. The contents of snapshots are only
// ever loaded from one capture.
static const struct stored_table *const other_tables[] = {
    &facts_table,         &anchors_table,    &pauses_table,          &gaps_table,
    &frame_symbols_table, &cpu_totals_table, &snapshot_blocks_table,
};

struct event_total {
    int64_t values[CPU_TOTAL_RUNNING + 1];
};

struct own_frame {
    uint64_t symbols_hash;
    bool is_new;
};

struct symbol_row {
    int64_t values[FRAME_SYMBOL_LINE + 1];
};

struct uniter {
    struct merge *merge;
    struct member *member;
    struct capture_writer *writer;
    struct map seen[LENGTH(united_tables)]; // by a row's hash: its number, from 1
    struct own_frame *frames;               // the member's, by id
    uint64_t frame_count;
    ARRAY(struct symbol_row) symbols;
    struct map total_places;
    ARRAY(struct event_total) totals;
};

static bool is_of_host(const struct stored_table *table)
{
    return table == &sensors_table || table == &readings_table || table == &sensor_faults_table;
}

static void translate_for_lender(const struct lender *lender, const char *column, int64_t *values,
                                 size_t count)
{
    merge_translate(lender->context, lender->declared->name, column, values, count);
}

static void read_row(const struct member *member, struct scan *scan, size_t row,
                     union stored_value *values)
{
    for (size_t column = 0; column < scan->table->column_count; column++) {
        const struct stored_column *declared = &scan->table->columns[column];
        if (declared->type == STORED_BYTES) {
            values[column].bytes = scan_bytes(scan, column, row);
            continue;
        }
        int64_t *integers = (int64_t *)scan_integers(scan, column);
        // A stack's parent may have got its new number in this very chunk.
        if (scan->table == &stack_nodes_table && column == STACK_NODE_PARENT)
            integers[row] = member_new_id(member, DICTIONARY_STACKS, integers[row]);
        else if (!row)
            merge_translate(member, scan->table->name, declared->name, integers, scan->row_count);
        values[column].integer = integers[row];
    }
}

static uint64_t hash_row(const struct stored_table *table, const union stored_value *values,
                         size_t first_column, uint64_t hash)
{
    for (size_t column = first_column; column < table->column_count; column++)
        hash =
            table->columns[column].type == STORED_BYTES
                ? XXH3_64bits_withSeed(values[column].bytes.data, values[column].bytes.size, hash)
                : XXH3_64bits_withSeed(&values[column].integer, sizeof(int64_t), hash);
    return hash;
}

// One address may be different code in two processes: in generated code, or in the kernel. So a
// frame is the same as another only if its symbols are.
static void read_symbols(struct uniter *uniter)
{
    struct capture *capture = uniter->member->model->capture;
    uniter->frame_count = capture_row_count(capture, &frames_table);
    uniter->frames = memory_allocate(uniter->frame_count + 1, sizeof *uniter->frames);
    AUTO(scan_close) struct scan scan = scan_open(capture, &frame_symbols_table);
    SCAN_EACH_ROW (row, &scan) {
        struct symbol_row symbol = {0};
        for (size_t column = 0; column < LENGTH(symbol.values); column++)
            symbol.values[column] = scan_integer(&scan, column, row);
        if ((uint64_t)symbol.values[FRAME_SYMBOL_FRAME] - 1 >= uniter->frame_count)
            continue;
        for (size_t column = FRAME_SYMBOL_FUNCTION; column <= FRAME_SYMBOL_FILE; column++)
            symbol.values[column] =
                member_new_id(uniter->member,
                              column == FRAME_SYMBOL_FILE ? DICTIONARY_FILES : DICTIONARY_FUNCTIONS,
                              symbol.values[column]);
        uint64_t *hash = &uniter->frames[symbol.values[FRAME_SYMBOL_FRAME]].symbols_hash;
        *hash = XXH3_64bits_withSeed(symbol.values + 1, sizeof symbol - sizeof(int64_t), *hash);
        array_push(&uniter->symbols, symbol);
    }
}

static void write_symbols(struct uniter *uniter)
{
    FOR_EACH (symbol, &uniter->symbols) {
        const int64_t *values = symbol->values;
        if (uniter->frames[values[FRAME_SYMBOL_FRAME]].is_new)
            CAPTURE_APPEND(
                uniter->writer, &frame_symbols_table,
                {member_new_id(uniter->member, DICTIONARY_FRAMES, values[FRAME_SYMBOL_FRAME])},
                {values[FRAME_SYMBOL_FUNCTION]}, {values[FRAME_SYMBOL_FILE]},
                {values[FRAME_SYMBOL_LINE]});
    }
    array_free(&uniter->symbols);
    free(TAKE(uniter->frames));
}

static void add_host_name(struct uniter *uniter, union stored_value *values, struct buffer *name)
{
    buffer_truncate(name, 0);
    buffer_format(name, "%s/%s", uniter->member->host ?: "",
                  (const char *)values[SENSOR_COMPONENT].bytes.data);
    values[SENSOR_COMPONENT].bytes = (struct bytes){name->data, name->size};
}

static void remember_id(struct member *member, enum merge_dictionary dictionary, uint64_t own_id,
                        uint32_t new_id)
{
    while (member->new_ids[dictionary].count <= own_id)
        array_push(&member->new_ids[dictionary], 0);
    member->new_ids[dictionary].items[own_id] = new_id;
}

static void unite(struct uniter *uniter, const struct united_table *united)
{
    const struct stored_table *table = united->table;
    struct map *seen = &uniter->seen[united - united_tables];
    bool has_ids = united->dictionary != NO_DICTIONARY;
    AUTO(buffer_free) struct buffer name = {0};
    AUTO(scan_close) struct scan scan = scan_open(uniter->member->model->capture, table);
    SCAN_EACH_ROW (row, &scan) {
        union stored_value values[STORED_COLUMN_LIMIT] = {0};
        read_row(uniter->member, &scan, row, values);
        bool states_id = table == &functions_table || table == &sensors_table;
        uint64_t own_id = states_id ? (uint64_t)values->integer : scan.first_row + row + 1;
        if (states_id && own_id >= FUNCTION_ID_LIMIT)
            continue;
        if (table == &sensors_table && uniter->merge->host_count > 1)
            add_host_name(uniter, values, &name);
        struct own_frame *frame = table == &frames_table ? &uniter->frames[own_id] : NULL;
        uint64_t *id =
            map_insert(seen, hash_row(table, values, has_ids, frame ? frame->symbols_hash : 0));
        bool is_new = !*id;
        if (frame)
            frame->is_new = is_new;
        *id = *id ?: seen->count;
        if (has_ids) {
            values->integer = (int64_t)*id;
            remember_id(uniter->member, united->dictionary, own_id, (uint32_t)*id);
        }
        if (is_new)
            capture_append(uniter->writer, table, values);
    }
}

static void add_totals(struct uniter *uniter)
{
    AUTO(scan_close)
    struct scan scan = scan_open(uniter->member->model->capture, &cpu_totals_table);
    SCAN_EACH_ROW (row, &scan) {
        union stored_value values[STORED_COLUMN_LIMIT] = {0};
        read_row(uniter->member, &scan, row, values);
        int64_t event = values[CPU_TOTAL_EVENT].integer;
        struct event_total *total =
            MAP_ITEM(&uniter->total_places, &uniter->totals, (uint64_t)event,
                     (struct event_total){{event, NULL_INTEGER, NULL_INTEGER, NULL_INTEGER}});
        for (size_t column = CPU_TOTAL_COUNT; column <= CPU_TOTAL_RUNNING; column++)
            amount_add(&total->values[column], amount_bounded(values[column].integer));
    }
}

static bool is_among(const char *name, const struct stored_table *const *tables, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (strcmp(tables[index]->name, name) == 0)
            return true;
    return false;
}

static void note_left_out(struct uniter *uniter)
{
    FOR_EACH (table, &uniter->member->model->capture->tables) {
        const char *name = table->declared.name;
        bool is_known = is_among(name, lent_tables, LENGTH(lent_tables)) ||
                        is_among(name, other_tables, LENGTH(other_tables));
        for (size_t index = 0; index < LENGTH(united_tables); index++)
            is_known |= is_among(name, &united_tables[index].table, 1);
        if (is_known || !table->row_count)
            continue;
        AUTO_FREE char *reason = memory_format("the table %s is unknown, and not merged", name);
        capture_add_gap(uniter->writer, GAP_OF_CAPTURE, reason, "use the hetscope that recorded it",
                        NULL_INTEGER);
    }
}

static void unite_member(struct uniter *uniter)
{
    for (size_t index = 0; index < LENGTH(united_tables); index++) {
        const struct stored_table *table = united_tables[index].table;
        if (table == &frames_table)
            read_symbols(uniter);
        if (uniter->member->speaks_for_host || !is_of_host(table))
            unite(uniter, &united_tables[index]);
    }
    write_symbols(uniter);
    add_totals(uniter);
    note_left_out(uniter);
}

void merge_write_dictionaries(struct merge *merge, struct capture_writer *writer)
{
    struct uniter uniter = {merge, .writer = writer};
    FOR_EACH (member, &merge->members) {
        uniter.member = member;
        unite_member(&uniter);
    }
    FOR_EACH (total, &uniter.totals)
        CAPTURE_APPEND(writer, &cpu_totals_table, {total->values[CPU_TOTAL_EVENT]},
                       {total->values[CPU_TOTAL_COUNT]}, {total->values[CPU_TOTAL_ENABLED]},
                       {total->values[CPU_TOTAL_RUNNING]});
    for (size_t index = 0; index < LENGTH(united_tables); index++)
        map_free(&uniter.seen[index]);
    map_free(&uniter.total_places);
    array_free(&uniter.totals);
}

void merge_lend_tables(struct merge *merge, struct capture *merged)
{
    FOR_EACH (member, &merge->members) {
        struct capture *capture = member->model->capture;
        merged->indexed_bytes += capture->indexed_bytes;
        for (size_t index = 0; index < LENGTH(lent_tables); index++) {
            const struct file_table *table = capture_find_table(capture, lent_tables[index]->name);
            if (!table || (is_of_host(lent_tables[index]) && !member->speaks_for_host))
                continue;
            struct lender *lender = arena_allocate(&merge->arena, sizeof *lender);
            *lender = (struct lender){capture, &table->declared, translate_for_lender, member};
            capture_borrow(merged, lender, member->offset_ns);
        }
    }
}
