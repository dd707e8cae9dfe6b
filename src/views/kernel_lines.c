// Each kernel's source, with the modelled counters of one dispatch beside every line.
#include "inspection/replayed_kernels.h"
#include "views/counters.h"

#include <math.h>

// How far a listing reaches from the lines that ran, in search of their function's ends.
#define REACH_UP 16
#define REACH_DOWN 24

// clang-format off
#define EACH_METRIC(METRIC) \
    METRIC(COUNTER_FLOPS, "flops", COLUMN_COUNT, "Floating-point operations; a multiply-add is two", false) \
    METRIC(COUNTER_GLOBAL_READ_BYTES, "global_read_bytes", COLUMN_BYTES, "That work-items read from global memory", false) \
    METRIC(COUNTER_GLOBAL_WRITE_BYTES, "global_write_bytes", COLUMN_BYTES, "That they write there", false) \
    METRIC(METRIC_COALESCING, "coalescing_percent", COLUMN_PERCENT, "Of the sectors that waves move, the bytes that they use", false) \
    METRIC(COUNTER_BANK_CONFLICTS, "bank_conflicts", COLUMN_COUNT, "Extra passes over local memory", false) \
    METRIC(METRIC_LANE_UTILIZATION, "lane_utilization_percent", COLUMN_PERCENT, "Lanes of a wave that take part", false) \
    METRIC(COUNTER_DIVERGENT_BRANCHES, "divergent_branches", COLUMN_COUNT, "Times that a wave's lanes went different ways", true) \
    METRIC(COUNTER_LOCAL_READ_BYTES, "local_read_bytes", COLUMN_BYTES, "Read from local memory", true) \
    METRIC(COUNTER_LOCAL_WRITE_BYTES, "local_write_bytes", COLUMN_BYTES, "Written to it", true) \
    METRIC(COUNTER_CONSTANT_READ_BYTES, "constant_read_bytes", COLUMN_BYTES, "Read from constant memory", true) \
    METRIC(COUNTER_DOUBLE_OPERATIONS, "double_operations", COLUMN_COUNT, "In double precision", true) \
    METRIC(COUNTER_SPECIAL_OPERATIONS, "special_operations", COLUMN_COUNT, "Divisions, roots and transcendental functions", true) \
    METRIC(COUNTER_INTEGER_OPERATIONS, "integer_operations", COLUMN_COUNT, "On integers", true) \
    METRIC(COUNTER_ATOMICS, "atomics", COLUMN_COUNT, "Atomic operations", true) \
    METRIC(COUNTER_BARRIERS, "barriers", COLUMN_COUNT, "Times that a work-item came to one", true)

#define COLUMN(metric, name, type, help, is_detail) {name, type, help, is_detail, true},
#define CELL(metric, ...) metric_cell(values, metric),

static const struct column line_columns[] = {
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"variant", COLUMN_INTEGER, "Tells apart one name's sources, build options and devices", true},
    {"file", COLUMN_TEXT, "The program's source, or a header"},
    {"line", COLUMN_INTEGER, "NULL for what the compiler puts on no line"},
    {"instruction_percent", COLUMN_PERCENT, "Of the instructions that the kernel's waves issue", false, true},
    EACH_METRIC(COLUMN)
    {"wasted_bytes", COLUMN_BYTES, "Of global memory, moved in sectors and not used", true, true},
    {"idle_lanes", COLUMN_COUNT, "Lanes that sat out an instruction", true, true},
    {"source", COLUMN_TEXT, "modelled, or estimated from a sample of the groups", true},
    {"text", COLUMN_TEXT, "The line"},
};
// clang-format on

struct listing {
    struct table *table;
    const char *kernel;
    int64_t variant;
    const struct replayed_kernel *counts; // NULL where it was only checked
    struct buffer text;
};

// A listing is easier to read without the zeros.
static struct cell metric_cell(const double *values, size_t metric)
{
    if (metric >= REPLAY_COUNTER_COUNT)
        return cell_real(values[metric]);
    return values[metric] > 0 ? cell_real(fmax(round(values[metric]), 1)) : cell_null();
}

static struct cell excess(double whole, double part)
{
    return whole > part ? cell_real(round(whole - part)) : cell_null();
}

static const char *text_of(struct listing *listing, const struct kernel_file *file, int64_t line)
{
    buffer_truncate(&listing->text, 0);
    return file && source_text_append_line(&file->text, line, &listing->text)
               ? buffer_text(&listing->text)
               : NULL;
}

// Without a tally, it is a line that did not run.
static bool add_line(struct listing *listing, const struct kernel_file *file, int64_t line,
                     const struct tally *tally)
{
    struct tally unknown = tally_unknown();
    const struct replayed_kernel *counts = listing->counts;
    const double *values = tally && counts ? tally->values : unknown.values;
    double issued = values[COUNTER_ISSUED_LANES];
    return TABLE_ADD(
        listing->table, cell_text(listing->kernel), cell_integer(listing->variant),
        cell_text(file ? file->name : NULL), cell_integer(line ?: NULL_INTEGER),
        counts && issued > 0 ? cell_real(100 * issued / counts->mean.values[COUNTER_ISSUED_LANES])
                             : cell_null(),
        EACH_METRIC(CELL) excess(values[COUNTER_GLOBAL_READ_SECTOR_BYTES] +
                                     values[COUNTER_GLOBAL_WRITE_SECTOR_BYTES],
                                 values[COUNTER_GLOBAL_READ_DISTINCT_BYTES] +
                                     values[COUNTER_GLOBAL_WRITE_DISTINCT_BYTES]),
        excess(issued, values[COUNTER_ACTIVE_LANES]), cell_text(counts ? counts->source : NULL),
        cell_text(text_of(listing, file, line)));
}

