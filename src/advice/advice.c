#include "advice/advice.h"

#include "advice/rule.h"
#include "model/critical_path.h"
#include "model/graphics.h"
#include "model/losses.h"
#include "model/stacks.h"

#define FINDINGS_PER_RULE_LIMIT 100

// clang-format off
#define EACH_RULE(RULE) \
    RULE("out-of-bounds", kernel_fault, "An access outside its buffer, variable or image") \
    RULE("data-race", kernel_fault, "Two accesses, one a write, that nothing orders") \
    RULE("barrier-divergence", kernel_fault, "A barrier that not all of a group reach") \
    RULE("uninitialized", kernel_fault, "A read of what nothing has written") \
    RULE("misaligned", kernel_fault, "An access at no multiple of its type's alignment") \
    RULE("read-only", kernel_fault, "A write to read-only memory") \
    RULE("write-only", kernel_fault, "A read of write-only memory") \
    RULE("endless-loop", kernel_fault, "A group that runs past the time limit") \
    RULE("api-error", api_error, "A call or a command that failed") \
    RULE("leak", leak, "OpenCL objects that were never released") \
    RULE("deprecated", deprecated, "OpenCL functions that have a successor") \
    RULE("leak", opengl_leak, "OpenGL objects that were never deleted") \
    RULE("deprecated", opengl_deprecated, "OpenGL functions that core profiles lack") \
    RULE("redundant-state", redundant_state, "OpenGL state set to what it was") \
    RULE("rebuild", rebuild, "One source built again in the same way") \
    RULE("device-idle", device_idle, "A device that waits for the host") \
    RULE("blocking-write", blocking_write, "Blocking writes that the next command would wait for") \
    RULE("redundant-sync", redundant_sync, "Waits that the queue's order makes needless") \
    RULE("polling", polling, "An event's status asked for in a loop") \
    RULE("work-group-size", work_group_size, "Groups that leave lanes or compute units empty") \
    RULE("kernel-limit", kernel_limit, "What limits a kernel, by hardware counters") \
    RULE("uncoalesced", uncoalesced, "A line whose waves touch sectors they hardly use") \
    RULE("bank-conflicts", bank_conflicts, "A line whose lanes meet in a bank of local memory") \
    RULE("divergence", divergence, "A branch at which a wave's lanes part") \
    RULE("lane-utilization", lane_utilization, "Waves with many lanes idle") \
    RULE("reread", reread, "Global memory read again that a tile would hold") \
    RULE("accidental-double", accidental_double, "Double precision in a single-precision kernel") \
    RULE("atomics", atomics, "Many atomic operations on global memory") \
    RULE("tiny-kernels", tiny_kernels, "Many dispatches that take little more than a launch") \
    RULE("tiny-transfers", tiny_transfers, "Many transfers that take little more than a launch") \
    RULE("host-memory", host_memory, "Needless copies, and slow host memory") \
    RULE("overlap", overlap, "Transfers and kernels that take turns") \
    RULE("resend", resend, "A write of what the buffer already holds") \
    RULE("allocation-in-loop", allocation_in_loop, "A loop that allocates what it has just released")
// clang-format on

#define DECLARE(title, name, summary) void rule_##name(struct advisor *advisor);
#define ENTRY(title, name, summary) {title, rule_##name, summary},

EACH_RULE(DECLARE)

static const struct {
    const char *name;
    void (*check)(struct advisor *advisor);
    const char *summary;
} rules[] = {EACH_RULE(ENTRY)};

void advice_list_rules(struct table *table)
{
    for (size_t index = 0; index < LENGTH(rules); index++)
        TABLE_ADD(table, cell_text(rules[index].name), cell_text(rules[index].summary));
}

const char *severity_name(enum severity severity)
{
    return (const char *const[]){"none", "info", "warning", "error"}[severity];
}

