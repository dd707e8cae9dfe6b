#include "kernel/replay/arguments.h"

#include "api/opencl.h"
#include "base/memory.h"
#include "kernel/replay/lower/lower.h"

#define LOCAL_ALIGNMENT 128

static struct region make_region(const char *name, int space, uintptr_t start, uint64_t size_bytes,
                                 uint64_t element_bytes)
{
    return (struct region){
        .start = start,
        .unwatched_read_bytes = size_bytes,
        .unwatched_write_bytes = size_bytes,
        .size_bytes = size_bytes,
        .element_bytes = element_bytes,
        .name = name,
        .space = space,
        .can_read = true,
        .can_write = space != SPACE_CONSTANT,
    };
}

static struct region make_view(const struct run *run, const struct parameter *parameter,
                               const struct snapshot_argument *argument)
{
    const struct snapshot_memory *memory = &run->snapshot->memories.items[argument->memory];
    struct region region =
        make_region(parameter->name, parameter->space,
                    (uintptr_t)(memory->before + argument->offset_bytes), argument->size_bytes,
                    argument->kind == SNAPSHOT_IMAGE ? (uint64_t)argument->image.pixel_bytes
                                                     : compare_element_bytes(parameter->element));
    region.memory = memory;
    region.argument = argument;
    region.can_read = !(argument->flags & CL_MEM_WRITE_ONLY);
    region.can_write &= !(argument->flags & CL_MEM_READ_ONLY);
    return region;
}

// A buffer that is passed twice must give equal pointers.
static uint64_t point_into(struct run *run, struct region *view)
{
    const struct snapshot_argument *argument = view->argument;
    if (view->memory->svm_address && argument->kind == SNAPSHOT_BUFFER)
        return view->memory->svm_address + argument->offset_bytes + argument->pointer_bytes;
    struct region *first = run->regions.items;
    while (first->start != view->start || first->size_bytes != view->size_bytes ||
           first->space != view->space || first->argument->flags != argument->flags ||
           (first != view &&
            (first->argument->kind != SNAPSHOT_BUFFER || argument->kind != SNAPSHOT_BUFFER)))
        first++;
    if (first != view) {
        AUTO_FREE char *name = memory_format("%s (also passed as %s)", first->name, view->name);
        first->name = arena_copy_text(&run->arena, name);
    }
    return region_pointer((uint64_t)(first - run->regions.items)) + argument->pointer_bytes;
}

