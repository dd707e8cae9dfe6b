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
    const char *reals; // of one element
    const uint8_t *before, *after;
    uint64_t size_bytes;
    uint64_t count, first_offset; // of the new NaNs and infinities
    const struct scalar_type *first_type;
};

static const struct scalar_type *real_type(const char *name)
{
    struct element element;
    element_named(name, &element);
    return element.scalar;
}

static void scan(struct scanned *scanned)
{
    const struct scalar_type *const types[] = {real_type("half"), real_type("float"),
                                               real_type("double")};
    size_t period = GREATER(strlen(scanned->reals), (size_t)1);
    size_t block_bytes = GREATER(BLOCK_BYTES / period, (size_t)1) * period;
    for (uint64_t start = 0; start < scanned->size_bytes; start += block_bytes) {
        uint64_t end = LESSER(start + block_bytes, scanned->size_bytes);
        if (!memcmp(scanned->before + start, scanned->after + start, end - start))
            continue;
        for (uint64_t offset = start, place = 0, step; offset < end; offset += step) {
            char mark = scanned->reals[place];
            step = mark == '2' || mark == '4' || mark == '8' ? (uint64_t)mark - '0' : 1;
            place = place + step < period ? place + step : 0;
            const struct scalar_type *type = types[step / 4];
            if (step > 1 && offset + step <= end &&
                !isfinite(scalar_read(type, scanned->after + offset)) &&
                memcmp(scanned->before + offset, scanned->after + offset, step) != 0 &&
                !scanned->count++) {
                scanned->first_offset = offset;
                scanned->first_type = type;
            }
        }
    }
}

static const char *reals_of_image(const struct snapshot_image *image)
{
    const struct scalar_type *scalar = element_of_image(image).scalar;
    return scalar->kind != SCALAR_FLOAT ? "" : scalar->size_bytes == 2 ? "2." : "4...";
}

static bool scan_argument(const struct snapshot *snapshot, const struct snapshot_argument *argument,
                          const struct kernel_parameter *parameter, struct buffer *details)
{
    bool is_image = argument->kind == SNAPSHOT_IMAGE;
    const char *reals = is_image ? reals_of_image(&argument->image) : parameter->reals;
    if ((!is_image && argument->kind != SNAPSHOT_BUFFER) || !strpbrk(reals, "248"))
        return false;
    const struct snapshot_memory *memory = &snapshot->memories.items[argument->memory];
    if (!memory->after)
        return false;
    uint64_t start = argument->offset_bytes + argument->pointer_bytes;
    struct scanned scanned = {reals, memory->before + start, memory->after + start,
                              argument->size_bytes -
                                  LESSER(argument->pointer_bytes, argument->size_bytes)};
    scan(&scanned);
    if (!scanned.count)
        return false;
    size_t element_bytes = is_image ? element_of_image(&argument->image).size_bytes : strlen(reals);
    bool is_whole = element_bytes == scanned.first_type->size_bytes;
    buffer_format(
        details,
        "\nThe device wrote %llu NaN%s or infinit%s to %s (%s); the first is %s%s[%llu]%s %s.",
        (unsigned long long)scanned.count, scanned.count > 1 ? "s" : "",
        scanned.count > 1 ? "ies" : "y", parameter->name, memory->name, is_whole ? "" : "in ",
        parameter->name, (unsigned long long)(scanned.first_offset / element_bytes),
        is_whole ? " =" : ":",
        scalar_text(scanned.first_type, scanned.after + scanned.first_offset, 0).text);
    return true;
}

static void warn_of_unions(struct debugger *debugger, const struct hold *hold,
                           const kernel_signature *signature)
{
    const struct snapshot *snapshot = &hold->dispatch.snapshot;
    for (size_t index = 0; index < LESSER(signature->count, snapshot->arguments.count); index++) {
        const struct snapshot_argument *argument = &snapshot->arguments.items[index];
        if (argument->kind != SNAPSHOT_BUFFER || !strchr(signature->items[index].reals, '?'))
            continue;
        const struct snapshot_memory *memory = &snapshot->memories.items[argument->memory];
        struct error error;
        error_set(&error, false, "stop in the kernel at a line with `if isnan(EXPR)`",
                  "the elements of %s hold a union, or are over 64 KiB",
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
    warn_of_unions(debugger, hold, signature);
    bool has_found = false;
    for (size_t index = 0; index < LESSER(signature->count, dispatch->snapshot.arguments.count);
         index++)
        has_found |= scan_argument(&dispatch->snapshot, &dispatch->snapshot.arguments.items[index],
                                   &signature->items[index], details);
    if (has_found)
        buffer_append_text(details, "\n`who nan` goes to the line that wrote it, in a replay.");
    return has_found;
}
