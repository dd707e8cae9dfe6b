// The thread, its frames and their sources. A frame's id is its row in the stack, plus 1.
#include "base/memory.h"
#include "debug/dap/adapter.h"

DAP_REQUEST(dap_threads)
{
    struct debug_status status =
        adapter->debugger ? debugger_status(adapter->debugger) : (struct debug_status){0};
    AUTO_FREE char *name = status.state == DEBUG_IN_KERNEL
                               ? memory_format("%s, work-item %lld,%lld,%lld (replay)",
                                               status.kernel, (long long)status.item[0],
                                               (long long)status.item[1], (long long)status.item[2])
                           : status.tid ? memory_format("thread %lld", (long long)status.tid)
                                        : memory_copy_text("the program");
    *body = json_pack("{s:[{s:i, s:o}]}", "threads", "id", DAP_THREAD, "name", dap_text(name));
    return true;
}

// The client is not sent to a file that a capture names; one of ours with the same text is fine.
static bool is_at_hand(const struct kept_table *sources, const char *file)
{
    for (size_t row = 0; *file == '/' && row < sources->row_count; row++)
        if (!strcmp(debug_text(sources, row, "file"), file))
            return debug_number(sources, row, "is_file");
    return false;
}

static json_t *describe_source(struct adapter *adapter, const struct kept_table *sources,
                               const char *file)
{
    if (is_at_hand(sources, file))
        return json_pack("{s:o, s:o}", "name", dap_text(basename(file)), "path", dap_text(file));
    return json_pack("{s:o, s:I}", "name", dap_text(basename(file)), "sourceReference",
                     (json_int_t)intern_text(&adapter->source_names, file) + 1);
}

const char *dap_source_name(const struct adapter *adapter, const json_t *source)
{
    uint64_t number = (uint64_t)dap_integer(source, "sourceReference") - 1;
    return number < adapter->source_names.entries.count
               ? interned_text(&adapter->source_names, number)
               : dap_string(source, "path") ?: dap_string(source, "name");
}

static json_t *describe_frame(struct adapter *adapter, const struct kept_table *stack,
                              const struct kept_table *sources, size_t row)
{
    const char *file = debug_text(stack, row, "file");
    const char *function = debug_text(stack, row, "function");
    int64_t line = debug_number(stack, row, "line");
    return json_pack(
        "{s:I, s:o, s:I, s:I, s:o*, s:s}", "id", (json_int_t)row + 1, "name", dap_text(function),
        "line", (json_int_t)(file ? line + adapter->line_shift : 0), "column",
        (json_int_t)(file != NULL), "source", file ? describe_source(adapter, sources, file) : NULL,
        "presentationHint", file ? "normal" : "subtle");
}

DAP_REQUEST(dap_stack_trace)
{
    AUTO_ROWS stack = {0};
    AUTO_ROWS sources = {0};
    if (!debug_rows(adapter->debugger, "stack", (struct debug_question){0}, &stack, error) ||
        !debug_rows(adapter->debugger, "sources", (struct debug_question){0}, &sources, error))
        return false;
    size_t first = (size_t)GREATER(dap_integer(arguments, "startFrame"), 0);
    size_t count = (size_t)GREATER(dap_integer(arguments, "levels"), 0) ?: stack.row_count;
    json_t *frames = json_array();
    for (size_t row = first; row < stack.row_count && row - first < count; row++)
        json_array_append_new(frames, describe_frame(adapter, &stack, &sources, row));
    *body =
        json_pack("{s:o, s:I}", "stackFrames", frames, "totalFrames", (json_int_t)stack.row_count);
    return true;
}

DAP_REQUEST(dap_source)
{
    const char *file = dap_source_name(adapter, json_object_get(arguments, "source"))
                           ?: dap_source_name(adapter, arguments);
    AUTO_ROWS lines = {0};
    AUTO(buffer_free) struct buffer text = {0};
    if (!(file || fail(error, "there is no such source")) ||
        !debug_rows(adapter->debugger, "source", (struct debug_question){file}, &lines, error))
        return false;
    for (size_t row = 0; row < lines.row_count; row++)
        buffer_format(&text, "%s\n", debug_text(&lines, row, "text"));
    *body =
        json_pack("{s:o, s:s}", "content", dap_text(buffer_text(&text)), "mimeType", "text/x-c");
    return true;
}

DAP_REQUEST(dap_loaded_sources)
{
    AUTO_ROWS sources = {0};
    if (!debug_rows(adapter->debugger, "sources", (struct debug_question){0}, &sources, error))
        return false;
    json_t *list = json_array();
    for (size_t row = 0; row < sources.row_count; row++)
        if (!strcmp(debug_text(&sources, row, "kind"), "kernel"))
            json_array_append_new(
                list, describe_source(adapter, &sources, debug_text(&sources, row, "file")));
    *body = json_pack("{s:o}", "sources", list);
    return true;
}
