#include "kernel/replay/run.h"

#include "base/memory.h"

#include "kernel/replay/arguments.h"
#include "kernel/replay/group.h"
#include "kernel/replay/tool.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#define THREAD_LIMIT 64

// Each fiber takes two of the 65,530 mappings that Linux allows a process.
#define FIBER_LIMIT 24576

// A thread takes groups of about so many work-items at a time.
#define TURN_ITEMS 1024

void *run_allocate(size_t size_bytes)
{
    void *memory = mmap(NULL, size_bytes + 1, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        _exit(GROUP_OUT_OF_MEMORY);
    return memory;
}

// Drivers choose a size that divides the range, and mostly fill the first dimension first.
static void choose_local_size(struct run *run)
{
    uint64_t room = 256;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t size = run->snapshot->local_size[axis] ?: run->build->required_size[axis];
        if (!size) {
            for (size = room; run->snapshot->global_size[axis] % size;)
                size--;
            room /= size;
        }
        run->local_size[axis] = size;
    }
}

bool run_prepare(struct run *run, const struct build *build, const struct snapshot *snapshot,
                 const struct replay_settings *settings, struct error *error)
{
    run->build = build;
    run->snapshot = snapshot;
    run->settings = *settings;
    run->settings.time_limit_seconds = settings->time_limit_seconds ?: DEFAULT_TIME_LIMIT_SECONDS;
    choose_local_size(run);
    uint64_t items = 1;
    run->group_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        items *= LESSER(run->local_size[axis], (uint64_t)GROUP_ITEM_LIMIT + 1);
        run->group_counts[axis] = (snapshot->global_size[axis] - 1) / run->local_size[axis] + 1;
        run->group_count *= run->group_counts[axis];
    }
    if (items > GROUP_ITEM_LIMIT)
        return fail_with_remedy(error, "use a smaller local size",
                                "a group of more than %d work-items cannot be replayed",
                                GROUP_ITEM_LIMIT);
    run->group_items = (unsigned)items;
    uint64_t sub_group_size = (uint64_t)snapshot->device.sub_group_size ?: items;
    run->sub_group_size = (unsigned)LESSER(sub_group_size, (uint64_t)GROUP_ITEM_LIMIT);
    run->thread_count = 1;
    if (!arguments_bind(run, error))
        return false;
    if (build->tool->start_run)
        build->tool->start_run(run);
    return true;
}

struct runner *run_add_runner(struct run *run)
{
    // On pages of its own, since its thread writes to it all the time.
    struct runner *runner = run_allocate(sizeof *runner);
    *runner = (struct runner){
        .run = run,
        .tool = run->build->tool,
        .number = (unsigned)run->runners.count,
        .regions = run_allocate(REGION_LIMIT * sizeof(struct region)),
        .local_memory = run_allocate(run->local_bytes),
        .scratch = run_allocate(run->build->largest_access_bytes),
        .slots = run_allocate(GROUP_ITEM_LIMIT * sizeof(uint64_t)),
        .items = run_allocate(run->group_items * sizeof(struct item)),
    };
    group_make_rooms(runner);
    for (size_t number = 0; number < run->regions.count; number++) {
        runner->regions[number] = run->regions.items[number];
        if (runner->regions[number].space == SPACE_LOCAL)
            runner->regions[number].start += (uintptr_t)runner->local_memory;
    }
    array_push(&run->runners, runner);
    if (runner->tool->start_runner)
        runner->tool->start_runner(runner);
    return runner;
}

void run_group_id(const struct run *run, uint64_t group, uint64_t id[3])
{
    for (int axis = 0; axis < 3; axis++) {
        id[axis] = group % run->group_counts[axis];
        group /= run->group_counts[axis];
    }
}

void run_group_size(const struct run *run, const uint64_t id[3], uint64_t size[3])
{
    for (int axis = 0; axis < 3; axis++)
        size[axis] = LESSER(run->local_size[axis],
                            run->snapshot->global_size[axis] - id[axis] * run->local_size[axis]);
}

void run_global_id(const struct run *run, uint64_t group, unsigned index, int64_t id[3])
{
    uint64_t group_id[3];
    uint64_t size[3];
    run_group_id(run, group, group_id);
    run_group_size(run, group_id, size);
    for (int axis = 0; axis < 3; axis++) {
        id[axis] = (int64_t)(run->snapshot->global_offset[axis] +
                             group_id[axis] * run->local_size[axis] + index % size[axis]);
        index /= size[axis];
    }
}

static uint64_t groups_per_turn(const struct run *run)
{
    return GREATER(TURN_ITEMS / run->group_items, 1U);
}

static uint64_t turn_count(const struct run *run)
{
    return (run->group_count - 1) / run->turn_groups + 1;
}

// A turn that has been taken is run to its end before a rest, since later groups may wait for it.
static void *take_turns(void *context)
{
    struct run *run = context;
    struct runner *runner = run->runners.items[run->next_runner++];
    uint64_t count = turn_count(run);
    for (uint64_t turn; !run->is_ending && !run->wants_rest && (turn = run->next_turn++) < count;) {
        uint64_t first =
            (uint64_t)((__uint128_t)turn * run->turn_stride % count) * run->turn_groups;
        uint64_t end = LESSER(first + run->turn_groups, run->group_count);
        for (uint64_t group = first; group < end && !run->is_ending; group++)
            group_run(runner, group);
    }
    return NULL;
}

// Steps of the golden ratio spread evenly at every length, and one that shares no factor with the
// count visits each turn once.
static uint64_t scattering_stride(uint64_t count)
{
    for (uint64_t stride = (uint64_t)((double)count * 0.6180339887498949) ?: 1;; stride++) {
        uint64_t divisor = count;
        for (uint64_t rest = stride, next; rest; divisor = rest, rest = next)
            next = divisor % rest;
        if (divisor == 1)
            return stride;
    }
}

void run_on_threads(const struct run *run, void *(*work)(void *context), void *context)
{
    pthread_t threads[THREAD_LIMIT];
    unsigned started = 1;
    while (started < run->thread_count && !pthread_create(&threads[started], NULL, work, context))
        started++;
    work(context);
    while (--started)
        pthread_join(threads[started], NULL);
}

void run_groups(struct run *run, unsigned thread_count, bool is_scattered)
{
    cpu_set_t cores;
    if (!thread_count)
        thread_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    // A few slow groups must still be shared out.
    run->turn_groups = LESSER(groups_per_turn(run), (run->group_count - 1) / 4096 + 1);
    run->turn_stride = is_scattered ? scattering_stride(turn_count(run)) : 1;
    run->next_turn = 0;
    thread_count =
        LESSER(LESSER(thread_count, (unsigned)THREAD_LIMIT), FIBER_LIMIT / run->group_items);
    run->thread_count = (unsigned)LESSER((uint64_t)thread_count, turn_count(run));
    size_t first = run->runners.count;
    for (unsigned index = 0; index < run->thread_count; index++)
        run_add_runner(run);
    for (;;) {
        run->next_runner = first;
        run_on_threads(run, take_turns, run);
        if (!atomic_exchange(&run->wants_rest, false) || run->is_ending ||
            run->next_turn >= turn_count(run))
            return;
        run->build->tool->rest(run);
    }
}
