#include "model/code.h"
#include "model/sources.h"
#include "views/cpu_profile.h"
#include "views/view.h"

// Lines shown around those with samples, and the longest run without any that is shown whole.
#define HEADING_LINES 6
#define TRAILING_LINES 3
#define QUIET_LINE_LIMIT 40

static const struct column source_columns[] = {
    {"self_percent", COLUMN_PERCENT, "Share of all samples on this line"},
    {"total_percent", COLUMN_PERCENT, "With all that the line calls"},
    {"self_samples", COLUMN_COUNT, "Samples on this line"},
    {"function", COLUMN_TEXT, "--name matches this, and lists the function's lines in order"},
    {"place", COLUMN_TEXT, "File and line, in short"},
    {"text", COLUMN_TEXT, "The line, where the capture holds its file"},
    {"file", COLUMN_TEXT, "Its path on the recording machine", true},
    {"line", COLUMN_INTEGER, "From 1", true},
    {"total_samples", COLUMN_COUNT, "Samples with this line on their stack", true},
    {"self_ns", COLUMN_DURATION, "The time of the self samples, where the event is a clock", true},
    {"module", COLUMN_TEXT, "Executable or library", true},
};

struct line_key {
    uint32_t function;
    uint32_t file;
    uint32_t line;
};

struct listing {
    struct model *model;
    struct table *table;
    struct profile profile;
    const struct sources *sources;
    bool *is_chosen;
    uint32_t *ranks; // by function: the hottest has 0
    struct intern_set keys;
    struct tally lines;
    struct buffer place;
    struct buffer text;
};

static void listing_free(struct listing *listing)
{
    profile_free(&listing->profile);
    free(listing->is_chosen);
    free(listing->ranks);
    intern_free(&listing->keys);
    array_free(&listing->lines);
    buffer_free(&listing->place);
    buffer_free(&listing->text);
}

static uint64_t number_line(void *context, UNUSED const struct location *caller,
                            const struct location *location)
{
    struct listing *listing = context;
    if (!listing->is_chosen[location->function])
        return TALLY_SKIP;
    struct line_key key = {location->function};
    if (location->file && location->line)
        key = (struct line_key){location->function, location->file, location->line};
    return intern_bytes(&listing->keys, &key, sizeof key);
}

static struct line_key key_of(const struct listing *listing, const struct tally_entry *entry)
{
    struct line_key key;
    memcpy(&key, interned_text(&listing->keys, entry->key), sizeof key);
    return key;
}

// Without an entry, a line that has no samples.
static bool add_line(struct listing *listing, struct line_key key, const struct tally_entry *entry)
{
    const struct profile *profile = &listing->profile;
    const struct stacks *stacks = profile->stacks;
    buffer_truncate(&listing->text, 0);
    bool has_text = sources_append_line(listing->sources, key.file, key.line, &listing->text);
    if (!entry && !has_text)
        return true;
    const struct code_module *module = stacks_module_of(stacks, key.function);
    if (!key.line && !module->is_kernel && !module->is_agent)
        table_note(listing->table, "code with no place has no line information; build it with -g, "
                                   "or install its debug package");
    else if (key.line && !has_text)
        table_note(listing->table, "the capture lacks some source files: it keeps those that had "
                                   "samples in them and could be read while recording");
    cpu_view_note_source(listing->model, key.file, listing->table);
    entry = entry ?: &(const struct tally_entry){0};
    return TABLE_ADD(listing->table, share_percent(entry->self, profile->whole),
                     share_percent(entry->total, profile->whole), cell_integer(entry->self.samples),
                     cell_text(stacks_function_name(stacks, key.function)),
                     cpu_view_place(stacks, key.file, key.line, &listing->place),
                     cell_text(has_text ? buffer_text(&listing->text) : NULL),
                     cell_text(stacks->files.items[key.file]),
                     key.line ? cell_integer(key.line) : cell_null(),
                     cell_integer(entry->total.samples), profile_time(profile, entry->self),
                     cell_text(stacks_module_of(stacks, key.function)->name));
}

