// Who wrote this? Groups run again, and their writes are watched.
#include "base/clock.h"
#include "expression/display.h"
#include "kernel/debug/session.h"

// Once a writer is found, other groups are searched for further ones only this long.
#define THOROUGH_NS (2 * NS_PER_SECOND)

struct target {
    struct expression_memory memory;
    const struct datatype *type;
    const struct region *region;
};

struct inquiry {
    struct visitor visitor;
    struct kernel_session *session;
    const struct target *target;
    const uint8_t *bytes;
    uint64_t size_bytes;
    uint8_t *value; // as the last writer left it
    uint64_t write_count;
    struct position last, other, previous;
    uint32_t last_stop, other_stop;
    bool has_other;
};

static const uint8_t *choose(struct visitor *visitor, UNUSED uint64_t group, unsigned item)
{
    const struct inquiry *inquiry = (const struct inquiry *)visitor;
    const struct kernel_session *session = inquiry->session;
    if (inquiry->target->region->private_mask && item != session->position.item)
        return NULL;
    return visitor->visit ? session->machine.all_stops : session->machine.no_stops;
}

static void on_write(struct visitor *visitor, struct item *item, uint8_t *bytes,
                     uint64_t size_bytes)
{
    struct inquiry *inquiry = (struct inquiry *)visitor;
    if (bytes >= inquiry->bytes + inquiry->size_bytes || bytes + size_bytes <= inquiry->bytes)
        return;
    const struct machine *machine = &inquiry->session->machine;
    struct position writer = machine_position(machine, item);
    uint32_t stop = (uint32_t)machine_progress(machine, item->index)->stop;
    bool is_last = !inquiry->write_count || writer.group >= inquiry->last.group;
    if (inquiry->write_count++ &&
        (writer.group != inquiry->last.group || writer.item != inquiry->last.item)) {
        inquiry->has_other = true;
        inquiry->other = is_last ? inquiry->last : writer;
        inquiry->other_stop = is_last ? inquiry->last_stop : stop;
    }
    if (is_last) {
        inquiry->last = writer;
        inquiry->last_stop = stop;
    }
}

// Most kernels write where their ids say, so the search starts at the same fraction of the range.
static uint64_t guess_group(const struct machine *machine, const struct target *target)
{
    const struct snapshot *snapshot = machine->outline.snapshot;
    const uint64_t *size = snapshot->global_size;
    uint64_t linear = (uint64_t)((__uint128_t)(size[0] * size[1] * size[2]) *
                                 (uint64_t)target->memory.offset_bytes / target->memory.size_bytes);
    int64_t id[3];
    for (int axis = 0; axis < 3; linear /= size[axis++])
        id[axis] = (int64_t)(snapshot->global_offset[axis] + linear % size[axis]);
    struct position position;
    return !machine->outline.is_ordered && scope_find_item(machine, id, &position) ? position.group
                                                                                   : 0;
}

// Gives the number of groups searched, or 0 after an interrupt.
static uint64_t search_groups(struct inquiry *inquiry)
{
    struct machine *machine = &inquiry->session->machine;
    inquiry->visitor = (struct visitor){choose, .on_write = on_write};
    uint64_t first = guess_group(machine, inquiry->target), count = machine->run.group_count,
             turn = 0;
    int64_t deadline_ns = clock_now_ns() + THOROUGH_NS;
    for (; turn < count; turn++) {
        if (inquiry->write_count && !machine->outline.is_ordered && clock_now_ns() > deadline_ns)
            break;
        uint64_t group = (first + turn) % count;
        if (!machine_run(machine, group, &inquiry->visitor))
            return 0;
        if (inquiry->write_count && inquiry->last.group == group)
            memcpy(inquiry->value, inquiry->bytes, inquiry->size_bytes);
    }
    return turn;
}

// Writes to variables are not watched, so a change between two steps stands for one.
static void look_for_change(struct visitor *visitor, struct item *item,
                            UNUSED struct progress *progress)
{
    struct inquiry *inquiry = (struct inquiry *)visitor;
    struct position here = machine_position(&inquiry->session->machine, item);
    // An item's private memory is not in the same place in every run.
    inquiry->bytes =
        run_region_start(item, inquiry->target->region) + inquiry->target->memory.offset_bytes;
    if (!here.step && (!here.item || inquiry->target->region->private_mask)) {
        memcpy(inquiry->value, inquiry->bytes, inquiry->size_bytes);
    } else if (memcmp(inquiry->value, inquiry->bytes, inquiry->size_bytes) != 0) {
        memcpy(inquiry->value, inquiry->bytes, inquiry->size_bytes);
        inquiry->last = inquiry->previous;
        inquiry->write_count = 1;
    }
    inquiry->previous = here;
    if (here.item == inquiry->session->position.item &&
        here.step == inquiry->session->position.step)
        group_abandon(item);
}

