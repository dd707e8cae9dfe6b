#include "inspection/faults.h"

#include "model/sources.h"
#include "table/escape.h"
#include "table/fit.h"
#include "table/printer.h"
#include "table/units.h"

#include <inttypes.h>

#define INDENT 4

const char *fault_remedy(const char *rule)
{
    static const char *const remedies[][2] = {
        {"out-of-bounds", "Check the index against the size. Where the global size is rounded up, "
                          "let the extra work-items skip the access."},
        {"data-race", "Within a group, put a barrier with that memory's fence between the two. "
                      "Across groups, use atomics, another buffer or a second kernel."},
        {"barrier-divergence", "Let every work-item of a group reach the same barriers: move them "
                               "out of conditions and loops that differ between work-items, and "
                               "do not return before them."},
        {"uninitialized", "Write it before it is read. Local and private memory start with "
                          "leftovers, and so does a new buffer."},
        {"misaligned", "Use vloadN and vstoreN, which need only an element's alignment, or keep "
                       "the offset a multiple of the type's size."},
        {"read-only", "Write elsewhere, or create the buffer with CL_MEM_READ_WRITE."},
        {"write-only",
         "Keep the value in a variable, or create the buffer with CL_MEM_READ_WRITE."},
        {"endless-loop",
         "Check the loop's condition: no work-item may wait for another group. For a "
         "kernel that is only slow, raise --time-limit."},
    };
    for (size_t index = 0; index < LENGTH(remedies); index++)
        if (strcmp(rule, remedies[index][0]) == 0)
            return remedies[index][1];
    return "Correct the kernel.";
}

static const char *kept(struct fault_list *list, const char *text)
{
    return text && *text ? arena_copy_text(&list->arena, text) : NULL;
}

static struct fault_side kept_side(struct fault_list *list, struct fault_side side)
{
    return (struct fault_side){kept(list, side.file), side.line > 0 ? side.line : NULL_INTEGER,
                               kept(list, side.text), kept(list, side.item)};
}

struct kernel_fault *faults_add(struct fault_list *list, struct kernel_fault fault)
{
    AUTO_FREE char *key =
        memory_format("%s\n%s\n%s\n%s\n%" PRId64 " %" PRId64, fault.kernel, fault.rule,
                      fault.variable, fault.side.file ?: "", fault.side.line, fault.other.line);
    size_t number = intern_text(&list->keys, key);
    fault.count = GREATER(amount_bounded(fault.count), 1);
    if (number < list->all.count) {
        amount_add(&list->all.items[number].count, fault.count);
        return NULL;
    }
    fault.rule = arena_copy_text(&list->arena, fault.rule);
    fault.kernel = arena_copy_text(&list->arena, fault.kernel);
    fault.message = arena_copy_text(&list->arena, fault.message);
    fault.variable = kept(list, fault.variable);
    fault.side = kept_side(list, fault.side);
    fault.other = kept_side(list, fault.other);
    return array_push(&list->all, fault);
}

const struct snapshot_file *replay_place_file(const struct snapshot *snapshot,
                                              struct replay_place place)
{
    FOR_EACH (unit, &snapshot->units) {
        if (strcmp(unit->source.name, place.file) == 0)
            return &unit->source;
        FOR_EACH (header, &unit->headers)
            if (strcmp(header->name, place.file) == 0)
                return header;
    }
    return NULL;
}

const char *replay_place_name(const struct snapshot *snapshot, struct replay_place place,
                              const struct local_files *files)
{
    FOR_EACH (unit, &snapshot->units)
        if (strcmp(unit->source.name, place.file) == 0)
            return local_files_find(files, unit->source.text) ?: place.file;
    return place.file;
}

struct item_text replay_actor_item(const struct snapshot *snapshot,
                                   const struct replay_actor *actor)
{
    struct item_text item = {""};
    int length = 0;
    for (int64_t dimension = 0; dimension < snapshot->dimensions; dimension++)
        length += snprintf(item.text + length, sizeof item.text - (size_t)length, "%s%" PRId64,
                           dimension ? "," : "", actor->item[dimension]);
    return item;
}

static const char *quote(struct fault_list *list, const struct snapshot *snapshot,
                         struct replay_place place)
{
    const struct snapshot_file *file = replay_place_file(snapshot, place);
    struct source_text text = source_text_index(file ? file->text : "");
    AUTO(buffer_free) struct buffer line = {0};
    source_text_append_line(&text, place.line, &line);
    array_free(&text.line_starts);
    return kept(list, line.data);
}

const struct kernel_fault *faults_add_finding(struct fault_list *list,
                                              const struct snapshot *snapshot,
                                              const struct replay_finding *finding,
                                              const struct local_files *files)
{
    struct replay_place place = finding->actor.place;
    struct replay_place other = finding->other.place;
    struct item_text items[] = {replay_actor_item(snapshot, &finding->actor),
                                replay_actor_item(snapshot, &finding->other)};
    struct kernel_fault *fault = faults_add(
        list,
        (struct kernel_fault){
            finding->rule,
            snapshot->kernel,
            snapshot->dispatch,
            .message = finding->message,
            .variable = finding->variable,
            .side = {replay_place_name(snapshot, place, files), place.line, .item = items[0].text},
            .other = {replay_place_name(snapshot, other, files), other.line,
                      .item = *other.file ? items[1].text : NULL},
            .count = (int64_t)finding->count,
        });
    if (fault) {
        fault->side.text = quote(list, snapshot, place);
        fault->other.text = quote(list, snapshot, other);
    }
    return fault;
}

