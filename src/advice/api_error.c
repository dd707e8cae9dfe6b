#include "advice/rule.h"
#include "api/opencl.h"

static bool is_query(const char *name)
{
    return strncmp(name, "clGet", strlen("clGet")) == 0 && strstr(name, "Info");
}

// Asking whether something is there, and hearing that it is not, is how programs adapt.
static bool is_probe(struct call_reader *reader, const struct call *call)
{
    uint64_t has_room = true;
    if (call->status == CL_INVALID_VALUE && is_query(call->function->name))
        call_reader_argument(reader, "param_value", &has_room);
    return !has_room || call->status == CL_DEVICE_NOT_FOUND;
}

static const char *remedy_for(int64_t status)
{
    switch (status) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
        return "Read the compiler's messages with `hetscope report build-log`.";
    case CL_INVALID_WORK_GROUP_SIZE:
        return "Choose a local size that divides the global size and is within "
               "CL_KERNEL_WORK_GROUP_SIZE.";
    case CL_INVALID_KERNEL_ARGS:
        return "Set every argument of the kernel before enqueuing it.";
    case CL_PROFILING_INFO_NOT_AVAILABLE:
        return "Make the queue with CL_QUEUE_PROFILING_ENABLE, and ask once the command is "
               "complete.";
    case 1 ... INT32_MAX:
        return "An earlier call raised it: stop at that one with `break error` in "
               "`hetscope debug --opengl`.";
    default:
        return "Check the status where the call is made, and compare its arguments with the "
               "specification.";
    }
}

static void check_calls(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set errors = {0};
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, advisor->filter);
    while (call_reader_advance(&reader)) {
        int64_t status = scan_integer(&reader.scan, CALL_STATUS, reader.row);
        if (LIKELY(!status || status == NULL_INTEGER))
            continue;
        struct call call = call_reader_call(&reader);
        if (!is_probe(&reader, &call))
            evidence_add(EVIDENCE(&errors, call.function->index, status,
                                  advisor_site(advisor, call.stack_id)),
                         NULL_INTEGER, call.id, NULL);
    }
    FOR_EACH (error, &errors) {
        struct call call;
        char number[24];
        // A query may well be for a feature that the program can do without.
        if (call_reader_find(&reader, error->call_id, &call))
            advisor_tell(advisor,
                         call.status == CL_INVALID_VALUE && is_query(call.function->name)
                             ? SEVERITY_INFO
                             : SEVERITY_ERROR,
                         error, remedy_for(call.status), "%s returned %s %s, first for (%s)",
                         call.function->name, call_status_text(call.status, number) ?: "an error",
                         advice_counted(error->count, "time").text, call_reader_arguments(&reader));
    }
}

static void check_commands(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set errors = {0};
    FOR_EACH (item, &advisor->commands)
        if ((*item)->doubt == DOUBT_FAILED)
            evidence_add(EVIDENCE(&errors, KEY((*item)->operation->name), (*item)->status),
                         NULL_INTEGER, (*item)->call_id, *item);
    FOR_EACH (error, &errors) {
        const struct device_command *command = error->subject;
        char number[24];
        advisor_tell(advisor, SEVERITY_ERROR, error,
                     "Check each event's CL_EVENT_COMMAND_EXECUTION_STATUS, and the events that it "
                     "waits for.",
                     "%s was accepted but ended in %s %s", command->operation->name,
                     call_status_text(command->status, number),
                     advice_counted(error->count, "time").text);
    }
}

void rule_api_error(struct advisor *advisor)
{
    check_calls(advisor);
    check_commands(advisor);
}
