#include "support/hostile_capture.h"

#include "analysis/input.h"
#include "api/calls.h"
#include "api/opengl_calls.h"
#include "capture/opencl_tables.h"
#include "capture/writer.h"
#include "exchange/diff.h"
#include "exchange/export.h"
#include "model/amounts.h"
#include "model/merge.h"
#include "model/snapshots.h"
#include "query/query.h"
#include "table/printer.h"
#include "views/flame.h"
#include "views/frames.h"
#include "views/list.h"
#include "views/timeline.h"

#include <fcntl.h>
#include <math.h>

#define STORED(table) extern const struct stored_table table;
#include "stored_tables.inc"
#undef STORED

#define STORED(table) &(table),
static const struct stored_table *const stored_tables[] = {
#include "stored_tables.inc"
};

// Mostly small, so that rows refer to each other, in circles too.
static int64_t choose_integer(struct cursor *script)
{
    static const int64_t edges[] = {
        INT64_MIN, INT64_MIN + 1,    INT64_MAX,        INT64_MAX - 1,   -1, -30, UINT32_MAX,
        INT32_MIN, INT64_C(1) << 32, INT64_C(1) << 59, INT64_C(1) << 62};
    uint8_t choice = CURSOR_READ(script, uint8_t);
    return choice < 110   ? 1
           : choice < 150 ? choice % 3
           : choice < 190 ? choice % (OBJECT_KIND_COUNT + 1)
           : choice < 215 ? CURSOR_READ(script, uint8_t) * INT64_C(1000000)
           : choice < 250 ? edges[choice % LENGTH(edges)]
                          : CURSOR_READ(script, int64_t);
}

static double choose_real(struct cursor *script)
{
    static const double edges[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, 5e-324};
    uint8_t choice = CURSOR_READ(script, uint8_t);
    return choice < 200 ? (double)choose_integer(script) : edges[choice % LENGTH(edges)];
}

static struct bytes choose_bytes(struct cursor *script, int64_t words[static 9])
{
    static const char *const texts[] = {
        "",
        "a",
        "source",
        "opencl",
        "opengl",
        "storage",
        "linked",
        "W",
        "J",
        "MHz",
        "1",
        "-1",
        "1e999",
        "9223372036854775807",
        "Image",
        "build",
        "%s%n\033[2J\n\xff=\"",
        "OpenCL 3.0",
        "CL_DEVICE_VERSION",
        "CL_DEVICE_MAX_COMPUTE_UNITS",
        "CL_DEVICE_HOST_UNIFIED_MEMORY",
        "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
        "CL_KERNEL_WORK_GROUP_SIZE",
        "exit_status",
        "command",
        "cpu-clock",
        "ns",
        "gpu",
        "cpu",
        "busy_cycles",
        "elapsed_cycles",
        "/a b/c;d/",
    };
    uint8_t choice = CURSOR_READ(script, uint8_t);
    if (choice < 150)
        return (struct bytes){texts[choice % LENGTH(texts)], strlen(texts[choice % LENGTH(texts)])};
    for (size_t index = 0; index < 9; index++)
        words[index] = choose_integer(script);
    return (struct bytes){words, choice < 240 ? choice % 4 * 24 : choice % 72};
}

union stored_value hostile_value(enum stored_type type, struct cursor *script, int64_t *words)
{
    if (type == STORED_BYTES)
        return (union stored_value){.bytes = choose_bytes(script, words)};
    return type == STORED_REAL ? (union stored_value){.real = choose_real(script)}
                               : (union stored_value){choose_integer(script)};
}

