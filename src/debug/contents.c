#include "debug/contents.h"

#include "api/kinds.h"
#include "base/memory.h"
#include "debug/session.h"

#include <math.h>

// Objects whose contents the stopped thread can send, by how their labels start.
static const struct readable_kind {
    const char *prefix;
    enum stop_request_kind request;
    uint64_t kind; // the request's first word; the second is the object's number
} readable_kinds[] = {
    {"Buffer#", ASK_MEMORY, OBJECT_MEMORY},
    {"Image#", ASK_MEMORY, OBJECT_MEMORY},
    {"Svm#", ASK_MEMORY, OBJECT_SVM},
};

struct found {
    const struct snapshot_argument *argument;
    const uint8_t *bytes; // of the argument's whole memory
    const char *element;  // may be NULL
    const char *note;
};

static struct found found_in_dispatch(const struct dispatch *dispatch,
                                      const struct snapshot_argument *argument, bool wants_before)
{
    const struct snapshot_memory *memory = &dispatch->snapshot.memories.items[argument->memory];
    if (wants_before || !memory->after || !dispatch->has_result)
        return (struct found){argument, memory->before, NULL, "as it was before the dispatch"};
    return (struct found){argument, memory->after, NULL,
                          "as the device left it after the dispatch; add @before for its input"};
}

static bool is_memory(const struct snapshot_argument *argument)
{
    return argument->kind == SNAPSHOT_BUFFER || argument->kind == SNAPSHOT_IMAGE;
}

static bool find_parameter(struct debugger *debugger, const char *name, bool wants_before,
                           struct found *found, struct error *error)
{
    struct hold *hold = debugger->held;
    const kernel_signature *signature;
    if (!session_is_stopped(debugger) || !hold || !hold_is_dispatch(hold))
        return fail_with_remedy(error, "name an object such as Buffer#1; `info memory` lists them",
                                "there is no memory called %s", name);
    if (!signatures_of_dispatch(debugger, hold, &signature, error))
        return false;
    const struct snapshot *snapshot = &hold->dispatch.snapshot;
    for (size_t index = 0; index < LESSER(signature->count, snapshot->arguments.count); index++) {
        const struct snapshot_argument *argument = &snapshot->arguments.items[index];
        if (!strcmp(signature->items[index].name, name) && is_memory(argument)) {
            *found = found_in_dispatch(&hold->dispatch, argument, wants_before);
            found->element = signature->items[index].element;
            return true;
        }
    }
    return fail_with_remedy(error, "`info arguments` lists them, and `print` shows other variables",
                            "%s has no buffer or image argument %s", snapshot->kernel, name);
}

// Only where the argument is all of the memory, and not a sub-buffer of it.
static bool find_in_snapshot(const struct dispatch *dispatch, const char *label, bool wants_before,
                             struct found *found)
{
    FOR_EACH (argument, &dispatch->snapshot.arguments) {
        const struct snapshot_memory *memory =
            is_memory(argument) ? &dispatch->snapshot.memories.items[argument->memory] : NULL;
        if (memory && !strcasecmp(memory->name, label) &&
            (argument->kind == SNAPSHOT_IMAGE || argument->size_bytes == memory->size_bytes)) {
            *found = found_in_dispatch(dispatch, argument, wants_before);
            return true;
        }
    }
    return false;
}

static bool read_from_program(struct debugger *debugger, const struct readable_kind *kind,
                              uint64_t number, struct found *found, struct error *error)
{
    struct read_memory *last = &debugger->last_read;
    struct stop_request request = {kind->request, .words = {kind->kind, number}};
    if (memcmp(&last->request, &request, sizeof request) != 0) {
        struct hold *hold;
        struct stop_reply reply;
        AUTO_CLOSE int fd = -1;
        bool was_unsettled = last->is_unsettled;
        read_memory_free(last);
        struct stop_request patient = request;
        patient.words[2] = was_unsettled ? 0 : (uint64_t)debugger->target.patience_ns;
        if (!holds_find_server(debugger, &hold, error) ||
            !hold_ask(debugger, hold, patient, &reply, &fd, error) ||
            !snapshot_map(fd, &last->snapshot, error))
            return false;
        last->request = request;
        last->is_unsettled = reply.words[0];
    }
    const struct snapshot_argument *argument = last->snapshot.arguments.items;
    if (!last->snapshot.arguments.count || !is_memory(argument))
        return fail(error, "the object has no contents");
    *found =
        (struct found){argument, last->snapshot.memories.items[argument->memory].before, NULL,
                       last->is_unsettled ? "commands that may change it have not finished" : NULL};
    return true;
}

static bool find_object(struct debugger *debugger, const char *label, bool wants_before,
                        bool needs_type, struct found *found, struct error *error)
{
    const struct readable_kind *kind = readable_kinds;
    while (strncasecmp(label, kind->prefix, strlen(kind->prefix)) != 0)
        if (++kind == readable_kinds + LENGTH(readable_kinds))
            return fail_with_remedy(error, "`info memory` lists what has", "%s has no contents",
                                    label);
    char *end;
    uint64_t number = strtoull(label + strlen(kind->prefix), &end, 10);
    if (*end || !number)
        return fail_with_remedy(error, "`info memory` lists them", "there is no object %s", label);
    AUTO_FREE char *name = memory_format("%s%llu", kind->prefix, (unsigned long long)number);
    struct hold *hold = session_is_stopped(debugger) ? debugger->held : NULL;
    const kernel_signature *signature;
    struct error ignored;
    if (hold && hold_is_dispatch(hold) &&
        (session_is_capture(debugger) || wants_before ||
         (needs_type && !signatures_element_of(&debugger->signatures, name))))
        signatures_of_dispatch(debugger, hold, &signature, &ignored);
    if (!(hold && hold->dispatch.has_snapshot &&
          find_in_snapshot(&hold->dispatch, name, wants_before, found))) {
        if (wants_before)
            return fail(error, "%s is not an argument of a present dispatch", name);
        if (!read_from_program(debugger, kind, number, found, error))
            return false;
    }
    found->element = signatures_element_of(&debugger->signatures, name);
    return true;
}