void faults_free(struct fault_list *list)
{
    array_free(&list->all);
    intern_free(&list->keys);
    arena_free(&list->arena);
}

static void append_side(struct buffer *out, const struct kernel_fault *fault,
                        const struct fault_side *side, FILE *stream)
{
    if (!side->file || side->line == NULL_INTEGER)
        return;
    AUTO(buffer_free) struct buffer label = {0};
    if (fault->other.item && side->item)
        buffer_format(&label, "work-item %s", side->item);
    if (strcmp(side->file, fault->side.file ?: "") != 0)
        buffer_format(&label, ", in %s", side->file);
    const char *text = side->text ? side->text + strspn(side->text, " ") : "";
    buffer_format(out, "%s%*" PRId64 " |%s ", printer_style(stream, STYLE_DIM), INDENT + 4,
                  side->line, printer_style(stream, STYLE_RESET));
    AUTO_FREE char *start = memory_format("%.200s%s", text, strlen(text) > 200 ? "..." : "");
    escape_terminal(out, start);
    if (label.size) {
        buffer_format(out, "   %s<- ", printer_style(stream, STYLE_YELLOW));
        escape_terminal(out, label.data);
        buffer_append_text(out, printer_style(stream, STYLE_RESET));
    }
    buffer_append_byte(out, '\n');
}

static void append_paragraph(struct buffer *out, const char *lead, const char *text, FILE *stream)
{
    buffer_append_text(out, lead);
    fit_wrapped(out, text, INDENT, fit_line_width(stream) - INDENT, SIZE_MAX);
    fit_end_line(out);
}

void fault_append_text(struct buffer *out, const struct kernel_fault *fault, FILE *stream)
{
    // The place comes first, as in a compiler's message, so that editors can follow it.
    buffer_append_text(out, printer_style(stream, STYLE_BOLD));
    if (fault->side.file && fault->side.line != NULL_INTEGER) {
        escape_terminal(out, fault->side.file);
        buffer_format(out, ":%" PRId64 ": ", fault->side.line);
    }
    buffer_append_text(out, printer_style(stream, STYLE_RED));
    escape_terminal(out, fault->rule);
    buffer_format(out, "%s in kernel ", printer_style(stream, STYLE_RESET));
    escape_terminal(out, fault->kernel);
    buffer_format(out, ", dispatch %" PRId64, fault->dispatch);
    if (fault->count > 1)
        buffer_format(out, ", %s times", units_count(fault->count).text);
    buffer_append_byte(out, '\n');
    append_paragraph(out, "    ", fault->message, stream);
    append_side(out, fault, &fault->side, stream);
    append_side(out, fault, &fault->other, stream);
    append_paragraph(out, "  > ", fault_remedy(fault->rule), stream);
}

const struct column fault_columns[FAULT_COLUMN_COUNT] = {
    {"rule", COLUMN_TEXT, "The kind of fault"},
    {"severity", COLUMN_TEXT, "Always error", true},
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"dispatch", COLUMN_INTEGER, "The first of the kernel's that had it, counted from 1"},
    {"command_id", COLUMN_INTEGER, "That dispatch, in `commands`", true},
    {"file", COLUMN_TEXT, "The program's source, or a header"},
    {"line", COLUMN_INTEGER, "The line there"},
    {"work_item", COLUMN_TEXT, "The global id of the first that did it"},
    {"variable", COLUMN_TEXT, "The argument or variable concerned"},
    {"count", COLUMN_COUNT, "Times it happened in the dispatches that were checked"},
    {"other_file", COLUMN_TEXT, "Of the other side of a race or a divergence", true},
    {"other_line", COLUMN_INTEGER, "That side's line", false, true},
    {"other_work_item", COLUMN_TEXT, "That side's work-item", false, true},
    {"text", COLUMN_TEXT, "The source line", true},
    {"other_text", COLUMN_TEXT, "The other side's", true},
    {"call_id", COLUMN_INTEGER, "The call that enqueued the dispatch", true},
    {"message", COLUMN_TEXT, "What happened"},
    {"remedy", COLUMN_TEXT, "What to change", true},
};

bool fault_add_row(struct table *table, const struct kernel_fault *fault)
{
    const struct device_command *command = fault->command;
    return TABLE_ADD(
        table, cell_text(fault->rule), cell_text("error"), cell_text(fault->kernel),
        cell_integer(fault->dispatch), command ? cell_integer(command->id) : cell_null(),
        cell_text(fault->side.file), cell_integer(fault->side.line), cell_text(fault->side.item),
        cell_text(fault->variable), cell_integer(fault->count), cell_text(fault->other.file),
        cell_integer(fault->other.line), cell_text(fault->other.item), cell_text(fault->side.text),
        cell_text(fault->other.text), command ? cell_integer(command->call_id) : cell_null(),
        cell_text(fault->message), cell_text(fault_remedy(fault->rule)));
}