static bool is_blank(const char *text)
{
    return !text || !text[strspn(text, " ")];
}

// Source that is laid out as usual has a function's name and its last brace in the first column.
static int64_t function_start(struct listing *listing, const struct tallied_line *ran)
{
    int64_t line = ran->line;
    for (; line > 1 && line > ran->line - REACH_UP; line--) {
        const char *text = text_of(listing, ran->file, line);
        bool is_outermost = !is_blank(text) && !strchr(" {#", *text);
        const char *above = text_of(listing, ran->file, line - 1);
        if (!above || *above == '}' || (is_outermost && (is_blank(above) || *above == '#')))
            break;
    }
    return line;
}

static int64_t function_end(struct listing *listing, const struct tallied_line *ran)
{
    for (int64_t line = ran->line; line < ran->line + REACH_DOWN; line++) {
        const char *text = text_of(listing, ran->file, line);
        if (!text)
            return GREATER(line - 1, ran->line);
        if (*text == '}' || (*text && *text != ' ' && text[strlen(text) - 1] == '}'))
            return line;
    }
    return ran->line + 2;
}

static bool add_lines(struct listing *listing, const tallied_lines *lines)
{
    int64_t listed = 0; // the last line so far, in this file
    FOR_EACH (ran, lines) {
        const struct tallied_line *next = ran + 1 < lines->items + lines->count ? ran + 1 : NULL;
        bool goes_on = next && next->file == ran->file;
        for (int64_t line = GREATER(function_start(listing, ran), listed + 1); line < ran->line;
             line++)
            if (!add_line(listing, ran->file, line, NULL))
                return false;
        if (!add_line(listing, ran->file, ran->line, &ran->tally))
            return false;
        int64_t end = LESSER(function_end(listing, ran), goes_on ? next->line - 1 : INT64_MAX);
        for (int64_t line = ran->line + 1; line <= end; line++)
            if (!add_line(listing, ran->file, line, NULL))
                return false;
        listed = goes_on ? end : 0;
    }
    return true;
}

// The lines with faults, of the kernels that have no counts to list.
static void add_faulty_kernels(struct model *model, const struct filter *filter,
                               struct intern_set *listed, struct listing *listing)
{
    const struct stored_replays *replays = model_replays(model);
    FOR_EACH (first, &replays->faulty_lines) {
        const char *kernel = first->replay->kernel;
        size_t listed_count = listed->entries.count;
        if (!filter_has_name(filter, kernel) || intern_text(listed, kernel) < listed_count)
            continue;
        AUTO(array_free) tallied_lines lines = {0};
        AUTO(map_free) struct map places = {0};
        FOR_EACH (faulty, &replays->faulty_lines)
            if (strcmp(faulty->replay->kernel, kernel) == 0)
                tallied_lines_find(&lines, &places, faulty->file, faulty->line);
        tallied_lines_finish(&lines, false);
        *listing = (struct listing){listing->table, kernel, 1, NULL, listing->text};
        if (!add_lines(listing, &lines))
            return;
    }
}

static bool fill_lines(struct model *model, const struct filter *filter, struct table *table,
                       UNUSED struct error *error)
{
    replays_add_notes(model, filter, table);
    AUTO(replayed_kernels_free)
    replayed_kernels kernels = replayed_kernels_find(model, filter, group_by_kernel);
    AUTO(intern_free) struct intern_set listed = {0};
    AUTO(map_free) struct map variants = {0};
    struct listing listing = {table};
    bool wants_more = true;
    FOR_EACH (kernel, &kernels) {
        const char *name = kernel->group.first->operation->name;
        int64_t variant = (int64_t)++ * map_insert(&variants, (uintptr_t)name);
        if (!kernel->replayed_count) {
            if (kernel->replay)
                table_note(table, "%s has no modelled counters: %s", name, kernel->doubt);
            continue;
        }
        intern_text(&listed, name);
        listing = (struct listing){table, name, variant, kernel, listing.text};
        wants_more = wants_more && add_lines(&listing, &kernel->lines);
    }
    if (wants_more)
        add_faulty_kernels(model, filter, &listed, &listing);
    buffer_free(&listing.text);
    return true;
}

static void add_notes(struct model *model, struct table *table)
{
    const struct stored_replays *replays = model_replays(model);
    if (replays->counts.count || !replays->faulty_lines.count)
        modelled_counters_add_notes(model, table);
}

const struct view kernel_lines_view = {
    .name = "kernel-lines",
    .table_name = "kernel_lines",
    .summary = "Each kernel's source, with the modelled counters of one dispatch",
    .columns = line_columns,
    .column_count = LENGTH(line_columns),
    .gap_subject = MODELLED_GAP_SUBJECTS,
    .fill = fill_lines,
    .add_notes = add_notes,
    .layout = LAYOUT_LISTING,
};
