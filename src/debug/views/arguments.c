// A kernel's arguments as the program has set them.
#include "api/signature.h"
#include "debug/elements.h"
#include "debug/views/views.h"
#include "table/kept.h"

#define NOT_SET "not set"

enum {
    INDEX,
    NAME,
    TYPE,
    VALUE,
    OBJECT
};

static const struct column columns[] = {
    [INDEX] = {"index", COLUMN_INTEGER, "From 0"},
    [NAME] = {"name", COLUMN_TEXT, "NULL until a dispatch of the kernel has been looked into"},
    [TYPE] = {"type", COLUMN_TEXT, "Likewise"},
    [VALUE] = {"value", COLUMN_TEXT, "As it was last set; as bytes, where the type is not known"},
    [OBJECT] = {"object", COLUMN_TEXT, "The memory that it is", true},
};

static void append_value(const uint8_t *bytes, size_t size_bytes, const char *type,
                         struct buffer *out)
{
    struct element element;
    if (element_named(type, &element) && element.size_bytes == size_bytes) {
        for (size_t part = 0; part < element.component_count; part++)
            buffer_format(
                out, "%s%s",
                part                          ? ", "
                : element.component_count > 1 ? "("
                                              : "",
                scalar_text(element.scalar, bytes + part * element.scalar->size_bytes, 0).text);
        buffer_append_text(out, element.component_count > 1 ? ")" : "");
    } else if (element_named(size_bytes == 8 ? "ulong" : size_bytes == 4 ? "uint" : "", &element)) {
        buffer_append_text(out, scalar_text(element.scalar, bytes, 'x').text);
    } else {
        size_t shown = LESSER(size_bytes, sizeof((struct stop_argument *)0)->value);
        for (size_t index = 0; index < shown; index++)
            buffer_format(out, "%s%02x", index ? " " : "{", bytes[index]);
        buffer_append_text(out, shown < size_bytes ? "...}" : shown ? "}" : "{}");
    }
}

// `label` may be NULL.
static void add_argument(const struct stop_argument *argument, size_t index, const char *label,
                         const kernel_signature *signature, struct table *table)
{
    const struct kernel_parameter *parameter = signature && index < signature->count
                                                   ? &signature->items[index]
                                                   : &(struct kernel_parameter){.element = ""};
    AUTO(buffer_free) struct buffer value = {0};
    if (!argument->is_set)
        buffer_append_text(&value, NOT_SET);
    else if (label)
        buffer_append_text(&value, label);
    else if (argument->kind == SNAPSHOT_VALUE)
        append_value(argument->value, argument->size_bytes, parameter->element, &value);
    else if (argument->kind == SNAPSHOT_LOCAL)
        buffer_format(&value, "%s of local memory", units_bytes((double)argument->size_bytes).text);
    else
        buffer_append_text(&value, argument->kind == SNAPSHOT_SAMPLER ? "a sampler" : "NULL");
    bool is_memory = argument->kind == SNAPSHOT_BUFFER || argument->kind == SNAPSHOT_IMAGE;
    TABLE_ADD(table, cell_integer((int64_t)index), cell_text(parameter->name),
              cell_text(parameter->type), cell_text(value.data),
              cell_text(is_memory ? label : NULL));
}

static void add_from_snapshot(const struct snapshot *snapshot, const kernel_signature *signature,
                              struct table *table)
{
    FOR_EACH (argument, &snapshot->arguments) {
        struct stop_argument told = {true, (uint32_t)argument->kind, argument->size_bytes};
        bool is_memory = told.kind == SNAPSHOT_BUFFER || told.kind == SNAPSHOT_IMAGE;
        if (told.kind == SNAPSHOT_VALUE && told.size_bytes)
            memcpy(told.value, argument->value, LESSER(told.size_bytes, sizeof told.value));
        add_argument(&told, (size_t)(argument - snapshot->arguments.items),
                     is_memory ? snapshot->memories.items[argument->memory].name : NULL, signature,
                     table);
    }
}

