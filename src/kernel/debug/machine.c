#include "kernel/debug/machine.h"

#include "base/clock.h"
#include "kernel/replay/history.h"

#include <poll.h>
#include <sys/mman.h>

// Buffers are saved in chunks, each when a group first writes to it. A chunk lies within one page.
#define CHUNK_BYTES 256
#define HEIR_TURNS 4
#define POLL_NS (100 * NS_PER_MS)

static struct machine *the_machine;

static struct progress *find_progress(void)
{
    return machine_progress(the_machine, running_item->index);
}

static void visit(void)
{
    struct machine *machine = the_machine;
    // With a costly condition, one turn of the group can take long.
    if (UNLIKELY(machine->is_halting || (*machine->interrupt && !machine->has_halted))) {
        machine->halt = machine_position(machine, running_item);
        machine->has_halted = true;
        machine->is_halting = false;
        machine->visitor = machine->heir;
        for (unsigned index = 0; index < machine->runner->item_count; index++)
            machine_release(machine, index);
        find_progress()->armed = machine->all_stops;
    }
    machine->visitor->visit(machine->visitor, running_item, find_progress());
}

bool machine_is_interrupted(struct machine *machine)
{
    int64_t now_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (now_ns - machine->polled_ns > POLL_NS) {
        machine->polled_ns = now_ns;
        if (poll(&(struct pollfd){STDIN_FILENO}, 1, 0) > 0)
            _exit(0);
    }
    return *machine->interrupt || (machine->is_outdone && machine->is_outdone()) ||
           (machine->deadline_ns && clock_now_ns() > machine->deadline_ns);
}

void machine_release(struct machine *machine, unsigned item)
{
    machine_progress(machine, item)->armed = machine->uninteresting;
}

static void halt_if_asked(struct machine *machine)
{
    machine->has_run_for_long =
        machine->group_start_ns && machine->patience_ns &&
        clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - machine->group_start_ns > machine->patience_ns;
    if (!machine->has_run_for_long && !machine_is_interrupted(machine))
        return;
    machine->is_halting = true;
    for (unsigned index = 0; index < machine->runner->item_count; index++)
        machine_progress(machine, index)->armed = machine->all_stops;
}

// What a kernel reads before it has written must not depend on what ran earlier.
static void start_item(void)
{
    memset(running_item->private_memory, 0, the_machine->build.private_bytes);
}

static void start_group(struct runner *runner)
{
    struct machine *machine = the_machine;
    memset(machine->progress, 0, runner->item_count * progress_bytes(&machine->outline));
    memset(runner->local_memory, 0, machine->run.local_bytes);
    buffer_truncate(&runner->printed, 0);
    for (unsigned index = 0; index < runner->item_count; index++) {

        machine_progress(machine, index)->armed =
            machine->visitor->choose(machine->visitor, runner->group, index)
                ?: machine->uninteresting;
    }
    machine->is_halting = false;
    machine->last_turns = HEIR_TURNS;
    machine->group_start_ns = 0;
}

