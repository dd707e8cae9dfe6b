// The client's breakpoints, as the debugger's.
#include "base/memory.h"
#include "debug/dap/adapter.h"

#define BREAKPOINT_LIMIT 1000

static void free_breakpoint(struct dap_breakpoint *breakpoint)
{
    free(breakpoint->group);
    free(breakpoint->text);
    free(breakpoint->refusal);
    json_decref(breakpoint->told);
}

void dap_free_breakpoints(struct adapter *adapter)
{
    FOR_EACH (breakpoint, &adapter->breakpoints)
        free_breakpoint(breakpoint);
    array_free(&adapter->breakpoints);
}

void dap_place_breakpoints(struct adapter *adapter)
{
    struct debugger *debugger = adapter->debugger;
    FOR_EACH (wanted, &adapter->breakpoints) {
        struct error error;
        if (!debugger || wanted->core_id || wanted->refusal)
            continue;
        if (wanted->is_watch
                ? debugger_watch(debugger, wanted->frame, wanted->text, &wanted->core_id, &error)
                : debugger_break(debugger, wanted->text, &wanted->core_id, &error))
            debugger_ignore(debugger, wanted->core_id, wanted->ignore_count, &error);
        else
            wanted->refusal =
                memory_format("%s%s%s", error.message, *error.remedy ? "; " : "", error.remedy);
    }
}

static json_t *describe(const struct adapter *adapter, const struct dap_breakpoint *breakpoint,
                        const struct kept_table *rows)
{
    size_t row = 0;
    while (row < rows->row_count && debug_number(rows, row, "id") != breakpoint->core_id)
        row++;
    const char *note = row < rows->row_count ? debug_text(rows, row, "note")
                       : breakpoint->refusal ? breakpoint->refusal
                       : breakpoint->core_id ? "it has been deleted, or its dispatch is over"
                                             : "the program has not been launched";
    int64_t line = debug_number(rows, row, "line");
    return json_pack("{s:I, s:b, s:o*, s:o*}", "id", (json_int_t)breakpoint->id, "verified", !note,
                     "message", dap_text(note), "line",
                     line ? json_integer(line + adapter->line_shift) : NULL);
}

static void read_rows(const struct adapter *adapter, struct kept_table *rows)
{
    if (adapter->debugger && adapter->breakpoints.count)
        debug_rows(adapter->debugger, "breakpoints", (struct debug_question){0}, rows,
                   &(struct error){0});
}

void dap_tell_breakpoints(struct adapter *adapter)
{
    AUTO_ROWS rows = {0};
    read_rows(adapter, &rows);
    FOR_EACH (breakpoint, &adapter->breakpoints) {
        json_t *now = describe(adapter, breakpoint, &rows);
        if (!json_equal(now, breakpoint->told))
            dap_send_event(adapter, "breakpoint",
                           json_pack("{s:s, s:O}", "reason", "changed", "breakpoint", now));
        json_decref(breakpoint->told);
        breakpoint->told = now;
    }
}

// N or >=N stops from the Nth hit on, and >N from the next.
static void read_hit_condition(const char *text, struct dap_breakpoint *breakpoint)
{
    text += strspn(text, " ");
    bool is_after = *text == '>' && text[1] != '=';
    char *end;
    int64_t count = strtoll(text + (*text == '>' ? 1 + !is_after : 0), &end, 10);
    if (*text && (end[strspn(end, " ")] || count < !is_after))
        breakpoint->refusal = memory_copy_text("a hit count is N, >=N or >N");
    breakpoint->ignore_count = count > 0 ? count - !is_after : 0;
}

// Takes `place`. One that is there already keeps its id and its hits.
static void want(struct adapter *adapter, const char *group, char *place, const json_t *item)
{
    const char *condition = dap_string(item, "condition");
    struct dap_breakpoint wanted = {.group = memory_copy_text(group), .text = place};
    if ((wanted.is_watch = !strcmp(group, "data"))) {
        char *colon;
        wanted.frame = strtoll(place, &colon, 10);
        memmove(place, colon + (*colon == ':'), strlen(colon + (*colon == ':')) + 1);
    }
    if (condition && *condition) {
        wanted.text = memory_format("%s if %s", place, condition);
        free(place);
    }
    read_hit_condition(dap_string(item, "hitCondition") ?: "", &wanted);
    array_push(&adapter->breakpoints, wanted);
}

static bool is_same(const struct dap_breakpoint *first, const struct dap_breakpoint *second)
{
    return !strcmp(first->text, second->text) && first->ignore_count == second->ignore_count &&
           first->frame == second->frame && !first->refusal && !second->refusal && !first->is_watch;
}

