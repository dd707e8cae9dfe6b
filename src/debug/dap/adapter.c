#include "debug/dap/adapter.h"

#include "base/file.h"
#include "base/memory.h"
#include "debug/dap/dap.h"
#include "debug/dap/framing.h"
#include "table/escape.h"

#include <errno.h>
#include <fcntl.h>

static const struct request {
    const char *command;
    DAP_REQUEST((*answer));
    bool needs_debugger;
} requests[] = {
    {"initialize", dap_initialize},
    {"launch", dap_open},
    {"attach", dap_open},
    {"configurationDone", dap_configuration_done},
    {"disconnect", dap_disconnect},
    {"setBreakpoints", dap_set_breakpoints},
    {"setFunctionBreakpoints", dap_set_function_breakpoints},
    {"setExceptionBreakpoints", dap_set_exception_breakpoints},
    {"dataBreakpointInfo", dap_data_breakpoint_info, true},
    {"setDataBreakpoints", dap_set_data_breakpoints},
    {"continue", dap_act, true},
    {"next", dap_act, true},
    {"stepIn", dap_act, true},
    {"stepOut", dap_act, true},
    {"stepBack", dap_act, true},
    {"reverseContinue", dap_act, true},
    {"pause", dap_act, true},
    {"terminate", dap_act, true},
    {"threads", dap_threads},
    {"stackTrace", dap_stack_trace, true},
    {"exceptionInfo", dap_exception_info, true},
    {"source", dap_source, true},
    {"loadedSources", dap_loaded_sources, true},
    {"scopes", dap_scopes, true},
    {"variables", dap_variables, true},
    {"evaluate", dap_evaluate, true},
    {"readMemory", dap_read_memory, true},
    {"selectWorkItem", dap_select_item, true},
};

json_t *dap_text(const char *text)
{
    json_t *string = text ? json_string(text) : NULL;
    if (string || !text)
        return string;
    AUTO(buffer_free) struct buffer quoted = {0};
    escape_json(&quoted, text);
    return json_loads(quoted.data, JSON_DECODE_ANY, NULL) ?: json_string("");
}

static void send_message(struct adapter *adapter, json_t *message)
{
    json_object_set_new(message, "seq", json_integer(++adapter->last_sequence));
    AUTO_FREE char *text = json_dumps(message, JSON_COMPACT);
    AUTO_FREE char *framed =
        text ? memory_format("Content-Length: %zu\r\n\r\n%s", strlen(text), text) : NULL;
    json_decref(message);
    if (framed)
        file_write_all(adapter->out_fd, framed, strlen(framed));
}

void dap_send_event(struct adapter *adapter, const char *event, json_t *body)
{
    send_message(adapter,
                 json_pack("{s:s, s:s, s:o*}", "type", "event", "event", event, "body", body));
}

static bool answer(struct adapter *adapter, const char *command, json_t *arguments, json_t **body,
                   struct error *error)
{
    for (const struct request *request = requests; request < requests + LENGTH(requests);
         request++) {
        if (strcmp(request->command, command) != 0)
            continue;
        if (request->needs_debugger && !adapter->debugger)
            return fail(error, "%s must follow launch or attach", command);
        return request->answer(adapter, command, arguments, body, error);
    }
    return fail(error, "hetscope does not take the request %s", command);
}

static void respond(struct adapter *adapter, const json_t *request, const char *command,
                    json_t *body, const struct error *failure)
{
    json_t *response =
        json_pack("{s:s, s:I, s:b, s:s}", "type", "response", "request_seq",
                  (json_int_t)dap_integer(request, "seq"), "success", !failure, "command", command);
    if (failure) {
        AUTO_FREE char *text = memory_format("%s%s%s", failure->message,
                                             *failure->remedy ? "; " : "", failure->remedy);
        json_object_set_new(response, "message", dap_text(text));
        json_decref(body);
        body = json_object();
    }
    if (body)
        json_object_set_new(response, "body", body);
    send_message(adapter, response);
}

static void take_message(struct adapter *adapter, const char *text, size_t size)
{
    json_error_t cause;
    json_auto_t *request = json_loadb(text, size, 0, &cause);
    const char *command = dap_string(request, "command");
    const char *type = dap_string(request, "type");
    if (type && strcmp(type, "request") != 0)
        return;
    json_t *body = NULL;
    struct error error;
    pthread_mutex_lock(&adapter->lock);
    bool succeeded =
        !request   ? fail(&error, "the message is not JSON: %s", cause.text)
        : !command ? fail(&error, "the request has no command")
                   : answer(adapter, command, json_object_get(request, "arguments"), &body, &error);
    respond(adapter, request, command ?: "", body, succeeded ? NULL : &error);
    if (succeeded && !strcmp(command, "initialize"))
        dap_send_event(adapter, "initialized", NULL);
    pthread_mutex_unlock(&adapter->lock);
}

bool dap_take_input(struct adapter *adapter, struct buffer *input, struct error *error)
{
    size_t used = 0;
    for (struct dap_frame frame; !adapter->must_end && used < input->size;) {
        if (!dap_find_frame(input->data + used, input->size - used, &frame, error))
            return false;
        if (!frame.body_offset)
            break;
        take_message(adapter, input->data + used + frame.body_offset, frame.body_bytes);
        used += frame.body_offset + frame.body_bytes;
    }
    if (used) {
        memmove(input->data, input->data + used, input->size - used);
        buffer_truncate(input, input->size - used);
    }
    return true;
}

void dap_free(struct adapter *adapter)
{
    dap_close(adapter);
    dap_free_breakpoints(adapter);
    dap_forget_references(adapter);
    intern_free(&adapter->source_names);
}

bool dap_serve(const struct debug_target *target, struct error *error)
{
    // Nothing but messages may reach the client, whatever a child prints.
    AUTO_CLOSE int out_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (out_fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail(error, "cannot write to the client: %m");
    signal(SIGPIPE, SIG_IGN);
    AUTO(dap_free)
    struct adapter adapter = {out_fd, *target, true, .lock = PTHREAD_MUTEX_INITIALIZER};
    AUTO(buffer_free) struct buffer input = {0};
    while (!adapter.must_end) {
        char bytes[65536];
        ssize_t size = TEMP_FAILURE_RETRY(read(STDIN_FILENO, bytes, sizeof bytes));
        if (size <= 0)
            return !input.size || fail(error, "the input ended in the middle of a DAP message");
        buffer_append(&input, bytes, (size_t)size);
        if (!dap_take_input(&adapter, &input, error))
            return false;
    }
    return true;
}