static void resume(struct runner *runner)
{
    struct machine *machine = the_machine;
    bool is_of_interest = false, is_unfinished = false, has_paused = false;
    for (unsigned index = 0; index < runner->item_count; index++) {
        bool runs = runner->items[index].state != ITEM_FINISHED;
        is_unfinished |= runs;
        is_of_interest |= runs && machine_progress(machine, index)->armed != machine->uninteresting;
    }
    if (is_unfinished && (!is_of_interest || (machine->has_halted && !machine->last_turns--))) {
        runner->is_abandoned = true;
        return;
    }
    if (!machine->is_halting && !machine->has_halted)
        halt_if_asked(machine);
    group_resume(runner->items, runner->item_count);
    for (unsigned index = 0; index < runner->item_count; index++)
        has_paused |= runner->items[index].state == ITEM_PAUSED;
    if (has_paused && !machine->group_start_ns)
        machine->group_start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void save(struct machine *machine, struct stretch stretch)
{
    buffer_append(&machine->saved, &stretch, sizeof stretch);
    buffer_append(&machine->saved, stretch.bytes, stretch.size_bytes);
}

static void restore(const struct buffer *saved)
{
    for (struct cursor cursor = cursor_over(saved->data, saved->size); cursor.remaining;) {
        struct stretch stretch = CURSOR_READ(&cursor, struct stretch);
        cursor_read(&cursor, stretch.bytes, stretch.size_bytes);
    }
}

static void save_chunks(struct machine *machine, uintptr_t start, uint64_t size_bytes)
{
    for (uintptr_t chunk = start & -(uintptr_t)CHUNK_BYTES; chunk < start + size_bytes;
         chunk += CHUNK_BYTES) {
        if (chunk != machine->last_chunk && !(*map_insert(&machine->saved_chunks, chunk))++)
            save(machine, (struct stretch){(uint8_t *)chunk, CHUNK_BYTES});
        machine->last_chunk = chunk;
    }
}

static uint8_t *on_access(struct item *item, const struct site *site, uint64_t pointer,
                          uint64_t size_bytes, UNUSED const void *value)
{
    struct machine *machine = the_machine;
    uint8_t *bytes = run_access(item, site, pointer, size_bytes);
    uint64_t offset;
    if (site->kind == SITE_READ || bytes == item->runner->scratch ||
        !run_find_region(item->runner, pointer, &offset)->memory)
        return bytes;
    save_chunks(machine, (uintptr_t)bytes, size_bytes);
    if (machine->visitor->on_write)
        machine->visitor->on_write(machine->visitor, item, bytes, size_bytes);
    return bytes;
}

static void on_finding(struct item *item, const struct replay_finding *finding)
{
    struct machine *machine = the_machine;
    if (machine->visitor->on_fault && strcmp(finding->rule, "out-of-bounds") == 0)
        machine->visitor->on_fault(machine->visitor, item, finding->message);
    size_t known_count = machine->noticed.entries.count;
    if (intern_bytes(&machine->noticed, &finding->actor.place, sizeof finding->actor.place) ==
        known_count)
        buffer_format(&machine->notices, "%s:%ld: %s\n", finding->actor.place.file,
                      finding->actor.place.line, finding->message);
}

// A region's `tool_data` is its declared type.
static void start_run(struct run *run)
{
    struct outline *outline = run->build->tool_data;
    FOR_EACH (variable, &outline->variables)
        if (variable->pointer)
            run->regions.items[region_number(variable->pointer)].tool_data = (void *)variable->type;
    for (size_t number = 0; number < run->build->parameters.count; number++) {
        const struct datatype *type = outline_parameter_type(outline, run->build, number);
        if (type->kind == DATATYPE_POINTER)
            run->regions.items[number + 1].tool_data =
                (void *)datatype_array(&outline->arena, type->element, 0);
    }
    FOR_EACH (region, &run->regions)
        if (region->memory)
            region->unwatched_write_bytes = 0;
}

static const struct tool debugger_tool = {
    .symbols = (const struct tool_symbol[]){{PROBE_FIND_PROGRESS, find_progress},
                                            {PROBE_VISIT, visit},
                                            {PROBE_START_ITEM, start_item},
                                            {0}},
    .instrument_source = probes_add,
    .instrument_sites = probes_find_variables,
    .instrument_checked = probes_define,
    .free_build = probes_free,
    .keeps_variables = true,
    .start_run = start_run,
    .start_group = start_group,
    .access = on_access,
    .on_finding = on_finding,
    .resume = resume,
};

bool machine_compile(struct machine *machine, const struct snapshot *snapshot, struct error *error)
{
    const struct build *build;
    if (!build_find(&debugger_tool, snapshot, &build, &(int64_t){0}, error))
        return false;
    machine->build = *build;
    machine->outline = *(const struct outline *)build->tool_data;
    machine->outline.snapshot = snapshot;
    machine->build.tool_data = &machine->outline;
    return machine->outline.stops.count ||
           fail_with_remedy(error, "remove its `nodebug` attribute", "%s has no lines to stop at",
                            snapshot->kernel);
}

static void start_saving(struct machine *machine)
{
    buffer_truncate(&machine->saved, 0);
    map_free(&machine->saved_chunks);
    machine->last_chunk = 0;
    FOR_EACH (variable, &machine->variables)
        save(machine, *variable);
}

static const uint8_t *choose_all(UNUSED struct visitor *visitor, UNUSED uint64_t group,
                                 UNUSED unsigned item)
{
    return the_machine->no_stops;
}

bool machine_start(struct machine *machine, struct error *error)
{
    the_machine = machine;
    // The machine has its own limit, at which it can still show where the kernel is.
    const struct replay_settings settings = {.machine = {32, 32, 32, 4},
                                             .time_limit_seconds = INT32_MAX};
    if (!run_prepare(&machine->run, &machine->build, machine->outline.snapshot, &settings, error))
        return false;
    machine->runner = run_add_runner(&machine->run);
    // With nobody to interrupt it, as in a script, an endless loop must still come to a stop.
    machine->patience_ns = DEFAULT_TIME_LIMIT_SECONDS * NS_PER_SECOND;
    static struct visitor bystander = {choose_all};
    machine->bystander = &bystander;
    size_t stop_count = machine->outline.stops.count;
    machine->progress =
        memory_allocate(machine->run.group_items, progress_bytes(&machine->outline));
    machine->all_stops = memset(memory_allocate(stop_count, 1), 1, stop_count);
    machine->no_stops = memory_allocate(stop_count, 1);
    machine->uninteresting = memory_allocate(stop_count, 1);
    FOR_EACH (variable, &machine->build.variables)
        if (variable->space == SPACE_GLOBAL)
            array_push(&machine->variables,
                       (struct stretch){(uint8_t *)variable->start, variable->size_bytes});
    const struct variable *unknown =
        history_find_unknown(&machine->build, machine->outline.snapshot);
    if (unknown)
        buffer_format(&machine->notices,
                      "the start: the program-scope variable %s has its first value, though an "
                      "earlier dispatch may have changed it on the device\n",
                      unknown->name);
    start_saving(machine);
    buffer_append(&machine->first_variables, machine->saved.data, machine->saved.size);
    return true;
}

// Buffers are private mappings of the snapshot, so dropping the changed pages brings it back.
static void start_afresh(struct machine *machine)
{
    FOR_EACH (memory, &machine->outline.snapshot->memories)
        madvise((void *)memory->before, memory->size_bytes, MADV_DONTNEED);
    restore(&machine->first_variables);
    start_saving(machine);
    machine->done_count = 0;
    machine->is_whole = machine->keeps_writes = false;
}

static bool run_one(struct machine *machine, uint64_t group, struct visitor *visitor)
{
    machine->visitor = visitor;
    machine->run_count++;
    machine->has_halted = false;
    machine->is_whole = group_run(machine->runner, group) && !machine->has_halted;
    return !machine->has_halted;
}

bool machine_run(struct machine *machine, uint64_t group, struct visitor *visitor)
{
    if (machine->keeps_writes || group < machine->done_count)
        start_afresh(machine);
    for (;;) {
        if (machine->outline.is_ordered && machine->is_whole && machine->done_count < group)
            machine->done_count++;
        else
            restore(&machine->saved);
        start_saving(machine);
        if (!machine->outline.is_ordered || machine->done_count == group)
            return run_one(machine, group, visitor);
        if (!run_one(machine, machine->done_count, machine->bystander))
            return false;
    }
}

uint64_t machine_run_all(struct machine *machine)
{
    start_afresh(machine);
    machine->keeps_writes = true;
    uint64_t group = 0;
    for (; group < machine->run.group_count && run_one(machine, group, machine->bystander); group++)
        start_saving(machine);
    restore(&machine->saved);
    return group;
}
