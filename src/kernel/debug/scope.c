#include "kernel/debug/scope.h"

#include "kernel/replay/findings.h"

bool scope_sees(const struct outline *outline, uint32_t stop,
                const struct outline_variable *variable)
{
    uint32_t scope = outline->stops.items[stop].scope;
    while (scope && scope != variable->scope)
        scope = outline->outer_scopes.items[scope];
    return scope == variable->scope && stop >= variable->first_stop && variable->pointer &&
           *variable->name;
}

static struct expression_name find_name(struct expression_world *world, const char *name)
{
    const struct scope *scope = (const struct scope *)world;
    const struct outline *outline = &scope->machine->outline;
    const struct outline_variable *found = NULL;
    // An inner scope has a greater number than those around it.
    FOR_EACH (variable, &outline->variables)
        if (strcmp(variable->name, name) == 0 && scope_sees(outline, scope->stop, variable) &&
            (!found || variable->scope >= found->scope))
            found = variable;
    if (found)
        return (struct expression_name){NAME_VARIABLE, found->type,
                                        (uint64_t)(found - outline->variables.items)};
    FOR_EACH (known, &outline->names)
        if (strcmp(known->name, name) == 0)
            return known->meaning;
    return (struct expression_name){NAME_UNKNOWN};
}

static struct expression_macro find_macro(struct expression_world *world, const char *name)
{
    const struct scope *scope = (const struct scope *)world;
    int64_t line = machine_stop(scope->machine, scope->stop)->place.line;
    struct expression_macro found = {0};
    FOR_EACH (macro, &scope->machine->outline.macros)
        if (macro->line <= line && *macro->name == *name && strcmp(macro->name, name) == 0)
            found = macro->definition;
    // The language's own, such as NAN, are written with the compiler's built-in functions.
    if (found.body &&
        (strstr(found.body, "__builtin_") || find_name(world, name).kind == NAME_VARIABLE))
        found.body = NULL;
    return found;
}

static uint64_t pointer_to(struct expression_world *world, uint64_t variable)
{
    return ((const struct scope *)world)->machine->outline.variables.items[variable].pointer;
}

static const uint8_t *bytes_of(struct expression_world *world, uint64_t number)
{
    const struct scope *scope = (const struct scope *)world;
    const struct outline_variable *variable = &scope->machine->outline.variables.items[number];
    const struct runner *runner = scope->machine->runner;
    const struct region *region = &runner->regions[region_number(variable->pointer)];
    const struct item *item = &runner->items[scope->item];
    return item->private_memory && variable->type->size_bytes <= region->size_bytes
               ? run_region_start(item, region)
               : NULL;
}

static struct expression_memory find_memory(struct expression_world *world, uint64_t pointer)
{
    const struct scope *scope = (const struct scope *)world;
    const struct runner *runner = scope->machine->runner;
    uint64_t offset;
    const struct region *region = run_find_region(runner, pointer, &offset);
    const struct item *item = &runner->items[scope->item];
    if (!region->size_bytes || (region->private_mask && !item->private_memory))
        return (struct expression_memory){0};
    return (struct expression_memory){region->name, run_region_start(item, region),
                                      region->size_bytes, (int64_t)offset, region->tool_data};
}

unsigned scope_group_size(const struct machine *machine, uint64_t group, uint64_t size[3])
{
    const struct run *run = &machine->run;
    uint64_t id[3];
    run_group_id(run, group, id);
    run_group_size(run, id, size);
    return (unsigned)(size[0] * size[1] * size[2]);
}

static uint64_t find_fact(struct expression_world *world, enum expression_fact fact, uint64_t axis)
{
    const struct scope *scope = (const struct scope *)world;
    const struct run *run = &scope->machine->run;
    const uint64_t *offset = run->snapshot->global_offset, *size = run->snapshot->global_size;
    if (axis > 2)
        return fact >= EXPRESSION_GLOBAL_SIZE && fact <= EXPRESSION_GROUP_COUNT;
    int64_t id[3];
    uint64_t local_size[3];
    run_global_id(run, scope->group, scope->item, id);
    switch (fact) {
    case EXPRESSION_GLOBAL_ID:
        return (uint64_t)id[axis];
    case EXPRESSION_LOCAL_ID:
        return (id[axis] - offset[axis]) % run->local_size[axis];
    case EXPRESSION_GROUP_ID:
        return (id[axis] - offset[axis]) / run->local_size[axis];
    case EXPRESSION_GLOBAL_SIZE:
        return size[axis];
    case EXPRESSION_LOCAL_SIZE:
        scope_group_size(scope->machine, scope->group, local_size);
        return local_size[axis];
    case EXPRESSION_ENQUEUED_LOCAL_SIZE:
        return run->local_size[axis];
    case EXPRESSION_GROUP_COUNT:
        return run->group_counts[axis];
    case EXPRESSION_GLOBAL_OFFSET:
        return offset[axis];
    case EXPRESSION_DIMENSIONS:
        return (uint64_t)run->snapshot->dimensions;
    case EXPRESSION_GLOBAL_LINEAR_ID:
        return ((id[2] - offset[2]) * size[1] + id[1] - offset[1]) * size[0] + id[0] - offset[0];
    case EXPRESSION_LOCAL_LINEAR_ID:
        return scope->item;
    case EXPRESSION_SUB_GROUP_ID:
        return scope->item / run->sub_group_size;
    default:
        return scope->item % run->sub_group_size;
    }
}

struct scope scope_make(const struct machine *machine, uint64_t group, unsigned item, uint32_t stop)
{
    return (struct scope){{find_name, find_macro, pointer_to, bytes_of, find_memory, find_fact},
                          machine,
                          group,
                          item,
                          stop};
}

bool scope_find_caller(const struct machine *machine, unsigned item, uint32_t *stop)
{
    uint32_t function = machine_stop(machine, *stop)->function;
    if (function == machine->outline.kernel)
        return false;
    *stop = (uint32_t)machine_progress(machine, item)->activations[function].caller_stop;
    // A function is numbered after all that it calls.
    return machine_stop(machine, *stop)->function > function;
}

bool scope_find_item(const struct machine *machine, const int64_t id[3], struct position *position)
{
    const struct run *run = &machine->run;
    uint64_t index[3], size[3];
    *position = (struct position){0};
    for (int axis = 2; axis >= 0; axis--) {
        index[axis] = (uint64_t)id[axis] - run->snapshot->global_offset[axis];
        if (index[axis] >= run->snapshot->global_size[axis])
            return false;
        position->group =
            position->group * run->group_counts[axis] + index[axis] / run->local_size[axis];
    }
    scope_group_size(machine, position->group, size);
    for (int axis = 2; axis >= 0; axis--)
        position->item = position->item * size[axis] + index[axis] % run->local_size[axis];
    return true;
}

struct item_name scope_name_item(const struct machine *machine, uint64_t group, unsigned item)
{
    AUTO(buffer_free) struct buffer text = {0};
    findings_name_item(&text, &machine->run, group, item);
    struct item_name name;
    snprintf(name.text, sizeof name.text, "%s", text.data);
    return name;
}