static bool add_from_program(struct debugger *debugger, uint64_t kernel_number, struct table *table,
                             struct error *error)
{
    struct hold *hold;
    struct stop_reply reply;
    AUTO_CLOSE int fd = -1;
    if (!holds_find_server(debugger, &hold, error) ||
        !hold_ask(debugger, hold, (struct stop_request){ASK_ARGUMENTS, .words = {kernel_number}},
                  &reply, &fd, error))
        return false;
    const kernel_signature *signature =
        signatures_of_object(&debugger->signatures, hold->pid, kernel_number);
    struct stop_argument argument;
    bool is_any_unset = false;
    for (size_t index = 0;
         index < reply.words[0] &&
         pread(fd, &argument, sizeof argument, (off_t)(index * sizeof argument)) == sizeof argument;
         index++) {
        AUTO_FREE char *label = memory_format("%s#%llu",
                                              argument.kind == SNAPSHOT_IMAGE
                                                  ? "Image"
                                                  : object_kind_name((int64_t)argument.object_kind),
                                              (unsigned long long)argument.number);
        add_argument(&argument, index, argument.number ? label : NULL, signature, table);
        is_any_unset |= !argument.is_set;
    }
    if (is_any_unset && debugger->target.pid)
        table_note(table, "what was set before the attach shows as " NOT_SET);
    return true;
}

bool views_append_arguments(struct debugger *debugger, uint64_t kernel_number, struct buffer *out,
                            struct error *error)
{
    AUTO(kept_table_free) struct kept_table rows = kept_table_make(columns, LENGTH(columns));
    if (!add_from_program(debugger, kernel_number, &rows.table, error))
        return false;
    bool is_any_set = false;
    for (size_t row = 0; row < rows.row_count; row++)
        is_any_set |= strcmp(kept_table_row(&rows, row)[VALUE].text, NOT_SET) != 0;
    if (!is_any_set && rows.row_count)
        buffer_append_text(out, debugger->target.pid ? "no argument has been set since the attach"
                                                     : "no argument has been set");
    for (size_t row = 0; is_any_set && row < rows.row_count; row++) {
        const struct cell *cells = kept_table_row(&rows, row);
        bool has_name = cells[NAME].kind == CELL_TEXT;
        buffer_format(out, "%s%s%s%s", row ? ", " : "", has_name ? cells[NAME].text : "",
                      has_name ? "=" : "", cells[VALUE].text);
    }
    return true;
}

static bool fill_arguments(struct debugger *debugger, const struct debug_question *question,
                           struct table *table, struct error *error)
{
    static const char prefix[] = "Kernel#";
    struct hold *hold = session_is_stopped(debugger) ? debugger->held : NULL;
    uint64_t present = hold ? hold->report.kernel_number : 0;
    uint64_t number = !question->subject ? present
                      : strncasecmp(question->subject, prefix, strlen(prefix))
                          ? 0
                          : strtoull(question->subject + strlen(prefix), NULL, 10);
    if (!number)
        return fail_with_remedy(error, "name one as in Kernel#1; `info explorer` lists them",
                                question->subject ? "there is no such kernel object"
                                                  : "the program is not stopped at a dispatch");
    if (!hold || number != present || (question->subject && session_is_capture(debugger)))
        return add_from_program(debugger, number, table, error);
    const kernel_signature *signature =
        signatures_of_object(&debugger->signatures, hold->pid, number);
    struct error failure;
    if ((!signature || session_is_capture(debugger)) &&
        !signatures_of_dispatch(debugger, hold, &signature, &failure))
        table_note(table, "names and types are not known: %s", failure.message);
    if (!hold->dispatch.has_snapshot || (hold->socket_fd >= 0 && !hold->awaits_report &&
                                         !hold->owes_reply && !hold->report.postponed))
        return add_from_program(debugger, number, table, error);
    add_from_snapshot(&hold->dispatch.snapshot, signature, table);
    return true;
}

DEFINE_DEBUG_VIEW(arguments, "The arguments of the present dispatch, or of Kernel#N", columns,
                  fill_arguments);
