#include "kernel/analyze/trace.h"

#include "analysis/occupancy.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/analyze/trace_item.h"
#include "kernel/analyze/trace_memory.h"
#include "kernel/module.h"

#include <math.h>

#define ITEM_STEP_LIMIT INT64_C(2000000)
#define ENOUGH_STEPS INT64_C(10000000) // no further group starts after these
#define GROUP_LIMIT 32

struct tracer {
    struct trace_item item; // first, for `touch`
    struct trace_memory memory;
    int wave_size;
    int lane;
    int64_t group_items;
    uint32_t *wave_runs;

    // Sums over the groups that were followed.
    int group_count;
    int64_t steps;
    double wave_count;
    double costs[COST_COUNT];
    struct traffic traffic;
    double chain_cycles;
    double chain_misses;
};

static uint64_t touch(struct trace_item *item, int access, int64_t address)
{
    struct tracer *tracer = (struct tracer *)item;
    return trace_memory_touch(&tracer->memory, tracer->lane, access, address);
}

static void set_place(struct value *values, int id_slot, int size_slot, int64_t number)
{
    for (int dimension = 0; dimension < 3; dimension++) {
        values[id_slot + dimension].integer = number % values[size_slot + dimension].integer;
        number /= values[size_slot + dimension].integer;
    }
}

// A wave runs each block as often as its busiest lane does. It stands for `weight` waves.
static bool follow_wave(struct tracer *tracer, int64_t first_item, double weight, uint64_t *chain)
{
    struct trace_code *code = tracer->item.code;
    memset(tracer->wave_runs, 0, code->blocks.count * sizeof *tracer->wave_runs);
    for (tracer->lane = 0;
         tracer->lane < LESSER(tracer->group_items - first_item, tracer->wave_size);
         tracer->lane++) {
        set_place(code->values.items, SLOT_LOCAL_ID, SLOT_LOCAL_SIZE, first_item + tracer->lane);
        tracer->item.steps_left = ITEM_STEP_LIMIT;
        if (!trace_item_run(&tracer->item))
            return false;
        tracer->steps += ITEM_STEP_LIMIT - tracer->item.steps_left;
        *chain = GREATER(*chain, tracer->item.chain);
        for (size_t block = 0; block < code->blocks.count; block++)
            tracer->wave_runs[block] =
                GREATER(tracer->wave_runs[block], tracer->item.block_runs[block]);
    }
    for (size_t block = 0; block < code->blocks.count; block++)
        for (enum cost cost = 0; cost < COST_COUNT; cost++)
            tracer->costs[cost] +=
                weight * tracer->wave_runs[block] * code->blocks.items[block].costs[cost];
    struct traffic traffic = trace_memory_end_wave(&tracer->memory);
    tracer->traffic.near_cycles += weight * traffic.near_cycles;
    tracer->traffic.sectors += weight * traffic.sectors;
    tracer->traffic.atomics += weight * traffic.atomics;
    tracer->wave_count++;
    return true;
}

// Where the first wave is long, the last one stands for all the others.
static bool follow_group(struct tracer *tracer, int64_t group)
{
    set_place(tracer->item.code->values.items, SLOT_GROUP_ID, SLOT_GROUP_COUNT, group);
    int64_t waves = (tracer->group_items + tracer->wave_size - 1) / tracer->wave_size;
    int64_t steps_before = tracer->steps;
    uint64_t chain = 0;
    if (!follow_wave(tracer, 0, 1, &chain))
        return false;
    bool is_long = (tracer->steps - steps_before) * waves > ENOUGH_STEPS / 2;
    for (int64_t wave = is_long ? GREATER(waves - 1, 1) : 1; wave < waves; wave++)
        if (!follow_wave(tracer, wave * tracer->wave_size, is_long ? waves - 1 : 1, &chain))
            return false;
    trace_memory_end_group(&tracer->memory);
    uint64_t cycles = chain / CHAIN_CYCLE;
    tracer->chain_cycles += (double)cycles;
    tracer->chain_misses += (double)(chain % CHAIN_CYCLE);
    tracer->group_count++;
    return true;
}

// The first and the last show how far the data reaches. The golden ratio spreads the others.
static bool follow_groups(struct tracer *tracer, int64_t groups)
{
    for (int64_t number = 0; number < LESSER(groups, GROUP_LIMIT); number++) {
        if (number >= 2 && tracer->steps > ENOUGH_STEPS)
            break;
        int64_t group =
            number == 1 ? groups - 1 : (int64_t)(fmod(number * 0.6180339887, 1) * (double)groups);
        if (!follow_group(tracer, groups <= GROUP_LIMIT && number > 1 ? number - 1 : group))
            return false;
    }
    return true;
}

