// Starting, moving and ending; and the events that tell of it.
#include "base/memory.h"
#include "debug/breakpoints.h"
#include "debug/dap/adapter.h"

#define WATCH_INTERVAL_MS 100

DAP_REQUEST(dap_initialize)
{
    static const char *const abilities[] = {
        "supportsConfigurationDoneRequest", "supportsFunctionBreakpoints",
        "supportsConditionalBreakpoints",   "supportsHitConditionalBreakpoints",
        "supportsEvaluateForHovers",        "supportsStepBack",
        "supportsDataBreakpoints",          "supportsReadMemoryRequest",
        "supportsExceptionInfoRequest",     "supportsLoadedSourcesRequest",
        "supportsTerminateRequest",         "supportTerminateDebuggee",
        "supportsValueFormattingOptions",
    };
    if (strcmp(dap_string(arguments, "pathFormat") ?: "path", "path") != 0)
        return fail(error, "hetscope takes sources as paths, not as URIs");
    adapter->line_shift = json_is_false(json_object_get(arguments, "linesStartAt1")) ? -1 : 0;
    // Editors cut a label off after a few words, and show the description on hover.
    json_t *filters = json_array();
    for (const struct breakpoint_kind *const *kind = named_breakpoint_kinds; *kind; kind++)
        json_array_append_new(filters,
                              json_pack("{s:s, s:s, s:s}", "filter", (*kind)->name, "label",
                                        (*kind)->name, "description", (*kind)->help));
    *body = json_pack("{s:o}", "exceptionBreakpointFilters", filters);
    for (size_t index = 0; index < LENGTH(abilities); index++)
        json_object_set_new(*body, abilities[index], json_true());
    return true;
}

static void say(struct adapter *adapter, const char *category, const char *text, const char *end)
{
    AUTO_FREE char *line = memory_format("%s%s", text, end);
    dap_send_event(adapter, "output",
                   json_pack("{s:s, s:o}", "category", category, "output", dap_text(line)));
}

static void tell_events(struct adapter *adapter, const struct debug_status *status)
{
    AUTO_ROWS rows = {0};
    struct debug_question question = {
        .first = (int64_t)adapter->told.event_count,
        .count = (int64_t)(status->event_count - adapter->told.event_count)};
    if (!question.count ||
        !debug_rows(adapter->debugger, "events", question, &rows, &(struct error){0}))
        return;
    FOR_EACH (note, &rows.table.notes)
        say(adapter, "important", *note, "\n");
    for (size_t row = 0; row < rows.row_count; row++) {
        const char *kind = debug_text(&rows, row, "kind");
        const char *text = debug_text(&rows, row, "text");
        if (!strncmp(kind, "std", 3))
            say(adapter, kind, text, "");
        else if (!strcmp(kind, "note"))
            say(adapter, "important", text, "\n");
        else if (strcmp(kind, "thread") != 0 && strcmp(kind, "library") != 0)
            say(adapter, "console", text, "\n");
    }
}

static const struct dap_breakpoint *find_hit(const struct adapter *adapter,
                                             const struct debug_status *status)
{
    FOR_EACH (breakpoint, &adapter->breakpoints)
        if (status->breakpoint && breakpoint->core_id == status->breakpoint)
            return breakpoint;
    return NULL;
}

static const char *reason_for(const struct debug_status *status, const struct dap_breakpoint *hit)
{
    if (hit && !strcmp(hit->group, "exception"))
        return "exception";
    if (hit && !strcmp(hit->group, "function"))
        return "function breakpoint";
    if (!strcmp(status->reason, "watchpoint"))
        return "data breakpoint";
    if (status->breakpoint)
        return "breakpoint";
    return strcmp(status->reason, "step") != 0 && strcmp(status->reason, "pause") != 0
               ? "exception"
               : status->reason;
}