static void tell_writers(struct inquiry *inquiry, const char *name, uint64_t searched_count)
{
    const struct target *target = inquiry->target;
    const struct machine *machine = &inquiry->session->machine;
    struct buffer *message = &inquiry->session->message;
    struct scope scope = scope_make(machine, inquiry->last.group, inquiry->last.item, 0);
    buffer_format(message, "%s = ", name);
    display_value(&scope.world, target->type, inquiry->value, 0, message);
    buffer_format(message, " is written by %s, at this line.\n",
                  scope_name_item(machine, scope.group, scope.item).text);
    const struct snapshot_memory *memory = target->region->memory;
    if (!memory)
        return;
    const uint8_t *devices =
        memory->after ? memory->after + (inquiry->bytes - memory->before) : NULL;
    AUTO(buffer_free) struct buffer theirs = {0}, ours = {0};
    display_value(&scope.world, target->type, devices ?: inquiry->value, 0, &theirs);
    display_value(&scope.world, target->type, inquiry->value, 0, &ours);
    if (strcmp(theirs.data, ours.data) != 0)
        buffer_format(message, "The device left %s there.\n", theirs.data);
    if (inquiry->write_count > 1)
        buffer_format(message, "That is the last of %lu writes to it.\n", inquiry->write_count);
    if (inquiry->has_other)
        buffer_format(message, "It is also written by %s, at line %ld.\n",
                      scope_name_item(machine, inquiry->other.group, inquiry->other.item).text,
                      machine_stop(machine, inquiry->other_stop)->place.line);
    if (searched_count < machine->run.group_count)
        buffer_format(message, "Only %lu of %lu groups were searched for other writers.\n",
                      searched_count, machine->run.group_count);
}

static bool go_to_writer(struct kernel_session *session, struct scope *scope, uint64_t pointer,
                         const struct datatype *type, struct error *error)
{
    struct machine *machine = &session->machine;
    uint64_t offset;
    struct target target = {scope->world.find_memory(&scope->world, pointer), type,
                            run_find_region(machine->runner, pointer, &offset)};
    if (!target.memory.bytes)
        return fail(error, "the pointer leads to no memory");
    AUTO(buffer_free) struct buffer name = {0};
    display_place(target.memory, type, &name);
    if (offset >= target.memory.size_bytes || type->size_bytes > target.memory.size_bytes - offset)
        return fail(error, "%s is out of bounds: %s has %lu bytes", name.data, target.memory.name,
                    target.memory.size_bytes);
    struct inquiry inquiry = {{choose, look_for_change},
                              session,
                              &target,
                              target.memory.bytes + offset,
                              type->size_bytes,
                              arena_allocate(&session->arena, type->size_bytes)};
    uint64_t searched_count = target.region->memory
                                  ? search_groups(&inquiry)
                                  : machine_run(machine, session->position.group, &inquiry.visitor);
    if (!searched_count)
        return fail(error, "interrupted");
    if (!inquiry.write_count)
        return fail(error,
                    target.region->memory ? "no work-item of this dispatch writes %s"
                                          : "no work-item has changed %s up to this step; writing "
                                            "the value that it had is no change",
                    name.data);
    tell_writers(&inquiry, name.data, searched_count);
    return session_arrive(session, inquiry.last, STEPPER_MOVED, 0, error);
}

bool writers_find(struct kernel_session *session, const struct stepper_question *question,
                  struct error *error)
{
    struct scope scope;
    const struct expression *expression;
    uint64_t pointer;
    return session_compile(session, question, &scope, &expression, error) &&
           expression_locate(&scope.world, expression, &pointer, error) &&
           go_to_writer(session, &scope, pointer, expression_type(expression), error);
}

bool writers_find_at(struct kernel_session *session, uint64_t pointer, const struct datatype *type,
                     struct error *error)
{
    struct scope scope;
    return session_scope(session, 0, &scope, error) &&
           go_to_writer(session, &scope, pointer, type, error);
}

bool writers_find_by_bytes(struct kernel_session *session, const struct stepper_question *question,
                           struct error *error)
{
    const struct machine *machine = &session->machine;
    uint64_t number = (uint64_t)question->numbers[0], offset = (uint64_t)question->numbers[1];
    uint64_t size_bytes = (uint64_t)question->numbers[2];
    if (number >= machine->build.parameters.count || !machine->runner->regions[number + 1].memory)
        return fail(error, "argument %ld of the kernel is no buffer", question->numbers[0]);
    const struct region *region = &machine->runner->regions[number + 1];
    if (!size_bytes || offset >= region->size_bytes)
        return fail(error, "%s has no such bytes: it has %lu", region->name, region->size_bytes);
    const struct datatype *type =
        outline_parameter_type(&machine->outline, &machine->build, number)->element
            ?: &datatype_void;
    if (type->size_bytes != size_bytes)
        type = datatype_lane(type);
    if (type->size_bytes != size_bytes)
        type = datatype_array(&session->arena, datatype_integer(1, false), size_bytes);
    return writers_find_at(session, region_pointer(number + 1) + offset, type, error);
}
