// One client's session. A request is a function, and a row in adapter.c.
#pragma once

#include "base/intern.h"
#include "debug/console/console.h"

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>

// The client sees one thread: the held one, or the chosen work-item.
#define DAP_THREAD 1

// As the client wants it. It may ask before there is a debugger to tell.
struct dap_breakpoint {
    int64_t id;
    char *group; // the client replaces a whole group at once: a source's, or a kind's
    char *text;  // for debugger_break, or a watch's expression
    int64_t frame;
    bool is_watch;
    int64_t ignore_count;
    int64_t core_id; // 0 where the debugger has not taken it
    char *refusal;   // may be NULL
    json_t *told;    // what the client last heard of it
};

// What a variablesReference stands for, until the next stop.
struct dap_reference {
    const char *view;
    const char *subject; // may be NULL
    int64_t frame;
};

struct adapter {
    int out_fd;
    struct debug_target defaults;
    bool may_start; // programs, or read files; false for a fuzzer
    bool must_end;

    // Held while a request is answered, so that its response comes before the events it leads to.
    pthread_mutex_t lock;
    int64_t last_sequence;
    int64_t line_shift; // added to our lines for the client's
    bool is_configured, is_started, stops_on_entry, is_attached;
    struct debugger *debugger;
    struct console console;
    pthread_t watcher;
    atomic_bool must_stop_watching;
    struct debug_status told;

    ARRAY(struct dap_breakpoint) breakpoints;
    int64_t last_breakpoint_id;
    ARRAY(struct dap_reference) references;
    struct arena reference_texts;
    struct intern_set source_names; // a sourceReference is a number here, plus 1
};

// Sets `body`, or leaves it NULL.
#define DAP_REQUEST(name)                                                                          \
    bool name(UNUSED struct adapter *adapter, UNUSED const char *command,                          \
              UNUSED json_t *arguments, UNUSED json_t **body, UNUSED struct error *error)

// session.c
DAP_REQUEST(dap_initialize);
DAP_REQUEST(dap_open);
DAP_REQUEST(dap_configuration_done);
DAP_REQUEST(dap_act);
DAP_REQUEST(dap_disconnect);
DAP_REQUEST(dap_select_item);
DAP_REQUEST(dap_exception_info);
void dap_close(struct adapter *adapter);

// stops.c
DAP_REQUEST(dap_set_breakpoints);
DAP_REQUEST(dap_set_function_breakpoints);
DAP_REQUEST(dap_set_exception_breakpoints);
DAP_REQUEST(dap_data_breakpoint_info);
DAP_REQUEST(dap_set_data_breakpoints);
void dap_place_breakpoints(struct adapter *adapter);
void dap_tell_breakpoints(struct adapter *adapter); // those that have changed
void dap_free_breakpoints(struct adapter *adapter);

// stack.c
DAP_REQUEST(dap_threads);
DAP_REQUEST(dap_stack_trace);
DAP_REQUEST(dap_source);
DAP_REQUEST(dap_loaded_sources);
const char *dap_source_name(const struct adapter *adapter, const json_t *source); // or NULL

// variables.c
DAP_REQUEST(dap_scopes);
DAP_REQUEST(dap_variables);
DAP_REQUEST(dap_evaluate);
DAP_REQUEST(dap_read_memory);
const struct dap_reference *dap_find_reference(const struct adapter *adapter,
                                               const json_t *arguments);
void dap_forget_references(struct adapter *adapter);

// Answers the whole messages at the start of `input`, and removes them.
bool dap_take_input(struct adapter *adapter, struct buffer *input, struct error *error);
void dap_free(struct adapter *adapter);

// Takes the body, which may be NULL. The lock must be held.
void dap_send_event(struct adapter *adapter, const char *event, json_t *body);

// Any bytes as a JSON string. NULL gives NULL, which json_pack's `o*` leaves out.
json_t *dap_text(const char *text);

// Each gives NULL, 0 or false where the member is missing or of another type.
static inline const char *dap_string(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static inline int64_t dap_integer(const json_t *object, const char *name)
{
    json_int_t value = json_integer_value(json_object_get(object, name));
    return value > INT64_MAX / 4 ? INT64_MAX / 4 : GREATER(value, INT64_MIN / 4);
}

static inline bool dap_flag(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}