// Those from `first_new` on replace the others of their group.
static json_t *replace_group(struct adapter *adapter, const char *group, size_t first_new)
{
    struct dap_breakpoint *all = adapter->breakpoints.items;
    size_t count = adapter->breakpoints.count;
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        struct dap_breakpoint *old = &all[index];
        if (index >= first_new || strcmp(old->group, group) != 0) {
            old->id = old->id ?: ++adapter->last_breakpoint_id;
            all[kept++] = *old;
            continue;
        }
        size_t heir = first_new;
        while (heir < count && (all[heir].id || !is_same(old, &all[heir])))
            heir++;
        if (heir < count) {
            all[heir].id = old->id;
            all[heir].core_id = old->core_id;
        } else if (old->core_id) {
            debugger_delete(adapter->debugger, old->core_id, &(struct error){0});
        }
        free_breakpoint(old);
    }
    adapter->breakpoints.count = kept;
    dap_place_breakpoints(adapter);
    AUTO_ROWS rows = {0};
    read_rows(adapter, &rows);
    json_t *list = json_array();
    for (size_t index = kept - (count - first_new); index < kept; index++)
        json_array_append(list, all[index].told = describe(adapter, &all[index], &rows));
    return json_pack("{s:o}", "breakpoints", list);
}

// `place_of` gives a text for the caller to free.
static bool set_group(struct adapter *adapter, const char *group, const json_t *list,
                      char *(*place_of)(const struct adapter *, const char *group,
                                        const json_t *item),
                      json_t **body, struct error *error)
{
    size_t first_new = adapter->breakpoints.count;
    if (first_new + json_array_size(list) > 2 * BREAKPOINT_LIMIT ||
        json_array_size(list) > BREAKPOINT_LIMIT)
        return fail(error, "there can be at most %d breakpoints", BREAKPOINT_LIMIT);
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        want(adapter, group, place_of(adapter, group, item), item);
    }
    *body = replace_group(adapter, group, first_new);
    return true;
}

static char *place_of_line(const struct adapter *adapter, const char *group, const json_t *item)
{
    int64_t line =
        json_is_integer(item) ? (int32_t)json_integer_value(item) : dap_integer(item, "line");
    return memory_format("%s%lld", group, (long long)(line - adapter->line_shift));
}

static char *place_of_name(UNUSED const struct adapter *adapter, UNUSED const char *group,
                           const json_t *item)
{
    return memory_copy_text(json_string_value(item) ?: dap_string(item, "name") ?: dap_string(item, "dataId") ?: "");
}

DAP_REQUEST(dap_set_breakpoints)
{
    const char *file = dap_source_name(adapter, json_object_get(arguments, "source"));
    if (!file)
        return fail(error, "the source has neither a path nor a known reference");
    AUTO_FREE char *group = memory_format("%s:", file);
    const json_t *list =
        json_object_get(arguments, "breakpoints") ?: json_object_get(arguments, "lines");
    return set_group(adapter, group, list, place_of_line, body, error);
}

DAP_REQUEST(dap_set_function_breakpoints)
{
    return set_group(adapter, "function", json_object_get(arguments, "breakpoints"), place_of_name,
                     body, error);
}

DAP_REQUEST(dap_set_exception_breakpoints)
{
    return set_group(adapter, "exception", json_object_get(arguments, "filters"), place_of_name,
                     body, error);
}

DAP_REQUEST(dap_set_data_breakpoints)
{
    return set_group(adapter, "data", json_object_get(arguments, "breakpoints"), place_of_name,
                     body, error);
}

// The expression of a container's child; else the name is an expression itself.
static char *find_expression(struct adapter *adapter, const struct dap_reference *container,
                             const char *name)
{
    AUTO_ROWS rows = {0};
    if (!container)
        return memory_copy_text(name);
    struct debug_question question = {container->subject, container->frame, .count = 1000};
    if (*name == '[' && !strcmp(container->view, "children"))
        question.first = GREATER(strtoll(name + 1, NULL, 10), 0);
    debug_rows(adapter->debugger, container->view, question, &rows, &(struct error){0});
    for (size_t row = 0; row < rows.row_count; row++)
        if (debug_text(&rows, row, "expression") && !strcmp(debug_text(&rows, row, "name"), name))
            return memory_copy_text(debug_text(&rows, row, "expression"));
    return NULL;
}

DAP_REQUEST(dap_data_breakpoint_info)
{
    const struct dap_reference *container = dap_find_reference(adapter, arguments);
    int64_t frame =
        container ? container->frame : GREATER(dap_integer(arguments, "frameId") - 1, 0);
    AUTO_FREE char *expression =
        find_expression(adapter, container, dap_string(arguments, "name") ?: "");
    AUTO_ROWS value = {0};
    if (!(expression || fail(error, "only a kernel's variables can be watched")) ||
        !debug_rows(adapter->debugger, "value", (struct debug_question){expression, frame}, &value,
                    error)) {
        *body = json_pack("{s:n, s:o}", "dataId", "description", dap_text(error->message));
        return true;
    }
    AUTO_FREE char *id = memory_format("%lld:%s", (long long)frame, expression);
    *body = json_pack("{s:o, s:o, s:[s], s:b}", "dataId", dap_text(id), "description",
                      dap_text(expression), "accessTypes", "write", "canPersist", false);
    return true;
}
