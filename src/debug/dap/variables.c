// Scopes, variables, expressions and memory.
#include "base/memory.h"
#include "debug/dap/adapter.h"

#define PAGE_LIMIT 10000
#define DEFAULT_PAGE 100
#define READ_LIMIT_BYTES 65536

// A reference's view is one of the debugger's, or this.
#define ITEM_VIEW "work-item"

static json_int_t refer(struct adapter *adapter, const char *view, const char *subject,
                        int64_t frame)
{
    array_push(
        &adapter->references,
        (struct dap_reference){
            view, subject ? arena_copy_text(&adapter->reference_texts, subject) : NULL, frame});
    return (json_int_t)adapter->references.count;
}

const struct dap_reference *dap_find_reference(const struct adapter *adapter,
                                               const json_t *arguments)
{
    uint64_t index = (uint64_t)dap_integer(arguments, "variablesReference") - 1;
    return index < adapter->references.count ? &adapter->references.items[index] : NULL;
}

void dap_forget_references(struct adapter *adapter)
{
    array_free(&adapter->references);
    arena_free(&adapter->reference_texts);
    adapter->reference_texts = (struct arena){0};
}

static int64_t frame_of(const json_t *arguments)
{
    return GREATER(dap_integer(arguments, "frameId") - 1, 0);
}

static void add_scope(struct adapter *adapter, json_t *scopes, const char *name, const char *view,
                      int64_t frame, bool is_expensive)
{
    json_array_append_new(scopes,
                          json_pack("{s:s, s:I, s:b, s:s*}", "name", name, "variablesReference",
                                    refer(adapter, view, NULL, frame), "expensive", is_expensive,
                                    "presentationHint", strcmp(view, "locals") ? NULL : "locals"));
}

DAP_REQUEST(dap_scopes)
{
    AUTO_ROWS stack = {0};
    int64_t frame = frame_of(arguments);
    if (!debug_rows(adapter->debugger, "stack", (struct debug_question){0}, &stack, error))
        return false;
    json_t *scopes = json_array();
    if (debug_number(&stack, (size_t)frame, "is_kernel")) {
        add_scope(adapter, scopes, "Locals", "locals", frame, false);
        add_scope(adapter, scopes, "Work-item", ITEM_VIEW, frame, false);
    } else if (*debugger_status(adapter->debugger).kernel) {
        add_scope(adapter, scopes, "Kernel arguments", "arguments", frame, false);
    }
    add_scope(adapter, scopes, "Objects", "explorer", frame, true);
    *body = json_pack("{s:o}", "scopes", scopes);
    return true;
}

static json_t *variable(const char *name, const char *value, json_int_t reference)
{
    return json_pack("{s:o, s:o, s:I}", "name", dap_text(name), "value", dap_text(value ?: ""),
                     "variablesReference", reference);
}

static void set_text(json_t *object, const char *name, const char *text)
{
    if (text)
        json_object_set_new(object, name, dap_text(text));
}

static json_t *describe_value(struct adapter *adapter, const struct kept_table *rows, size_t row,
                              int64_t frame)
{
    int64_t count = debug_number(rows, row, "children");
    const char *expression = debug_text(rows, row, "expression");
    json_t *value = variable(debug_text(rows, row, "name"), debug_text(rows, row, "value"),
                             count ? refer(adapter, "children", expression, frame) : 0);
    set_text(value, "type", debug_text(rows, row, "type"));
    set_text(value, "evaluateName", expression);
    if (count > DEFAULT_PAGE)
        json_object_set_new(value, "indexedVariables",
                            json_integer(LESSER(count, (int64_t)INT32_MAX)));
    return value;
}

static json_t *describe_memory(struct adapter *adapter, const char *name, const char *value,
                               const char *object)
{
    json_t *described = variable(name, value, object ? refer(adapter, "layout", object, 0) : 0);
    set_text(described, "memoryReference", object);
    return described;
}