static void tell_stop(struct adapter *adapter, const struct debug_status *status)
{
    const struct dap_breakpoint *hit = find_hit(adapter, status);
    const char *details = strchr(status->message, '\n');
    if (status->state == DEBUG_IN_KERNEL && !status->breakpoint && details)
        say(adapter, "console", details + 1, "\n");
    if (status->entry_count != adapter->told.entry_count)
        say(adapter, "console", status->comparison, "\n");
    bool is_entry = adapter->stops_on_entry && !adapter->told.stop_count && !status->breakpoint;
    dap_send_event(adapter, "stopped",
                   json_pack("{s:s, s:i, s:b, s:o, s:o*}", "reason",
                             is_entry ? "entry" : reason_for(status, hit), "threadId", DAP_THREAD,
                             "allThreadsStopped", true, "text", dap_text(status->message),
                             "hitBreakpointIds",
                             hit ? json_pack("[I]", (json_int_t)hit->id) : NULL));
}

static void tell_changes(struct adapter *adapter)
{
    struct debug_status status = debugger_status(adapter->debugger);
    bool is_new = status.stop_count != adapter->told.stop_count;
    tell_events(adapter, &status);
    if (status.state != DEBUG_RUNNING && status.version != adapter->told.version)
        dap_tell_breakpoints(adapter);
    if (is_new)
        dap_forget_references(adapter);
    if (status.state == DEBUG_RUNNING && adapter->told.state != DEBUG_RUNNING &&
        adapter->told.state != DEBUG_READY) {
        dap_send_event(
            adapter, "continued",
            json_pack("{s:i, s:b}", "threadId", DAP_THREAD, "allThreadsContinued", true));
    } else if (is_new && status.state == DEBUG_ENDED) {
        if (status.exit_status >= 0)
            dap_send_event(adapter, "exited", json_pack("{s:i}", "exitCode", status.exit_status));
        dap_send_event(adapter, "terminated", NULL);
    } else if (is_new && status.state != DEBUG_RUNNING) {
        tell_stop(adapter, &status);
    }
    adapter->told = status;
}

static void *watch(void *argument)
{
    struct adapter *adapter = argument;
    for (struct debug_status seen = {0}; !adapter->must_stop_watching;) {
        seen = debugger_await(adapter->debugger, &seen, WATCH_INTERVAL_MS);
        pthread_mutex_lock(&adapter->lock);
        if (adapter->is_started && !adapter->must_end)
            tell_changes(adapter);
        pthread_mutex_unlock(&adapter->lock);
    }
    return NULL;
}

static bool start_when_ready(struct adapter *adapter, struct error *error)
{
    if (!adapter->debugger || !adapter->is_configured || adapter->is_started)
        return true;
    adapter->is_started = true;
    // One that was attached to is already on its way to a pause.
    return adapter->is_attached ||
           debugger_act(adapter->debugger, adapter->stops_on_entry ? DEBUG_STEP : DEBUG_RUN, error);
}

typedef ARRAY(char *) word_list;

static bool read_command(json_t *arguments, struct arena *arena, word_list *words,
                         struct error *error)
{
    json_t *list = json_object_get(arguments, "args");
    if (list && !json_is_array(list))
        return fail(error, "`args` must be a list of strings");
    array_push(words, arena_copy_text(arena, dap_string(arguments, "program")));
    for (size_t index = 0; index < json_array_size(list); index++) {
        const char *word = json_string_value(json_array_get(list, index));
        if (!word)
            return fail(error, "`args` must be a list of strings");
        array_push(words, arena_copy_text(arena, word));
    }
    array_push(words, NULL);
    return true;
}

static bool read_environment(json_t *object, struct arena *arena, word_list *variables,
                             struct error *error)
{
    const char *name;
    json_t *value;
    if (object && !json_is_object(object))
        return fail(error, "`env` must map names to strings");
    json_object_foreach(object, name, value)
    {
        if (!json_is_string(value))
            return fail(error, "`env` must map names to strings, and %s is none", name);
        AUTO_FREE char *variable = memory_format("%s=%s", name, json_string_value(value));
        array_push(variables, arena_copy_text(arena, variable));
    }
    array_push(variables, NULL);
    return true;
}

// A picker in an editor gives the number as a string.
static int64_t read_pid(json_t *arguments)
{
    const char *name = json_object_get(arguments, "pid") ? "pid" : "processId";
    const char *text = dap_string(arguments, name);
    return GREATER(text ? strtoll(text, NULL, 10) : dap_integer(arguments, name), 0);
}

