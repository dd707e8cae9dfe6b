#include "advice/advice.h"

#include "advice/rule.h"
#include "model/critical_path.h"
#include "model/losses.h"
#include "model/stacks.h"

#define FINDINGS_PER_RULE_LIMIT 100

// clang-format off
#define EACH_RULE(RULE) \
    RULE("out-of-bounds", kernel_fault) \
    RULE("data-race", kernel_fault) \
    RULE("barrier-divergence", kernel_fault) \
    RULE("uninitialized", kernel_fault) \
    RULE("misaligned", kernel_fault) \
    RULE("read-only", kernel_fault) \
    RULE("write-only", kernel_fault) \
    RULE("endless-loop", kernel_fault) \
    RULE("api-error", api_error) \
    RULE("leak", leak) \
    RULE("deprecated", deprecated) \
    RULE("leak", opengl_leak) \
    RULE("deprecated", opengl_deprecated) \
    RULE("redundant-state", redundant_state) \
    RULE("rebuild", rebuild) \
    RULE("device-idle", device_idle) \
    RULE("blocking-write", blocking_write) \
    RULE("redundant-sync", redundant_sync) \
    RULE("polling", polling) \
    RULE("work-group-size", work_group_size) \
    RULE("kernel-limit", kernel_limit) \
    RULE("uncoalesced", uncoalesced) \
    RULE("bank-conflicts", bank_conflicts) \
    RULE("divergence", divergence) \
    RULE("lane-utilization", lane_utilization) \
    RULE("reread", reread) \
    RULE("accidental-double", accidental_double) \
    RULE("atomics", atomics) \
    RULE("tiny-kernels", tiny_kernels) \
    RULE("tiny-transfers", tiny_transfers) \
    RULE("host-memory", host_memory) \
    RULE("overlap", overlap) \
    RULE("resend", resend) \
    RULE("allocation-in-loop", allocation_in_loop)
// clang-format on

#define DECLARE(title, name) void rule_##name(struct advisor *advisor);
#define ENTRY(title, name) {title, rule_##name},

EACH_RULE(DECLARE)

static const struct {
    const char *name;
    void (*check)(struct advisor *advisor);
} rules[] = {EACH_RULE(ENTRY)};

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
    return advice;
}

void advice_free(struct advice *advice)
{
    array_free(&advice->findings);
    arena_free(&advice->texts);
}