// Views and rules look for functions by name.
static void name_function(union stored_value *row, struct cursor *script)
{
    static const char *const names[] = {
        "clFinish",
        "clWaitForEvents",
        "clGetEventInfo",
        "clCreateBuffer",
        "clReleaseMemObject",
        "clRetainMemObject",
        "clEnqueueWriteBuffer",
        "clEnqueueNDRangeKernel",
        "clEnqueueTask",
        "clSetEventCallback",
        "clSetKernelArg",
    };
    const struct api_call *call =
        opencl_call_named(names[CURSOR_READ(script, uint8_t) % LENGTH(names)]);
    row[FUNCTION_NAME] = (union stored_value){STORED_TEXT(call->name)};
    row[FUNCTION_PARAMETERS] = (union stored_value){STORED_TEXT(call->parameters)};
    uint16_t choice = CURSOR_READ(script, uint16_t);
    if (choice % 4)
        return;
    const struct opengl_function *function = &opengl_functions[choice / 4 % opengl_function_count];
    row[FUNCTION_API] = (union stored_value){STORED_TEXT("opengl")};
    row[FUNCTION_NAME] = (union stored_value){STORED_TEXT(opengl_function_name(function))};
    row[FUNCTION_PARAMETERS] =
        (union stored_value){STORED_TEXT(opengl_texts + function->parameters_with_values)};
}

void hostile_capture_write(int fd, struct cursor script)
{
    AUTO(capture_writer_free_at_exit)
    struct capture_writer *writer = capture_writer_new(fd, "hostile");
    bool is_whole = CURSOR_READ(&script, uint8_t) % 4;
    while (script.remaining) {
        const struct stored_table *table =
            stored_tables[CURSOR_READ(&script, uint8_t) % LENGTH(stored_tables)];
        union stored_value row[STORED_COLUMN_LIMIT];
        int64_t words[STORED_COLUMN_LIMIT][9];
        for (size_t column = 0; column < table->column_count; column++)
            row[column] = hostile_value(table->columns[column].type, &script, words[column]);
        if (table == &functions_table && CURSOR_READ(&script, uint8_t) % 8)
            name_function(row, &script);
        capture_append(writer, table, row);
    }
    capture_writer_flush(writer);
    if (is_whole)
        capture_writer_finish(writer, &(struct error){0});
}

// Printing reads every byte of every cell.
static struct printer discarding_printer(const struct column *columns, size_t column_count)
{
    static FILE *nowhere;
    nowhere = nowhere ?: fopen("/dev/null", "we");
    return printer_make(nowhere, (struct print_settings){PRINT_TEXT, true, 1000}, columns,
                        column_count);
}

static uint64_t run_views(struct model *model, const struct filter *filter, size_t first,
                          size_t end)
{
    uint64_t row_count = 0;
    for (size_t index = first; index < end; index++) {
        const struct view *view = view_list[index];
        AUTO(printer_free)
        struct printer printer = discarding_printer(view->columns, view->column_count);
        struct error error;
        if (view_run(view, model, filter, &printer.table, &error))
            printer_finish(&printer, &error);
        row_count += printer.row_count;
    }
    return row_count;
}

static uint64_t run_join(struct model *model)
{
    AUTO(query_close_at_exit) struct query *query = NULL;
    struct error error;
    if (!query_open(model, NULL,
                    "SELECT * FROM commands c LEFT JOIN calls ON calls.id = c.call_id LEFT JOIN "
                    "queues ON queues.id = c.queue_id",
                    0, &query, &error))
        return 0;
    size_t column_count;
    const struct column *columns = query_columns(query, &column_count);
    AUTO(printer_free) struct printer printer = discarding_printer(columns, column_count);
    query_run(query, &printer.table, &error);
    return printer.row_count;
}

// `call` may use `table`.
#define DISCARD(columns, call)                                                                     \
    do {                                                                                           \
        AUTO(printer_free) struct printer printer = discarding_printer(columns, LENGTH(columns));  \
        struct table *table = &printer.table;                                                      \
        call;                                                                                      \
    } while (0)

static void draw_pictures(struct model *model, const struct filter *filter)
{
    struct id_list tracks = {(int64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8}, 9};
    struct flame_cut cut = {filter->name, .width = 100, .depth = 50, .before = model, filter};
    DISCARD(track_columns, timeline_fill_tracks(model, table));
    DISCARD(span_columns, timeline_fill_spans(model, filter, &tracks, 100, table));
    DISCARD(activity_columns, timeline_fill_activity(model, filter->to_ns, 100, table));
    DISCARD(place_columns, timeline_search(model, filter, filter->to_ns, true, table));
    DISCARD(flame_columns, flame_fill(model, filter, &cut, table, &(struct error){0}));
    DISCARD(frame_columns, frames_fill(model, 2, table));
    DISCARD(excerpt_columns, frames_fill_excerpt(model, 1, 1, table));
}

