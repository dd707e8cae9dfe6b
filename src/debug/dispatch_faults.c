// What `break check` and `break nan` look for in a dispatch.
#include "base/memory.h"
#include "debug/elements.h"
#include "debug/session.h"
#include "inspection/machine.h"

#include <math.h>

#define DESCRIBED_LIMIT 5

// Unchanged blocks, which are most of a dispatch's memory, are passed over at memcmp's speed.
#define BLOCK_BYTES 4096

static void warn(struct debugger *debugger, const struct hold *hold, const char *what,
                 const struct error *cause)
{
    AUTO_FREE char *text = memory_format("a dispatch of %s was not %s", hold->report.kernel, what);
    if (!hold->dispatch.is_postponed)
        events_warn(debugger, text, cause);
}

bool dispatch_run_checker(struct debugger *debugger, struct hold *hold, struct error *error)
{
    struct dispatch *dispatch = &hold->dispatch;
    if (dispatch->is_checked || !dispatch_take_snapshot(debugger, hold, error))
        return dispatch->is_checked;
    struct replay_settings settings = {
        REPLAY_CHECK, modelled_machine_of(&dispatch->snapshot.device, NULL).sizes, true};
    replay_result_free(&dispatch->check);
    dispatch->check = (struct replay_result){0};
    return dispatch->is_checked = replayer_run(&debugger->checker, &dispatch->snapshot, &settings,
                                               &dispatch->check, error);
}

bool dispatch_check(struct debugger *debugger, struct hold *hold, struct buffer *details)
{
    const struct dispatch *dispatch = &hold->dispatch;
    struct error error;
    if (!dispatch_run_checker(debugger, hold, &error))
        warn(debugger, hold, "checked", &error);
    size_t count = dispatch->check.findings.count;
    for (size_t index = 0; index < LESSER(count, (size_t)DESCRIBED_LIMIT); index++) {
        const struct replay_finding *finding = &dispatch->check.findings.items[index];
        struct replay_place place =
            files_shown(&debugger->files, &dispatch->snapshot, finding->actor.place);
        buffer_format(details, "\n%s:%lld: %s: %s", basename(place.file), (long long)place.line,
                      finding->rule, finding->message);
    }
    if (count)
        buffer_format(details, "\n%s`step` goes to the first, in a replay.",
                      count > DESCRIBED_LIMIT ? "`info findings` lists the others. " : "");
    return count;
}

struct scanned {
    const struct scalar_type *scalar;
    const uint8_t *before, *after;
    uint64_t size_bytes;
    uint64_t count, first_offset; // of the new NaNs and infinities
};

static void scan(struct scanned *scanned)
{
    size_t step = scanned->scalar->size_bytes;
    for (uint64_t start = 0; start < scanned->size_bytes; start += BLOCK_BYTES) {
        uint64_t end = LESSER(start + BLOCK_BYTES, scanned->size_bytes);
        if (!memcmp(scanned->before + start, scanned->after + start, end - start))
            continue;
        for (uint64_t offset = start; offset + step <= end; offset += step)
            if (!isfinite(scalar_read(scanned->scalar, scanned->after + offset)) &&
                memcmp(scanned->before + offset, scanned->after + offset, step) != 0 &&
                !scanned->count++)
                scanned->first_offset = offset;
    }
}

static bool scan_argument(const struct snapshot *snapshot, const struct snapshot_argument *argument,
                          const struct kernel_parameter *parameter, struct buffer *details)
{
    struct element element;
    bool is_image = argument->kind == SNAPSHOT_IMAGE;
    if (is_image)
        element = element_of_image(&argument->image);
    else if (argument->kind != SNAPSHOT_BUFFER || !element_named(parameter->element, &element))
        return false;
    const struct snapshot_memory *memory = &snapshot->memories.items[argument->memory];
    if (element.scalar->kind != SCALAR_FLOAT || !memory->after)
        return false;
    uint64_t start = argument->offset_bytes + argument->pointer_bytes;
    struct scanned scanned = {element.scalar, memory->before + start, memory->after + start,
                              argument->size_bytes -
                                  LESSER(argument->pointer_bytes, argument->size_bytes)};
    scan(&scanned);
    if (scanned.count)
        buffer_format(
            details,
            "\nThe device wrote %llu NaN%s or infinit%s to %s (%s); the first is %s[%llu] = %s.",
            (unsigned long long)scanned.count, scanned.count > 1 ? "s" : "",
            scanned.count > 1 ? "ies" : "y", parameter->name, memory->name, parameter->name,
            (unsigned long long)(scanned.first_offset / element.size_bytes),
            scalar_text(element.scalar, scanned.after + scanned.first_offset, 0).text);
    return scanned.count;
}

static void warn_of_structs(struct debugger *debugger, const struct hold *hold,
                            const kernel_signature *signature)
{
    const struct snapshot *snapshot = &hold->dispatch.snapshot;
    for (size_t index = 0; index < LESSER(signature->count, snapshot->arguments.count); index++) {
        const struct snapshot_argument *argument = &snapshot->arguments.items[index];
        if (argument->kind != SNAPSHOT_BUFFER || *signature->items[index].element)
            continue;
        const struct snapshot_memory *memory = &snapshot->memories.items[argument->memory];
        struct error error;
        error_set(&error, false, "stop in the kernel at a line with `if isnan(EXPR)`",
                  "the elements of %s are neither scalars nor vectors",
                  signature->items[index].name);
        if (memory->after && memcmp(memory->before, memory->after, memory->size_bytes) != 0)
            warn(debugger, hold, "wholly searched for NaNs", &error);
    }
}

bool dispatch_find_nan(struct debugger *debugger, struct hold *hold, struct buffer *details)
{
    const struct dispatch *dispatch = &hold->dispatch;
    const kernel_signature *signature;
    struct error error;
    if (!signatures_of_dispatch(debugger, hold, &signature, &error)) {
        warn(debugger, hold, "searched for NaNs", &error);
        return false;
    }
    if (!dispatch_run_on_device(debugger, hold)) {
        if (!hold->report.is_failed)
            warn(debugger, hold, "searched for NaNs", &dispatch->device_failure);
        return false;
    }
    warn_of_structs(debugger, hold, signature);
    bool has_found = false;
    for (size_t index = 0; index < LESSER(signature->count, dispatch->snapshot.arguments.count);
         index++)
        has_found |= scan_argument(&dispatch->snapshot, &dispatch->snapshot.arguments.items[index],
                                   &signature->items[index], details);
    if (has_found)
        buffer_append_text(details, "\n`who nan` goes to the line that wrote it, in a replay.");
    return has_found;
}