static json_t *describe_object(struct adapter *adapter, const struct kept_table *rows, size_t row)
{
    const char *object = debug_text(rows, row, "object");
    const char *name = debug_text(rows, row, "name");
    const char *details = debug_text(rows, row, "details");
    AUTO_FREE char *value =
        memory_format("%s%s%s", name ?: "", name && details ? ": " : "", details ?: "");
    if (debug_number(rows, row, "has_contents"))
        return describe_memory(adapter, object, value, object);
    if (!strcmp(debug_text(rows, row, "kind"), "Kernel"))
        return variable(object, value, refer(adapter, "arguments", object, 0));
    bool has_children = debug_number(rows, row + 1, "depth") > debug_number(rows, row, "depth");
    return variable(object, value, has_children ? refer(adapter, "explorer", object, 0) : 0);
}

static void add_layout(struct adapter *adapter, const char *object, const struct kept_table *rows,
                       json_t *list)
{
    for (size_t column = 0; column < rows->table.column_count; column++) {
        AUTO(buffer_free) struct buffer text = {0};
        struct cell cell = kept_table_row(rows, 0)[column];
        printer_append_json(&text, cell);
        if (!rows->table.columns[column].is_detail)
            json_array_append_new(list,
                                  variable(rows->table.columns[column].name,
                                           cell.kind == CELL_TEXT ? cell.text : text.data, 0));
    }
    json_t *elements = variable("elements", rows->table.notes.count ? *rows->table.notes.items : "",
                                refer(adapter, "contents", object, 0));
    json_object_set_new(elements, "indexedVariables",
                        json_integer(LESSER(debug_number(rows, 0, "count"), (int64_t)INT32_MAX)));
    json_array_append_new(list, elements);
}

static void add_elements(const struct kept_table *rows, json_t *list)
{
    AUTO(buffer_free) struct buffer text = {0};
    for (size_t row = 0; row < rows->row_count; row++) {
        buffer_format(&text, "%s%s", text.size ? ", " : "", debug_text(rows, row, "text"));
        if (debug_number(rows, row + 1, "component"))
            continue;
        AUTO_FREE char *name = memory_format("[%lld]", (long long)debug_number(rows, row, "index"));
        json_array_append_new(list, variable(name, text.data, 0));
        buffer_truncate(&text, 0);
    }
}

static void add_item(struct adapter *adapter, json_t *list)
{
    struct debug_status status = debugger_status(adapter->debugger);
    const char *const names[] = {"global id", "local id", "group", "global size"};
    const int64_t *const ids[] = {status.item, status.local_id, status.group, status.global_size};
    for (size_t index = 0; index < LENGTH(ids); index++) {
        AUTO_FREE char *text = memory_format("%lld,%lld,%lld", (long long)ids[index][0],
                                             (long long)ids[index][1], (long long)ids[index][2]);
        json_array_append_new(list, variable(names[index], text, 0));
    }
    json_array_append_new(list, variable("replay", status.comparison, 0));
}

static void add_rows(struct adapter *adapter, struct dap_reference reference,
                     const struct kept_table *rows, json_t *list)
{
    for (size_t row = 0; row < rows->row_count; row++) {
        AUTO_FREE char *index = memory_format("%lld", (long long)debug_number(rows, row, "index"));
        if (!strcmp(reference.view, "arguments"))
            json_array_append_new(list,
                                  describe_memory(adapter, debug_text(rows, row, "name") ?: index,
                                                  debug_text(rows, row, "value"),
                                                  debug_text(rows, row, "object")));
        else if (strcmp(reference.view, "explorer") != 0)
            json_array_append_new(list, describe_value(adapter, rows, row, reference.frame));
        else if (!strcmp(debug_text(rows, row, "parent") ?: "", reference.subject ?: ""))
            json_array_append_new(list, describe_object(adapter, rows, row));
    }
}

