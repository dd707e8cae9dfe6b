#include "kernel/debug/recording.h"

// A piece reaches this far to each side of the step that it was made for, memory permitting.
#define REACH_STEPS 2048
#define PIECE_LIMIT_BYTES ((size_t)64 << 20)
#define COMPARED_BYTES 64

static void forget(struct recording *recording)
{
    FOR_EACH (step, &recording->steps)
        free(step->fault);
    recording->steps.count = recording->changes.count = 0;
    buffer_truncate(&recording->bytes, 0);
    recording->reaches_end = false;
}

static void add_change(struct recording *recording, struct stretch stretch, const void *former)
{
    array_push(&recording->changes, (struct recorded_change){stretch, recording->bytes.size});
    buffer_append(&recording->bytes, former, stretch.size_bytes);
}

static void start_comparing(struct recording *recording, const struct item *item)
{
    struct machine *machine = recording->machine;
    recording->compared.count = 0;
    array_push(&recording->compared,
               (struct stretch){(uint8_t *)machine_progress(machine, item->index),
                                progress_bytes(&machine->outline)});
    array_push(&recording->compared,
               (struct stretch){item->private_memory, machine->build.private_bytes});
    array_push(&recording->compared,
               (struct stretch){item->runner->local_memory, machine->run.local_bytes});
    FOR_EACH (variable, &machine->variables)
        array_push(&recording->compared, *variable);
    buffer_truncate(&recording->copies, 0);
    FOR_EACH (stretch, &recording->compared)
        buffer_append(&recording->copies, stretch->bytes, stretch->size_bytes);
}

// Halving finds a few changed bytes among many at the speed of memcmp.
static void compare(struct recording *recording, uint8_t *bytes, char *copy, size_t size_bytes)
{
    if (!size_bytes || memcmp(bytes, copy, size_bytes) == 0)
        return;
    size_t half = size_bytes / 2;
    if (size_bytes > COMPARED_BYTES) {
        compare(recording, bytes, copy, half);
        compare(recording, bytes + half, copy + half, size_bytes - half);
    } else {
        add_change(recording, (struct stretch){bytes, size_bytes}, copy);
        memcpy(copy, bytes, size_bytes);
    }
}

static void find_changes(struct recording *recording)
{
    char *copy = recording->copies.data;
    FOR_EACH (stretch, &recording->compared) {
        compare(recording, stretch->bytes, copy, stretch->size_bytes);
        copy += stretch->size_bytes;
    }
}

// Before the target, the piece starts again; after it, the piece ends.
static void keep_within_limit(struct recording *recording, struct item *item)
{
    if (recording->bytes.size + recording->changes.count * sizeof(struct recorded_change) <
        PIECE_LIMIT_BYTES)
        return;
    if (recording->first_step + recording->steps.count > recording->target.step)
        group_abandon(item);
    forget(recording);
}

static const uint8_t *choose(struct visitor *visitor, UNUSED uint64_t group, unsigned item)
{
    const struct recording *recording = (const struct recording *)visitor;
    return item == recording->target.item ? recording->machine->all_stops : NULL;
}

static void visit(struct visitor *visitor, struct item *item, struct progress *progress)
{
    struct recording *recording = (struct recording *)visitor;
    const struct machine *machine = recording->machine;
    if (machine->has_halted && recording->heir_run_count != machine->run_count) {
        forget(recording);
        recording->heir_run_count = machine->run_count;
        recording->target = machine->halt;
    }
    uint64_t step = progress->steps - 1;
    if (step + REACH_STEPS < recording->target.step)
        return;
    keep_within_limit(recording, item);
    if (recording->steps.count) {
        find_changes(recording);
    } else {
        recording->first_step = step;
        start_comparing(recording, item);
    }
    array_push(&recording->steps,
               (struct recorded_step){recording->changes.count, item->runner->printed.size});
    recording->reaches_end = machine_stop(recording->machine, progress->stop)->is_end;
    if (recording->reaches_end || step >= recording->target.step + REACH_STEPS)
        group_abandon(item);
}

static void on_write(struct visitor *visitor, struct item *item, uint8_t *bytes,
                     uint64_t size_bytes)
{
    struct recording *recording = (struct recording *)visitor;
    keep_within_limit(recording, item);
    if (recording->steps.count)
        add_change(recording, (struct stretch){bytes, size_bytes}, bytes);
}

static void on_fault(struct visitor *visitor, struct item *item, const char *message)
{
    struct recording *recording = (struct recording *)visitor;
    if (item->index != recording->target.item || !recording->steps.count)
        return;
    struct recorded_step *step = &recording->steps.items[recording->steps.count - 1];
    step->fault = step->fault ?: memory_copy_text(message);
}

static bool has_step(const struct recording *recording, struct position position)
{
    return recording->run_count == recording->machine->run_count &&
           position.group == recording->target.group && position.item == recording->target.item &&
           position.step - recording->first_step < recording->steps.count;
}

// What goes wrong in a piece's last step is not known yet.
bool recording_holds(const struct recording *recording, struct position position)
{
    return has_step(recording, position) &&
           (recording->reaches_end || position.step == recording->target.step ||
            position.step + 1 < recording->first_step + recording->steps.count);
}

void recording_start(struct recording *recording, struct machine *machine)
{
    *recording = (struct recording){{choose, visit, on_write, on_fault}, machine};
    machine->heir = &recording->visitor;
}

void recording_adopt(struct recording *recording)
{
    if (recording->steps.count)
        find_changes(recording);
    recording->applied_count = recording->changes.count;
    recording->run_count = recording->machine->run_count;
    recording->machine->is_whole = false; // since its writes will be undone
}

static bool record(struct recording *recording, struct position position)
{
    struct machine *machine = recording->machine;
    forget(recording);
    recording->target = position;
    // The step is known to come, however long that takes.
    int64_t patience_ns = machine->patience_ns;
    machine->patience_ns = 0;
    bool is_done = machine_run(machine, position.group, &recording->visitor);
    machine->patience_ns = patience_ns;
    if (is_done)
        recording_adopt(recording);
    return is_done && has_step(recording, position);
}

// Undoes a change that is made, and makes one that is undone.
static void toggle(struct recording *recording, const struct recorded_change *change)
{
    uint8_t *other = (uint8_t *)recording->bytes.data + change->other;
    for (size_t index = 0; index < change->stretch.size_bytes; index++) {
        uint8_t byte = other[index];
        other[index] = change->stretch.bytes[index];
        change->stretch.bytes[index] = byte;
    }
}

bool recording_seek(struct recording *recording, struct position position)
{
    if (!recording_holds(recording, position) && !record(recording, position))
        return false;
    size_t count = recording_step(recording, position.step)->change_count;
    while (recording->applied_count > count)
        toggle(recording, &recording->changes.items[--recording->applied_count]);
    while (recording->applied_count < count)
        toggle(recording, &recording->changes.items[recording->applied_count++]);
    return true;
}