static void run_exports(struct model *model, bool redacts)
{
    bool (*const formats[])(struct export_job *, struct error *) = {export_chrome, export_pprof,
                                                                    export_folded};
    AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    AUTO(table_free_notes) struct table notes = {0};
    for (size_t index = 0; index < LENGTH(formats); index++)
        export_run(
            &(struct export_job){model, &FILTER_ALL, redacts, &(struct output){nowhere}, &notes},
            formats[index], &(struct error){0});
}

static void run_diff(struct model *model, const struct filter *after)
{
    AUTO(diff_free_at_exit) struct diff *diff = diff_new((struct diff_settings)DIFF_DEFAULTS);
    AUTO(printer_free) struct printer printer = discarding_printer(diff_columns, DIFF_COLUMN_COUNT);
    struct error error;
    if (!diff_add(diff, DIFF_BEFORE, model, &FILTER_ALL, &error) ||
        !diff_add(diff, DIFF_AFTER, model, after, &error))
        return;
    diff_fill(diff, &printer.table);
    diff_judge(diff, 5, &printer.table, &error);
}

static void load_snapshots(struct model *model)
{
    FOR_EACH (recorded, &model_snapshots(model)->all) {
        AUTO(snapshot_free) struct snapshot snapshot = {0};
        model_load_snapshot(model, recorded, &snapshot, &(struct error){0});
    }
}

// All that `analyze` reads of a capture. Nothing is compiled, for lack of the target's compiler.
static void gather_programs(struct model *model)
{
    const struct target *target = target_find("pvc");
    AUTO(analysis_free) struct analysis analysis = {.skips_cache = true};
    struct job wishes = {.targets = {&target, 1}};
    setenv("HETSCOPE_OCLOC", "/nowhere", 1);
    input_add_capture(&analysis, model, NULL, &wishes, &(struct error){0});
}

static const struct filter narrow = {1, 100000000, .pids = {(int64_t[]){1, 1000}, 2},
                                     .tids = {(int64_t[]){1, 2, 1000}, 3}, .name = "[akf]*"};

enum {
    VIEW_SHARE_COUNT = 24,
    SHARE_COUNT = 32
};

static uint64_t run_share(struct model *model, size_t share)
{
    size_t first = view_count * share / VIEW_SHARE_COUNT;
    size_t end = view_count * (share + 1) / VIEW_SHARE_COUNT;
    if (share < VIEW_SHARE_COUNT)
        return run_views(model, &FILTER_ALL, first, end) + run_views(model, &narrow, first, end);
    size_t other = share - VIEW_SHARE_COUNT;
    if (other < 2)
        draw_pictures(model, other ? &narrow : &(struct filter){.to_ns = TIME_LIMIT_NS});
    else if (other < 4)
        run_exports(model, other == 3);
    else if (other == 4)
        run_diff(model, &narrow);
    else if (other == 5)
        load_snapshots(model);
    else if (other == 6)
        gather_programs(model);
    return other == 7 ? run_join(model) : 0;
}

uint64_t hostile_capture_read(const char *path)
{
    return hostile_captures_read((char *[]){(char *)path}, 1);
}

uint64_t hostile_captures_read(char *const *paths, size_t path_count)
{
    AUTO(model_close_at_exit) struct model *model = NULL;
    if (!model_open_together(paths, path_count, &model, &(struct error){0}))
        return 0;
    uint64_t row_count = 0;
    for (size_t share = 0; share < SHARE_COUNT; share++)
        row_count += run_share(model, share);
    return row_count;
}

void hostile_captures_read_share(char *const *paths, size_t path_count, uint8_t share)
{
    AUTO(model_close_at_exit) struct model *model = NULL;
    if (model_open_together(paths, path_count, &model, &(struct error){0}))
        run_share(model, share % SHARE_COUNT);
}