// A dispatch over rows most likely has an element for each of its items.
static uint64_t guess_width(const struct debugger *debugger, uint64_t count)
{
    const struct snapshot *snapshot = debugger->held ? &debugger->held->dispatch.snapshot : NULL;
    if (!snapshot || snapshot->dimensions < 2)
        return 0;
    const uint64_t *size = snapshot->global_size;
    return size[0] * size[1] * size[2] == count ? size[0] : 0;
}

static bool lay_out_buffer(const struct debugger *debugger, const struct found *found,
                           const struct debug_layout *layout, struct contents *contents,
                           struct error *error)
{
    const char *type = layout->type ?: found->element && *found->element ? found->element : "float";
    if (!element_named(type, &contents->element))
        return fail_with_remedy(error, "name one of OpenCL C, such as int, uchar4, half or float2",
                                "there is no element type %s", type);
    uint64_t size_bytes = found->argument->size_bytes;
    uint64_t start = (uint64_t)layout->offset_bytes;
    uint64_t used_bytes = contents->element.component_count * contents->element.scalar->size_bytes;
    uint64_t stride = (uint64_t)layout->stride_bytes ?: contents->element.size_bytes;
    if (start > size_bytes || used_bytes > size_bytes - start)
        return fail(error, "no %s fits at offset %llu of %llu bytes", type,
                    (unsigned long long)start, (unsigned long long)size_bytes);
    contents->offset_bytes = start;
    contents->count = (size_bytes - start - used_bytes) / stride + 1;
    uint64_t width = (uint64_t)layout->width ?: guess_width(debugger, contents->count);
    contents->has_rows = width;
    for (width = width ?: 8; !contents->has_rows && width * width < contents->count;)
        width *= 2;
    width = LESSER(width, contents->count);
    contents->size[0] = width;
    contents->size[1] = (contents->count + width - 1) / width;
    contents->size[2] = 1;
    contents->pitch_bytes[0] = stride;
    contents->pitch_bytes[1] = stride * width;
    return true;
}

static void lay_out_image(const struct snapshot_image *image, struct contents *contents)
{
    contents->element = element_of_image(image);
    contents->has_rows = contents->is_image = true;
    contents->count = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        contents->size[axis] = (uint64_t)image->size[axis];
        contents->pitch_bytes[axis] = (uint64_t)image->pitch_bytes[axis];
        contents->count *= contents->size[axis];
    }
}

bool contents_open(struct debugger *debugger, const struct debug_question *question,
                   struct contents *contents, struct error *error)
{
    const struct debug_layout *layout = &question->layout;
    if (!question->subject || !*question->subject)
        return fail(error, "name a buffer or an image, as in Buffer#1");
    if (layout->offset_bytes < 0 || layout->stride_bytes < 0 || layout->width < 0 ||
        layout->slice < 0)
        return fail(error, "an offset, a stride, a width or a slice cannot be negative");
    AUTO_FREE char *name = memory_copy_text(question->subject);
    char *suffix = strchr(name, '@');
    if (suffix && strcasecmp(suffix, "@before") != 0)
        return fail(error, "only @before may follow the name of memory, not %s", suffix);
    if (suffix)
        *suffix = '\0';
    struct found found;
    bool is_opengl =
        !(strchr(name, '#') ? find_object(debugger, name, suffix, !layout->type, &found, error)
                            : find_parameter(debugger, name, suffix, &found, error));
    if (is_opengl) {
        found = (struct found){0};
        if (suffix || !opengl_has_contents(debugger, name) ||
            !opengl_read_contents(debugger, name, &found.argument, &found.bytes, error))
            return false;
    }
    *contents = (struct contents){
        .note = found.note,
        .is_bottom_up = is_opengl && found.argument->kind == SNAPSHOT_IMAGE,
        .is_opaque = is_opengl && debugger->opengl.request.kind == OBJECT_FRAMEBUFFER};
    if (found.argument->kind == SNAPSHOT_IMAGE && !layout->type)
        lay_out_image(&found.argument->image, contents);
    else if (!lay_out_buffer(debugger, &found, layout, contents, error))
        return false;
    contents->bytes = found.bytes + found.argument->offset_bytes + contents->offset_bytes;
    return true;
}

struct contents_range contents_range(const struct contents *contents, int component)
{
    const struct element *element = &contents->element;
    struct contents_range range = {INFINITY, -INFINITY};
    size_t first = component < 0 ? 0 : (size_t)component;
    size_t end = component < 0 ? element->component_count : first + 1;
    for (uint64_t row = 0; row < contents->count; row += contents->size[0]) {
        const uint8_t *bytes = contents->bytes + contents_offset(contents, row);
        for (uint64_t x = 0; x < LESSER(contents->size[0], contents->count - row); x++) {
            for (size_t part = first; part < end; part++) {
                double value = scalar_read(element->scalar, bytes + x * contents->pitch_bytes[0] +
                                                                part * element->scalar->size_bytes);
                range.nan_count += isnan(value) != 0;
                range.infinity_count += isinf(value) != 0;
                if (isfinite(value)) {
                    range.minimum = LESSER(range.minimum, value);
                    range.maximum = GREATER(range.maximum, value);
                }
            }
        }
    }
    if (range.minimum > range.maximum)
        range.minimum = range.maximum = NAN;
    return range;
}