static void report(const struct step *step, const char *name, const struct tracer *tracer,
                   int64_t groups)
{
    double waves = ceil((double)tracer->group_items / tracer->wave_size) * (double)groups;
    double count = tracer->group_count;
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"groups", (double)groups},
        {"group_items", (double)tracer->group_items},
        {"group_floats", tracer->costs[COST_FLOAT] / count},
        {"group_integers", tracer->costs[COST_INTEGER] / count},
        {"group_doubles", tracer->costs[COST_DOUBLE] / count},
        {"group_specials", tracer->costs[COST_SPECIAL] / count},
        {"group_others", tracer->costs[COST_OTHER] / count},
        {"group_near_cycles", tracer->traffic.near_cycles / count},
        {"group_sectors", tracer->traffic.sectors / count},
        {"group_atomics", tracer->traffic.atomics / count},
        {"group_chain_cycles", tracer->chain_cycles / count},
        {"group_chain_misses", tracer->chain_misses / count},
        {"atomic_lines", (double)tracer->memory.atomic_lines.count},
        {"footprint_bytes", trace_memory_footprint(&tracer->memory, waves / tracer->wave_count)},
    };
    for (size_t index = 0; index < LENGTH(figures); index++)
        step_fact(step, figures[index].key, name, llround(fmin(figures[index].value, 9e18)), "");
}

// Takes the text.
static void assume(const struct step *step, LLVMValueRef kernel, char *text)
{
    step_fact(step, "assumption", module_name_of(kernel), 0, text);
    free(text);
}

static void report_guesses(const struct step *step, LLVMValueRef kernel,
                           const struct trace_item *item)
{
    FOR_EACH (name, &item->code->unset_arguments)
        assume(step, kernel, memory_format("%s is unknown (--arg %s=VALUE)", *name, *name));
    AUTO(buffer_free) struct buffer lines = {0};
    FOR_EACH (action, &item->code->actions) {
        uint64_t *times_listed = map_find(item->guessed_lines, action->line);
        if (action->line && times_listed && !(*times_listed)++ && lines.size < 60)
            buffer_format(&lines, "%s%u", lines.size ? ", " : " on line ", action->line);
    }
    if (item->guessed_lines->count)
        assume(
            step, kernel,
            memory_format("branches and trip counts%s depend on unknown values: each goes by "
                          "chance, and a loop ends within %ld trips of its unrolled body (--trips)",
                          buffer_text(&lines), item->assumed_trips));
    if (item->code->has_calls)
        assume(step, kernel,
               memory_copy_text("a function that is called runs each instruction once"));
}

// Returns the number of groups.
static int64_t set_sizes(const struct step *step, LLVMValueRef kernel, const struct work_size *size,
                         struct tracer *tracer)
{
    int64_t local[3];
    int64_t counts[3];
    const int64_t assumed[3] = {size->global[1] ? 16 : 256, size->global[1] ? 16 : 1, 1};
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        LLVMValueRef required = module_kernel_entry(kernel, "reqd_work_group_size", dimension);
        int64_t global = GREATER(size->global[dimension], 1);
        local[dimension] = required         ? LLVMConstIntGetSExtValue(required)
                           : size->local[0] ? size->local[dimension]
                                            : LESSER(assumed[dimension], global);
        local[dimension] = GREATER(local[dimension], 1);
        counts[dimension] = (global + local[dimension] - 1) / local[dimension];
        tracer->item.code->values.items[SLOT_LOCAL_SIZE + dimension].integer = local[dimension];
        tracer->item.code->values.items[SLOT_GROUP_COUNT + dimension].integer = counts[dimension];
    }
    if (!size->local[0] && !module_kernel_entry(kernel, "reqd_work_group_size", 0))
        assume(step, kernel, memory_format("groups are %ldx%ld (--local)", local[0], local[1]));
    tracer->group_items = work_size_items(local);
    return LESSER(work_size_items(counts), INT64_C(1) << 60);
}

static void trace_kernel(const struct step *step, LLVMValueRef kernel,
                         const struct kernel_launch *launch)
{
    AUTO(trace_code_free) struct trace_code code = {0};
    trace_code_build(kernel, launch, step->target, &code);
    AUTO(map_free) struct map guessed_lines = {0};
    AUTO_FREE uint32_t *runs = memory_allocate(2 * code.blocks.count, sizeof *runs);
    struct tracer tracer = {
        {&code, step->job->settings.assumed_trips, 0, runs, &guessed_lines, touch},
        trace_memory_make(&code),
        step->target->unit.wave_size,
        .wave_runs = runs + code.blocks.count,
    };
    int64_t groups = set_sizes(step, kernel, &launch->size, &tracer);
    if (tracer.group_items <= GROUP_SIZE_LIMIT) {
        if (follow_groups(&tracer, groups))
            report(step, module_name_of(kernel), &tracer, groups);
        else
            assume(step, kernel,
                   memory_copy_text("there is no time, since its work-items run too "
                                    "long to follow; try smaller arguments"));
    }
    report_guesses(step, kernel, &tracer.item);
    trace_memory_free(&tracer.memory);
}

void trace_module(const struct step *step, LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (kernel, module) {
        const struct kernel_launch *launch = job_find_launch(step->job, module_name_of(kernel));
        if (module_is_kernel(kernel) && launch && launch->size.global[0])
            trace_kernel(step, kernel, launch);
    }
}