// As OpenCL C's CLK_ constants.
static uint64_t sampler_bits(const struct snapshot_sampler *sampler)
{
    return (sampler->is_normalized != 0) |
           ((uint64_t)sampler->addressing - CL_ADDRESS_NONE) % 8 << 1 |
           (sampler->filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
}

// Without the kernel's types, the program's NULL cannot be told from a value or from local memory.
static bool is_null(const struct parameter *parameter, const struct snapshot_argument *argument)
{
    static const uint64_t zero = 0;
    if (argument->kind == SNAPSHOT_VALUE)
        return argument->size_bytes == sizeof zero && !memcmp(argument->value, &zero, sizeof zero);
    return argument->kind == SNAPSHOT_NULL ||
           (argument->kind == SNAPSHOT_LOCAL && parameter->space != SPACE_LOCAL);
}

static bool bind_pointer(struct run *run, size_t index, uint64_t *pointer)
{
    const struct parameter *parameter = &run->build->parameters.items[index];
    const struct snapshot_argument *argument = &run->snapshot->arguments.items[index];
    struct region *region = &run->regions.items[index + 1];
    if (is_null(parameter, argument)) {
        *pointer = 0;
    } else if (argument->kind == SNAPSHOT_LOCAL) {
        uint64_t start = (run->local_bytes + LOCAL_ALIGNMENT - 1) & -(uint64_t)LOCAL_ALIGNMENT;
        run->local_bytes = start + argument->size_bytes;
        *region = make_region(parameter->name, SPACE_LOCAL, start, argument->size_bytes,
                              compare_element_bytes(parameter->element));
        region->argument = argument;
        *pointer = region_pointer(index + 1);
    } else if (argument->kind == SNAPSHOT_SAMPLER) {
        *pointer = sampler_bits(&argument->sampler);
    } else if (argument->kind != SNAPSHOT_VALUE &&
               (parameter->space == SPACE_GLOBAL || parameter->space == SPACE_CONSTANT)) {
        *region = make_view(run, parameter, argument);
        *pointer = point_into(run, region);
    } else {
        return false;
    }
    return true;
}

static bool bind(struct run *run, size_t index, struct error *error)
{
    const struct parameter *parameter = &run->build->parameters.items[index];
    const struct snapshot_argument *argument = &run->snapshot->arguments.items[index];
    uint64_t *pointer = arena_allocate(&run->arena, sizeof *pointer);
    const void **slot = array_push(&run->arguments, pointer);
    if (!parameter->value_bytes)
        return bind_pointer(run, index, pointer) ||
               fail_with_remedy(error, "pass it a buffer, an image or coarse-grained SVM",
                                "argument %s of %s is memory of a kind that cannot be replayed",
                                parameter->name, run->snapshot->kernel);
    if (argument->kind != SNAPSHOT_VALUE || argument->size_bytes != parameter->value_bytes)
        return fail_with_remedy(error, "see that the source and its options are the program's",
                                "argument %s of %s was not given a value of its %lu bytes",
                                parameter->name, run->snapshot->kernel, parameter->value_bytes);
    if (!parameter->is_copied) {
        *slot = argument->value;
        return true;
    }
    run->regions.items[index + 1] =
        make_region(parameter->name, SPACE_PRIVATE,
                    (uintptr_t)arena_copy(&run->arena, argument->value, argument->size_bytes),
                    argument->size_bytes, 0);
    *pointer = region_pointer(index + 1);
    return true;
}

// It goes by the first argument that points into it.
static void add_shared(struct run *run, const struct snapshot_memory *memory)
{
    struct region region =
        make_region(memory->name, SPACE_GLOBAL, (uintptr_t)memory->before, memory->size_bytes, 0);
    for (size_t number = run->build->parameters.count; number; number--) {
        const struct region *view = &run->regions.items[number];
        if (view->memory == memory && view->size_bytes == memory->size_bytes)
            region = *view;
    }
    region.memory = memory;
    array_push(&run->regions, region);
}

bool arguments_bind(struct run *run, struct error *error)
{
    const struct build *build = run->build;
    const struct snapshot *snapshot = run->snapshot;
    if (snapshot->arguments.count != build->parameters.count)
        return fail_with_remedy(error, "see that the source and its options are the program's",
                                "%s takes %zu arguments in the source, but was given %zu",
                                snapshot->kernel, build->parameters.count,
                                snapshot->arguments.count);
    while (run->regions.count <= build->parameters.count)
        array_push(&run->regions, (struct region){0});
    run->regions.items[0].space = SPACE_GLOBAL;
    run->local_bytes = build->local_bytes;
    for (size_t index = 0; index < build->parameters.count; index++)
        if (!bind(run, index, error))
            return false;
    FOR_EACH (variable, &build->variables)
        array_push(&run->regions, make_region(variable->name, variable->space, variable->start,
                                              variable->size_bytes, variable->element_bytes))
            ->private_mask = variable->space == SPACE_PRIVATE ? UINTPTR_MAX : 0;
    run->first_shared_region = run->regions.count;
    FOR_EACH (memory, &snapshot->memories)
        if (memory->svm_address)
            add_shared(run, memory);
    if (run->local_bytes > LOCAL_LIMIT_BYTES || run->regions.count > REGION_LIMIT)
        return fail_with_remedy(error, "use a smaller case",
                                "%s has more than %lu MiB of local memory, or %d allocations",
                                snapshot->kernel, LOCAL_LIMIT_BYTES >> 20, REGION_LIMIT / 2);
    return true;
}
