#include "model/calls.h"

#include "api/arguments.h"
#include "api/names.h"
#include "api/opengl_names.h"

#include <inttypes.h>

static void build_functions(struct model *model, void *part)
{
    struct functions *functions = part;
    array_push(&functions->all, (struct api_function){"unknown", "unknown"});
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &functions_table);
    SCAN_EACH_ROW (row, &scan) {
        uint64_t id = scan_integer(&scan, FUNCTION_ID, row);
        if (id >= FUNCTION_ID_LIMIT || functions_find(functions, (int64_t)id)->index)
            continue;
        while (functions->index_by_id.count <= id)
            array_push(&functions->index_by_id, 0);
        struct api_function function = {
            .api = arena_copy_text(&functions->texts, scan_text(&scan, FUNCTION_API, row)),
            .name = arena_copy_text(&functions->texts, scan_text(&scan, FUNCTION_NAME, row)),
            .signature = signature_parse(scan_text(&scan, FUNCTION_PARAMETERS, row)),
            .index = (uint32_t)functions->all.count,
        };
        functions->index_by_id.items[id] = function.index;
        array_push(&functions->all, function);
    }
}

static void free_functions(void *part)
{
    struct functions *functions = part;
    FOR_EACH (function, &functions->all)
        if (function->signature)
            signature_free(function->signature);
    array_free(&functions->all);
    array_free(&functions->index_by_id);
    arena_free(&functions->texts);
}

const struct functions *model_functions(struct model *model)
{
    static const struct model_part part = {sizeof(struct functions), build_functions,
                                           free_functions};
    return model_get(model, &part);
}

bool *functions_named(const struct functions *functions, const struct filter *filter)
{
    bool *is_named = memory_allocate(functions->all.count, sizeof *is_named);
    FOR_EACH (function, &functions->all)
        is_named[function->index] = filter_has_name(filter, function->name);
    return is_named;
}

struct call_reader call_reader_open(struct model *model, const struct filter *filter)
{
    struct call_reader reader = {
        .scan = scan_open(model->capture, &calls_table),
        .model = model,
        .objects = model_objects(model),
        .functions = model_functions(model),
        .filter = filter,
        .wanted_rows = memory_allocate(CHUNK_ROW_LIMIT, sizeof(uint16_t)),
    };
    reader.is_wanted = functions_named(reader.functions, filter);
    return reader;
}

void call_reader_close(struct call_reader *reader)
{
    scan_close(&reader->scan);
    free(reader->is_wanted);
    free(reader->wanted_rows);
    buffer_free(&reader->arguments);
}

struct call call_reader_call(struct call_reader *reader)
{
    struct scan *scan = &reader->scan;
    size_t row = reader->row;
    struct span span = call_reader_span(reader);
    int64_t stack_id = scan_integer(scan, CALL_STACK, row);
    return (struct call){
        .id = scan_integer(scan, CALL_ID, row),
        .process = objects_process(reader->objects, scan_integer(scan, CALL_PROCESS, row)),
        .tid = scan_integer(scan, CALL_TID, row),
        .function = call_reader_function(reader),
        .start_ns = span.start_ns,
        .end_ns = span.end_ns,
        .status = scan_integer(scan, CALL_STATUS, row),
        .stack_id = stack_id ? stack_id : NULL_INTEGER,
    };
}

bool call_reader_is_in(struct call_reader *reader, const struct filter *filter)
{
    if (filter->from_ns > 0 || filter->to_ns < INT64_MAX) {
        struct span span = call_reader_span(reader);
        if (!filter_has_span(filter, span.start_ns, span.end_ns))
            return false;
    }
    if (!filter->pids.count && !filter->tids.count)
        return true;
    int64_t process = scan_integer(&reader->scan, CALL_PROCESS, reader->row);
    return filter_has_thread(filter, objects_process(reader->objects, process)->pid,
                             scan_integer(&reader->scan, CALL_TID, reader->row));
}

// Which functions a chunk has calls of, by their index modulo the number of bits. It is learnt in
// the first pass over the chunk, and lets a later one that wants only rare functions skip it.
#define MASK_WORDS 4

struct function_mask {
    uint64_t words[MASK_WORDS];
};

typedef ARRAY(struct function_mask) chunk_masks;

static void build_chunk_masks(struct model *model, void *part)
{
    const struct file_table *table = capture_find_table(model->capture, calls_table.name);
    for (size_t chunk = 0; table && chunk < table->chunks.count; chunk++)
        array_push((chunk_masks *)part, (struct function_mask){0});
}

static void mask_add(struct function_mask *mask, uint32_t index)
{
    mask->words[index / 64 % MASK_WORDS] |= UINT64_C(1) << index % 64;
}

static bool masks_meet(const struct function_mask *first, const struct function_mask *second)
{
    uint64_t common = 0;
    for (size_t word = 0; word < MASK_WORDS; word++)
        common |= first->words[word] & second->words[word];
    return common;
}