DAP_REQUEST(dap_variables)
{
    const struct dap_reference *found = dap_find_reference(adapter, arguments);
    if (!found)
        return fail(error, "the variables are of an earlier stop");
    struct dap_reference reference = *found; // more are about to be added
    json_t *list = json_array();
    *body = json_pack("{s:o}", "variables", list);
    if (!strcmp(reference.view, ITEM_VIEW)) {
        add_item(adapter, list);
        return true;
    }
    AUTO_ROWS rows = {0};
    struct debug_question question = {
        reference.subject, reference.frame, dap_integer(arguments, "start"),
        LESSER(dap_integer(arguments, "count") ?: DEFAULT_PAGE, (int64_t)PAGE_LIMIT)};
    if (!debug_rows(adapter->debugger, reference.view, question, &rows, error))
        return false;
    if (!strcmp(reference.view, "layout"))
        add_layout(adapter, reference.subject, &rows, list);
    else if (!strcmp(reference.view, "contents"))
        add_elements(&rows, list);
    else
        add_rows(adapter, reference, &rows, list);
    return true;
}

static bool run_command(struct adapter *adapter, const char *line, int64_t frame, json_t **body,
                        struct error *error)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    if (!(adapter->console.out = open_memstream(&text, &size)))
        return fail(error, "cannot run the command: %m");
    adapter->console.frame = frame;
    bool succeeded = console_execute(&adapter->console, line, error);
    fclose(adapter->console.out);
    if (size && text[size - 1] == '\n')
        text[size - 1] = '\0';
    *body = json_pack("{s:o, s:i}", "result", dap_text(text), "variablesReference", 0);
    return succeeded;
}

// In the client's console, what is no expression is one of our console's commands.
DAP_REQUEST(dap_evaluate)
{
    const char *text = dap_string(arguments, "expression") ?: "";
    struct debug_question question = {text, frame_of(arguments)};
    question.format = dap_flag(json_object_get(arguments, "format"), "hex") ? 'x' : '\0';
    AUTO_ROWS rows = {0};
    bool is_in_kernel = debugger_status(adapter->debugger).state == DEBUG_IN_KERNEL;
    bool is_typed = !strcmp(dap_string(arguments, "context") ?: "repl", "repl");
    if (is_typed && !is_in_kernel)
        return run_command(adapter, text, question.frame, body, error);
    if (debug_rows(adapter->debugger, "value", question, &rows, error)) {
        *body = describe_value(adapter, &rows, 0, question.frame);
        json_object_set(*body, "result", json_object_get(*body, "value"));
        json_object_del(*body, "value");
        json_object_del(*body, "name");
        return true;
    }
    const struct console_command *known;
    return is_typed && console_find(text + strspn(text, " "), &known, &(struct error){0}) &&
           run_command(adapter, text, question.frame, body, error);
}

static void append_base64(struct buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < size; start += 3) {
        size_t count = LESSER(size - start, (size_t)3);
        uint32_t bits = 0;
        for (size_t index = 0; index < 3; index++)
            bits = bits << 8 | (index < count ? bytes[start + index] : 0);
        for (size_t index = 0; index < 4; index++)
            buffer_append_byte(
                out, (char)(index <= count ? digits[bits >> (18 - 6 * index) & 63] : '='));
    }
}

DAP_REQUEST(dap_read_memory)
{
    struct debug_question question = {dap_string(arguments, "memoryReference"), .count = 1,
                                      .layout.type = "uchar"};
    AUTO_ROWS first = {0};
    AUTO_ROWS rows = {0};
    if (!debug_rows(adapter->debugger, "contents", question, &first, error))
        return false;
    question.first = dap_integer(arguments, "offset");
    question.count = LESSER(dap_integer(arguments, "count"), (int64_t)READ_LIMIT_BYTES);
    // Beyond its ends there is nothing to give, which is no error.
    if (question.count)
        debug_rows(adapter->debugger, "contents", question, &rows, &(struct error){0});
    AUTO_FREE uint8_t *bytes = memory_allocate(rows.row_count + 1, 1);
    for (size_t row = 0; row < rows.row_count; row++)
        bytes[row] = (uint8_t)debug_cell(&rows, row, "value").real;
    AUTO(buffer_free) struct buffer data = {0};
    AUTO_FREE char *address = memory_format("%lld", (long long)question.first);
    append_base64(&data, bytes, rows.row_count);
    *body = json_pack("{s:s, s:s}", "address", address, "data", buffer_text(&data));
    return true;
}