static bool add_quiet_lines(struct listing *listing, struct line_key key, int64_t first,
                            int64_t last)
{
    for (key.line = GREATER(first, 1); key.line <= last; key.line++)
        if (!add_line(listing, key, NULL))
            return false;
    return true;
}

// NUL for a line that is empty or missing.
static char first_character(const struct listing *listing, uint32_t file, uint32_t line)
{
    AUTO(buffer_free) struct buffer text = {0};
    sources_append_line(listing->sources, file, line, &text);
    return *buffer_text(&text);
}

// The function's heading, where its first instruction is near: that lies between the instruction's
// line and the empty line or closing brace above.
static int64_t first_line_to_show(struct listing *listing, struct line_key key)
{
    const struct code *code = model_code(listing->model);
    size_t count;
    const struct code_range *range = code_ranges_of(code, key.function, &count);
    const struct code_line *entry = range ? code_line_at(code, key.function, range->address) : NULL;
    bool is_near = entry && entry->file == key.file && key.line - entry->line <= QUIET_LINE_LIMIT;
    uint32_t line = is_near ? entry->line : key.line;
    for (int left = HEADING_LINES;
         left && !strchr("}", first_character(listing, key.file, line - 1)); left--)
        line--;
    return line;
}

// A few lines on, but not past a brace in the first column, which ends the function.
static int64_t last_line_to_show(const struct listing *listing, struct line_key key)
{
    uint32_t line = key.line;
    while (line < key.line + TRAILING_LINES && first_character(listing, key.file, line) != '}')
        line++;
    return line;
}

static int compare_in_order(const void *first_entry, const void *second_entry, void *context)
{
    const struct listing *listing = context;
    struct line_key first = key_of(listing, first_entry);
    struct line_key second = key_of(listing, second_entry);
    return COMPARE(listing->ranks[first.function], listing->ranks[second.function])
               ?: COMPARE(first.file, second.file) ?: COMPARE(first.line, second.line);
}

static bool are_near(struct line_key first, struct line_key second)
{
    return first.function == second.function && first.file == second.file &&
           second.line - first.line <= QUIET_LINE_LIMIT;
}

static void list_in_order(struct listing *listing)
{
    listing->ranks = memory_allocate(listing->profile.stacks->functions.count, sizeof(uint32_t));
    AUTO(array_free) struct tally functions = profile_tally_functions(&listing->profile);
    FOR_EACH (function, &functions)
        listing->ranks[function->key] = function - functions.items;
    struct tally *lines = &listing->lines;
    qsort_r(lines->items, lines->count, sizeof *lines->items, compare_in_order, listing);
    struct line_key before = {0};
    FOR_EACH (entry, lines) {
        struct line_key key = key_of(listing, entry);
        bool is_last = entry + 1 == lines->items + lines->count;
        struct line_key next = is_last ? (struct line_key){0} : key_of(listing, entry + 1);
        int64_t first = are_near(before, key) ? key.line : first_line_to_show(listing, key);
        int64_t last =
            are_near(key, next) ? (int64_t)next.line - 1 : last_line_to_show(listing, key);
        if (!add_quiet_lines(listing, key, first, (int64_t)key.line - 1) ||
            !add_line(listing, key, entry) || !add_quiet_lines(listing, key, key.line + 1, last))
            return;
        before = key;
    }
}

static bool fill_source(struct model *model, const struct filter *filter, struct table *table,
                        struct error *error)
{
    AUTO(listing_free) struct listing listing = {model, table};
    if (!cpu_view_profile(model, filter, table, &listing.profile, error))
        return false;
    listing.sources = model_sources(model);
    listing.is_chosen = profile_choose_functions(&listing.profile, filter);
    listing.lines = profile_tally(&listing.profile, number_line, &listing);
    if (!listing.lines.count)
        cpu_view_note_no_match(&listing.profile, filter, table);
    else if (filter->name)
        list_in_order(&listing);
    else
        FOR_EACH (entry, &listing.lines)
            if (!add_line(&listing, key_of(&listing, entry), entry))
                break;
    return true;
}

const struct view source_view = {
    .name = "source",
    .summary = "CPU samples by source line: the hottest, or a function's (--name) in order",
    .columns = source_columns,
    .column_count = LENGTH(source_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_source,
};