static void choose_rows(struct call_reader *reader, struct function_mask *mask)
{
    const struct functions functions = *reader->functions;
    const struct filter *filter = reader->filter;
    const int64_t *ids = scan_integers(&reader->scan, CALL_FUNCTION);
    const bool *is_wanted = reader->is_wanted;
    uint16_t *rows = reader->wanted_rows;
    bool is_present[MASK_WORDS * 64] = {0};
    size_t count = 0;
    for (size_t row = 0, row_count = reader->scan.row_count; row < row_count; row++) {
        uint32_t index = functions_index(&functions, ids[row]);
        is_present[index % LENGTH(is_present)] = true;
        rows[count] = (uint16_t)row;
        count += is_wanted[index];
    }
    for (uint32_t index = 0; index < LENGTH(is_present); index++)
        if (is_present[index])
            mask_add(mask, index);
    reader->wanted_count = count;
    if (filter->from_ns <= 0 && filter->to_ns == INT64_MAX && !filter->pids.count &&
        !filter->tids.count)
        return;
    reader->wanted_count = 0;
    for (size_t place = 0; place < count; place++) {
        reader->row = rows[reader->wanted_count] = rows[place];
        reader->wanted_count += call_reader_is_in(reader, filter);
    }
}

bool call_reader_load_chunk(struct call_reader *reader)
{
    static const struct model_part part = {sizeof(chunk_masks), build_chunk_masks, array_free};
    chunk_masks *masks = model_get(reader->model, &part);
    struct function_mask wanted = {0};
    FOR_EACH (function, &reader->functions->all)
        if (reader->is_wanted[function->index])
            mask_add(&wanted, function->index);
    reader->wanted_place = reader->wanted_count = 0;
    for (size_t index = reader->scan.next_chunk;
         index < masks->count && masks_meet(&wanted, &wanted); index++) {
        const struct chunk *chunk = &reader->scan.source->chunks.items[index];
        struct function_mask *mask = &masks->items[index];
        bool is_learnt = masks_meet(mask, mask);
        if ((is_learnt && !masks_meet(mask, &wanted)) || chunk->first_ns > reader->filter->to_ns ||
            GREATER(chunk->last_ns, 0) < reader->filter->from_ns)
            continue;
        if (!scan_seek(&reader->scan, index))
            return false;
        choose_rows(reader, mask);
        if (reader->wanted_count)
            return true;
    }
    return false;
}

bool call_reader_next(struct call_reader *reader, struct call *call)
{
    if (!call_reader_advance(reader))
        return false;
    *call = call_reader_call(reader);
    return true;
}

struct id_bounds {
    int64_t least;
    int64_t most;
};

typedef ARRAY(struct id_bounds) chunk_ids;

static void build_chunk_ids(struct model *model, void *part)
{
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &calls_table);
    for (size_t chunk = 0; scan_seek(&scan, chunk); chunk++) {
        const int64_t *ids = scan_integers(&scan, CALL_ID);
        struct id_bounds bounds = {INT64_MAX, INT64_MIN};
        for (size_t row = 0; row < scan.row_count; row++)
            bounds =
                (struct id_bounds){LESSER(bounds.least, ids[row]), GREATER(bounds.most, ids[row])};
        array_push((chunk_ids *)part, bounds);
    }
}

// Starts from the row last given, as the next id that is asked for is mostly just after it.
static bool find_in_chunk(struct call_reader *reader, int64_t id)
{
    size_t count = reader->scan.row_count;
    const int64_t *ids = count ? scan_integers(&reader->scan, CALL_ID) : NULL;
    for (size_t step = 0, row = reader->row; step < count; step++, row++) {
        row = row < count ? row : 0;
        if (ids[row] == id) {
            reader->row = row;
            return true;
        }
    }
    return false;
}

bool call_reader_find(struct call_reader *reader, int64_t id, struct call *call)
{
    static const struct model_part part = {sizeof(chunk_ids), build_chunk_ids, array_free};
    if (id <= 0)
        return false;
    const chunk_ids *chunks = model_get(reader->model, &part);
    bool is_found = find_in_chunk(reader, id);
    for (size_t chunk = 0; !is_found && chunk < chunks->count; chunk++)
        is_found = id >= chunks->items[chunk].least && id <= chunks->items[chunk].most &&
                   scan_seek(&reader->scan, chunk) && find_in_chunk(reader, id);
    if (is_found)
        *call = call_reader_call(reader);
    return is_found;
}

const char *call_reader_arguments(struct call_reader *reader)
{
    const struct signature *signature = call_reader_function(reader)->signature;
    struct bytes words = scan_bytes(&reader->scan, CALL_ARGUMENTS, reader->row);
    buffer_truncate(&reader->arguments, 0);
    if (signature)
        arguments_format(signature, words.data, words.size, &reader->arguments);
    return buffer_text(&reader->arguments);
}

bool call_reader_argument(struct call_reader *reader, const char *name, uint64_t *value)
{
    const struct signature *signature = call_reader_function(reader)->signature;
    struct bytes words = scan_bytes(&reader->scan, CALL_ARGUMENTS, reader->row);
    return signature && arguments_find(signature, words.data, words.size, name, value);
}

const char *call_status_text(int64_t status, char spare[static 24])
{
    if (status == NULL_INTEGER)
        return NULL;
    const char *name =
        status > 0 ? opengl_enum_name("ErrorCode", (uint64_t)status) : opencl_status_name(status);
    if (!name)
        snprintf(spare, 24, "%" PRId64, status);
    return name ? name : spare;
}
