// Samples by instruction: as a listing, and by the kind of instruction.
#include "model/disassembly.h"
#include "model/sources.h"
#include "table/units.h"
#include "views/cpu_profile.h"
#include "views/view.h"

// Calls `visit` with `profile` built, and notes what could not be shown.
static bool walk_instructions(struct model *model, const struct filter *filter, struct table *table,
                              struct profile *profile, instruction_visitor *visit, void *context,
                              struct error *error)
{
    if (!cpu_view_profile(model, filter, table, profile, error))
        return false;
    AUTO_FREE bool *is_chosen = profile_choose_functions(profile, filter);
    struct share undecoded = {0};
    if (!disassembly_walk(model, profile, is_chosen, visit, context, &undecoded) && filter->name)
        table_note(table,
                   "no sample fell in the code of a function named '%s'; the functions view "
                   "lists those with self samples",
                   filter->name);
    if (undecoded.samples)
        table_note(table,
                   "samples left out: %s; they fell in the kernel, in generated code, in "
                   "hetscope's own, or in other code that the capture lacks as x86-64",
                   units_count(undecoded.samples).text);
    return true;
}

static const struct column listing_columns[] = {
    {"percent", COLUMN_PERCENT, "Share of all samples; a timer's land just after the slow one"},
    {"samples", COLUMN_COUNT, "Samples at this instruction"},
    {"address", COLUMN_ADDRESS, "In the module's file"},
    {"text", COLUMN_TEXT, "A function's name, a source line, or an instruction"},
    {"kind", COLUMN_TEXT, "function, source, or the instruction's kind", true},
    {"function", COLUMN_TEXT, "Whose code this is; --name matches it, or one inlined in it", true},
    {"file", COLUMN_TEXT, "The instruction's source file", true},
    {"line", COLUMN_INTEGER, "And its line", true},
    {"bytes", COLUMN_TEXT, "The instruction, in hexadecimal", true},
};

struct listing {
    struct model *model;
    struct table *table;
    struct profile profile;
    uint32_t function;
    struct code_line line;
    struct buffer text;
    struct buffer bytes;
};

static void listing_free(struct listing *listing)
{
    profile_free(&listing->profile);
    buffer_free(&listing->text);
    buffer_free(&listing->bytes);
}

// Without `sampled`, a heading.
static bool add_row(struct listing *listing, const char *kind,
                    const struct sampled_instruction *sampled)
{
    const struct stacks *stacks = listing->profile.stacks;
    return TABLE_ADD(listing->table,
                     sampled ? share_percent(sampled->share, listing->profile.whole) : cell_null(),
                     sampled ? cell_integer(sampled->share.samples) : cell_null(),
                     sampled ? cell_integer((int64_t)sampled->instruction.address) : cell_null(),
                     cell_text(buffer_text(&listing->text)), cell_text(kind),
                     cell_text(stacks_function_name(stacks, listing->function)),
                     cell_text(stacks->files.items[listing->line.file]),
                     listing->line.line ? cell_integer(listing->line.line) : cell_null(),
                     cell_text(sampled ? buffer_text(&listing->bytes) : NULL));
}

static bool add_function_heading(struct listing *listing, const struct sampled_instruction *sampled)
{
    const struct stacks *stacks = listing->profile.stacks;
    listing->function = sampled->function;
    listing->line = (struct code_line){0};
    buffer_truncate(&listing->text, 0);
    buffer_format(&listing->text, "%s in %s: %s samples",
                  stacks_function_name(stacks, sampled->function),
                  stacks_module_of(stacks, sampled->function)->name,
                  units_count(sampled->function_share.samples).text);
    return add_row(listing, "function", NULL);
}

static bool add_source_heading(struct listing *listing, const struct code_line *line)
{
    bool is_same = line && line->file == listing->line.file && line->line == listing->line.line;
    listing->line = line ? *line : (struct code_line){0};
    if (!line || is_same)
        return true;
    AUTO(buffer_free) struct buffer source = {0};
    sources_append_line(model_sources(listing->model), line->file, line->line, &source);
    cpu_view_note_source(listing->model, line->file, listing->table);
    cpu_view_place(listing->profile.stacks, line->file, line->line, &listing->text);
    if (source.size)
        buffer_format(&listing->text, "  %s", source.data + strspn(source.data, " "));
    return add_row(listing, "source", NULL);
}