static void survey(struct advisor *advisor)
{
    const struct run *run = model_run(advisor->model);
    struct span range = {advisor->filter->from_ns, advisor->filter->to_ns};
    AUTO(array_free) span_list others = {0};
    FOR_EACH (command, &model_commands(advisor->model)->all) {
        if (!command_matches(command, advisor->filter))
            continue;
        if (!advisor->commands.count)
            advisor->active = (struct span){command->call_start_ns, command->call_start_ns};
        int64_t end_ns = GREATER(command->end_ns, command->call_end_ns);
        advisor->active.end_ns = GREATER(advisor->active.end_ns, end_ns);
        array_push(&advisor->commands, command);
        if (command_is_timed_work(command))
            spans_add(&others, (struct span){command->start_ns, command->end_ns}, range);
    }
    if (!advisor->commands.count)
        advisor->active = run_range(run, advisor->filter);

    advisor->unseen = losses_and_pauses(advisor->model, advisor->filter);
    FOR_EACH (span, &advisor->unseen)
        spans_add(&others, *span, range);
    FOR_EACH (context, &model_graphics(advisor->model)->contexts)
        FOR_EACH (draw, &(*context)->draws)
            spans_add(
                &others,
                (struct span){draw->call.start_ns, GREATER(draw->call.end_ns, draw->gpu.end_ns)},
                range);
    FOR_EACH (build, &advisor->objects->builds)
        spans_add(&others, span_from(build->start_ns, GREATER(build->duration_ns, 0)), range);
    spans_merge(&others);
    advisor->stalls = critical_path_stalls(advisor->model, advisor->filter);
    advisor->excused = spans_union(&advisor->stalls, &others);
    advisor->stall_coverage = coverage_make(&advisor->stalls);
    advisor->excused_coverage = coverage_make(&advisor->excused);
}

static int compare_findings(const void *first_item, const void *second_item)
{
    const struct finding *first = first_item;
    const struct finding *second = second_item;
    return COMPARE(second->time_ns, first->time_ns) ?: COMPARE(second->severity, first->severity)
           ?: COMPARE(second->count, first->count) ?: COMPARE(first->call_id, second->call_id) ?: strcmp(first->message, second->message);
}

// Keeps the worst of the findings from `first` on, and lets the last of them say what was left out.
static void keep_worst(struct advice *advice, size_t first)
{
    size_t count = advice->findings.count - first;
    if (count <= FINDINGS_PER_RULE_LIMIT)
        return;
    qsort(advice->findings.items + first, count, sizeof(struct finding), compare_findings);
    advice->findings.count = first + FINDINGS_PER_RULE_LIMIT;
    struct finding *last = &advice->findings.items[advice->findings.count - 1];
    AUTO_FREE char *message = memory_format(
        "%s (and %s of this rule, not shown)", last->message,
        advice_counted((int64_t)count - FINDINGS_PER_RULE_LIMIT, "lesser finding").text);
    last->message = arena_copy_text(&advice->texts, message);
}

static void find_sites(struct advice *advice, struct model *model)
{
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &FILTER_ALL);
    AUTO(buffer_free) struct buffer label = {0};
    FOR_EACH (finding, &advice->findings) {
        struct call call;
        if (finding->kernel || !call_reader_find(&reader, finding->call_id, &call))
            continue;
        const struct stacks *stacks = model_stacks(model);
        uint32_t stack = stacks_checked_id(stacks, call.stack_id);
        const struct location *site = stacks_call_site(stacks, stack);
        if (!site)
            continue;
        finding->site =
            arena_copy_text(&advice->texts, stacks_call_site_label(stacks, stack, &label));
        finding->file = stacks->files.items[site->file];
        finding->line = site->line ? site->line : NULL_INTEGER;
    }
}

struct advice advice_find(struct model *model, const struct filter *filter)
{
    struct advice advice = {0};
    struct filter unnamed = *filter;
    unnamed.name = NULL;
    struct advisor advisor = {model, &unnamed, model_objects(model), .advice = &advice};
    survey(&advisor);
    for (size_t index = 0; index < LENGTH(rules); index++) {
        size_t first = advice.findings.count;
        advisor.rule = rules[index].name;
        if (filter_has_name(filter, advisor.rule))
            rules[index].check(&advisor);
        keep_worst(&advice, first);
    }
    array_sort(&advice.findings, compare_findings);
    find_sites(&advice, model);
    array_free(&advisor.commands);
    array_free(&advisor.stalls);
    array_free(&advisor.unseen);
    array_free(&advisor.excused);
    coverage_free(&advisor.stall_coverage);
    coverage_free(&advisor.excused_coverage);
    map_free(&advisor.sites);
    free(advisor.launch_costs_ns);
    replayed_kernels_free(&advisor.replayed);
    return advice;
}

void advice_free(struct advice *advice)
{
    array_free(&advice->findings);
    arena_free(&advice->texts);
}
