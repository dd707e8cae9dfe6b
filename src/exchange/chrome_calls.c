// API calls, as slices on their threads.
#include "exchange/chrome_events.h"
#include "model/calls.h"
#include "model/stacks.h"
#include "table/units.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FORM_COUNT 1024

// What a call's event has around its times and id. A loop makes the same few calls again and again.
struct call_form {
    struct form_key {
        const struct api_function *function;
        int64_t pid;
        int64_t tid;
        int64_t status;
        int64_t stack_id;
        int64_t has_returned;
    } key;
    struct buffer arguments; // as stored
    struct buffer head;
    struct buffer tail;
};

static void write_tail(struct trace *trace, struct call_reader *reader, const struct call *call)
{
    char spare[24];
    trace_put_cell(trace, "status",
                   cell_text(call->end_ns == NULL_INTEGER ? "never returned"
                                                          : call_status_text(call->status, spare)));
    if (!trace->job->redacts)
        trace_put_cell(trace, "arguments", cell_text(call_reader_arguments(reader)));
    if (!trace->job->redacts && call->stack_id != NULL_INTEGER) {
        const struct stacks *stacks = model_stacks(trace->job->model);
        AUTO(buffer_free) struct buffer label = {0};
        uint32_t stack = stacks_checked_id(stacks, call->stack_id);
        trace_put_cell(trace, "call_site",
                       cell_text(stacks_call_site_label(stacks, stack, &label)));
    }
    TRACE_PUT(trace, "}}");
}

static const struct call_form *form_of(struct trace *trace, struct call_reader *reader,
                                       const struct call *call, struct call_form *forms)
{
    struct form_key key = {call->function, call->process->pid, call->tid,
                           call->status,   call->stack_id,     call->end_ns != NULL_INTEGER};
    struct bytes arguments = scan_bytes(&reader->scan, CALL_ARGUMENTS, reader->row);
    uint64_t hash = XXH3_64bits(arguments.data, arguments.size) +
                    map_hash((uint64_t)call->tid << 16 ^ (uint64_t)call->stack_id << 40 ^
                             call->function->index);
    struct call_form *form = &forms[hash % FORM_COUNT];
    bool has_same_key = memcmp(&form->key, &key, sizeof key) == 0;
    if (has_same_key && form->arguments.size == arguments.size &&
        memcmp(buffer_text(&form->arguments), arguments.data, arguments.size) == 0)
        return form;
    struct trace_track track = trace_thread(trace, key.pid, key.tid);
    struct buffer *out = trace->out;
    form->key = key;
    buffer_truncate(&form->arguments, 0);
    buffer_append(&form->arguments, arguments.data, arguments.size);
    buffer_truncate(trace->out = &form->head, 0);
    trace_begin(trace, 'X', call->function->api, call->function->name, track);
    buffer_truncate(trace->out = &form->tail, 0);
    write_tail(trace, reader, call);
    trace->out = out;
    return form;
}

void trace_write_calls(struct trace *trace)
{
    AUTO_FREE struct call_form *forms = memory_allocate(FORM_COUNT, sizeof *forms);
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(trace->job->model, trace->job->filter);
    for (struct call call; export_goes_on(trace->job) && call_reader_next(&reader, &call);) {
        const struct call_form *form = form_of(trace, &reader, &call, forms);
        buffer_append(trace->out, form->head.data, form->head.size);
        trace_put_span(trace, (struct span){call.start_ns, call.end_ns});
        TRACE_PUT(trace, ",\"args\":{\"id\":");
        units_append_integer(trace->out, call.id);
        buffer_append(trace->out, form->tail.data, form->tail.size);
    }
    for (struct call_form *form = forms; form < forms + FORM_COUNT; form++) {
        buffer_free(&form->arguments);
        buffer_free(&form->head);
        buffer_free(&form->tail);
    }
}