static bool list_instruction(void *context, const struct sampled_instruction *sampled)
{
    struct listing *listing = context;
    const struct instruction *instruction = &sampled->instruction;
    if (sampled->function != listing->function && !add_function_heading(listing, sampled))
        return false;
    if (!add_source_heading(listing, code_line_at(model_code(listing->model), sampled->function,
                                                  instruction->address)))
        return false;
    buffer_truncate(&listing->text, 0);
    buffer_format(&listing->text, "    %s", instruction->text);
    if (sampled->target_function)
        buffer_format(&listing->text, " <%s>",
                      stacks_function_name(listing->profile.stacks, sampled->target_function));
    buffer_truncate(&listing->bytes, 0);
    for (size_t index = 0; index < instruction->size_bytes; index++)
        buffer_format(&listing->bytes, "%02x", sampled->bytes[index]);
    return add_row(listing, instruction->kind, sampled);
}

static bool fill_listing(struct model *model, const struct filter *filter, struct table *table,
                         struct error *error)
{
    AUTO(listing_free) struct listing listing = {model, table};
    return walk_instructions(model, filter, table, &listing.profile, list_instruction, &listing,
                             error);
}

const struct view disassembly_view = {
    .name = "disassembly",
    .summary = "CPU samples by instruction, among the source lines (--name for one function)",
    .columns = listing_columns,
    .column_count = LENGTH(listing_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_listing,
};

static const struct column mix_columns[] = {
    {"percent", COLUMN_PERCENT, "Share of the samples in the chosen functions' code"},
    {"samples", COLUMN_COUNT, "Samples at such instructions: time, not times executed"},
    {"instructions", COLUMN_COUNT, "How many of them that code holds"},
    {"memory_percent", COLUMN_PERCENT, "Share of their samples at those that use memory"},
    {"kind", COLUMN_TEXT, "Such as load, branch, integer, scalar float or vector float"},
    {"extension", COLUMN_TEXT, "The instruction set extension, such as SSE2 or AVX2"},
};

struct mix_entry {
    const char *kind;
    const char *extension;
    int64_t instruction_count;
    struct share share;
    struct share with_memory;
};

struct mix {
    ARRAY(struct mix_entry) entries;
    struct share whole;
};

static bool mix_instruction(void *context, const struct sampled_instruction *sampled)
{
    struct mix *mix = context;
    const struct instruction *instruction = &sampled->instruction;
    size_t index = 0;
    while (index < mix->entries.count &&
           (mix->entries.items[index].extension != instruction->extension ||
            strcmp(mix->entries.items[index].kind, instruction->kind) != 0))
        index++;
    if (index == mix->entries.count)
        array_push(&mix->entries, (struct mix_entry){instruction->kind, instruction->extension});
    struct mix_entry *entry = &mix->entries.items[index];
    entry->instruction_count++;
    share_add(&entry->share, sampled->share);
    share_add(&mix->whole, sampled->share);
    if (instruction->uses_memory)
        share_add(&entry->with_memory, sampled->share);
    return true;
}

static int compare_mix_entries(const void *first_item, const void *second_item)
{
    const struct mix_entry *first = first_item;
    const struct mix_entry *second = second_item;
    return share_compare(first->share, second->share)
               ?: COMPARE(second->instruction_count, first->instruction_count);
}

static bool fill_mix(struct model *model, const struct filter *filter, struct table *table,
                     struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    struct mix mix = {0};
    if (!walk_instructions(model, filter, table, &profile, mix_instruction, &mix, error))
        return false;
    array_sort(&mix.entries, compare_mix_entries);
    FOR_EACH (entry, &mix.entries)
        TABLE_ADD(table, share_percent(entry->share, mix.whole), cell_integer(entry->share.samples),
                  cell_integer(entry->instruction_count),
                  share_percent(entry->with_memory, entry->share), cell_text(entry->kind),
                  cell_text(entry->extension));
    array_free(&mix.entries);
    return true;
}

const struct view instruction_mix_view = {
    .name = "instruction-mix",
    .table_name = "instruction_mix",
    .summary = "CPU samples by kind of instruction (--name for one function)",
    .columns = mix_columns,
    .column_count = LENGTH(mix_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_mix,
};