DAP_REQUEST(dap_open)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    AUTO(array_free) word_list variables = {0};
    struct debug_target target = adapter->defaults;
    struct debug_target named = {.capture_path = dap_string(arguments, "capture")};
    if (adapter->debugger)
        return fail(error, "the session has a program already");
    if (!strcmp(command, "attach"))
        named = (struct debug_target){.pid = read_pid(arguments)};
    else if (dap_string(arguments, "program") && !read_command(arguments, &arena, &words, error))
        return false;
    if (!read_environment(json_object_get(arguments, "env"), &arena, &variables, error))
        return false;
    if (words.count || named.pid || named.capture_path) {
        target.command = words.items;
        target.pid = named.pid;
        target.capture_path = named.capture_path;
    }
    if (!target.command && !target.pid && !target.capture_path)
        return fail(error, "`launch` needs `program` or `capture`, and `attach` needs `pid`");
    target.folder = dap_string(arguments, "cwd") ?: target.folder;
    target.environment = variables.count > 1 ? variables.items : target.environment;
    target.traces_opengl |= dap_flag(arguments, "opengl");
    target.captures_output = true;
    if (!(adapter->may_start || fail(error, "nothing may be started")) ||
        !debugger_open(&target, &adapter->debugger, error))
        return false;
    if (pthread_create(&adapter->watcher, NULL, watch, adapter) != 0) {
        debugger_close(TAKE(adapter->debugger));
        return fail(error, "cannot start a thread");
    }
    adapter->is_attached = target.pid;
    adapter->stops_on_entry = dap_flag(arguments, "stopOnEntry") && !dap_flag(arguments, "noDebug");
    adapter->console = (struct console){adapter->debugger};
    if (!dap_flag(arguments, "noDebug"))
        dap_place_breakpoints(adapter);
    return start_when_ready(adapter, error);
}

DAP_REQUEST(dap_configuration_done)
{
    adapter->is_configured = true;
    return start_when_ready(adapter, error);
}

DAP_REQUEST(dap_act)
{
    static const char *const names[][2] = {
        {"continue", "continue"},     {"next", "next"},
        {"stepIn", "step"},           {"stepOut", "finish"},
        {"stepBack", "reverse-next"}, {"reverseContinue", "reverse-continue"},
        {"pause", "pause"},           {"terminate", "kill"},
    };
    size_t index = 0;
    while (strcmp(names[index][0], command) != 0)
        index++;
    enum debug_action action = debug_action_named(names[index][1]);
    if (!debugger_act(adapter->debugger, action, error))
        return false;
    // The response says as much as an event would.
    if (action < DEBUG_PAUSE)
        adapter->told.state = DEBUG_RUNNING;
    adapter->is_started = true;
    *body = action == DEBUG_CONTINUE ? json_pack("{s:b}", "allThreadsContinued", true) : NULL;
    return true;
}

DAP_REQUEST(dap_disconnect)
{
    json_t *wish = json_object_get(arguments, "terminateDebuggee");
    bool kills = json_is_boolean(wish) ? json_is_true(wish) : !adapter->is_attached;
    if (adapter->debugger)
        debugger_act(adapter->debugger, kills ? DEBUG_KILL : DEBUG_DETACH, &(struct error){0});
    return adapter->must_end = true;
}

DAP_REQUEST(dap_select_item)
{
    const int64_t item[] = {dap_integer(arguments, "x"), dap_integer(arguments, "y"),
                            dap_integer(arguments, "z")};
    return debugger_select_item(adapter->debugger, item, error);
}

DAP_REQUEST(dap_exception_info)
{
    struct debug_status status = debugger_status(adapter->debugger);
    const struct dap_breakpoint *hit = find_hit(adapter, &status);
    *body = json_pack("{s:o, s:o, s:s}", "exceptionId", dap_text(hit ? hit->text : status.reason),
                      "description", dap_text(status.message), "breakMode", "always");
    return true;
}

void dap_close(struct adapter *adapter)
{
    if (!adapter->debugger)
        return;
    adapter->must_stop_watching = true;
    // The watcher may be waiting for a long replay.
    debugger_act(adapter->debugger, DEBUG_PAUSE, &(struct error){0});
    pthread_join(adapter->watcher, NULL);
    debugger_close(TAKE(adapter->debugger));
}
