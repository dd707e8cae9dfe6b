#include "advice/rule.h"
#include "model/samples.h"
#include "model/stacks.h"
#include "model/threads.h"

#define IDLE_PERCENT 25

struct gaps {
    span_list spans;
    struct evidence evidence; // its calls are those that end the gaps
};

// When no command was enqueued or running.
static void find_gaps(struct advisor *advisor, struct gaps *gaps)
{
    int64_t done_ns = NULL_INTEGER;
    FOR_EACH (item, &advisor->commands) {
        const struct device_command *command = *item;
        if (!command_is_timed_work(command)) {
            if (command_is_kernel(command) || command_is_transfer(command))
                done_ns = NULL_INTEGER;
            continue;
        }
        struct span gap = {done_ns, command->call_start_ns};
        int64_t idle_ns = advisor_idle_ns(advisor, gap);
        if (idle_ns && idle_ns / LAUNCHES_IN_A_LONG_TIME >
                           advisor_launch_ns(advisor, command->operation->device)) {
            array_push(&gaps->spans, gap);
            evidence_add(&gaps->evidence, idle_ns, command->call_id, command);
        }
        done_ns = GREATER(done_ns, command->end_ns);
    }
}

struct host_work {
    bool is_sampled;
    int64_t total_ns;
    int64_t function_ns;
    const char *function;
};

// The program's own function that ran most in the gaps.
static struct host_work find_host_work(struct advisor *advisor, const span_list *gaps, int64_t pid)
{
    struct host_work work = {0};
    uint32_t event;
    if (!samples_choose_event(advisor->model, advisor->filter, &event, &(struct error){0}) ||
        !model_sampled_events(advisor->model)->all.items[event].is_time)
        return work;
    const struct stacks *stacks = model_stacks(advisor->model);
    AUTO_FREE int64_t *by_stack = memory_allocate(stacks->nodes.count, sizeof *by_stack);
    AUTO_FREE int64_t *by_function = memory_allocate(stacks->functions.count, sizeof *by_function);
    AUTO(sample_scan_close)
    struct sample_scan samples = sample_scan_open(advisor->model, advisor->filter, event);
    while (sample_scan_next(&samples)) {
        int64_t time_ns = sample_value(&samples, SAMPLE_TIME);
        work.is_sampled = true;
        if (sample_value(&samples, SAMPLE_PID) == pid && spans_hold(gaps, time_ns) &&
            !spans_hold(&advisor->excused, time_ns))
            amount_add(&by_stack[samples.stack], samples.share.weight);
    }
    for (uint32_t stack = 0; stack < stacks->nodes.count; stack++) {
        const struct location *site = by_stack[stack] ? stacks_call_site(stacks, stack) : NULL;
        amount_add(&work.total_ns, by_stack[stack]);
        if (!site)
            continue;
        amount_add(&by_function[site->function], by_stack[stack]);
        if (by_function[site->function] > work.function_ns) {
            work.function_ns = by_function[site->function];
            work.function = stacks_function_name(stacks, site->function);
        }
    }
    return work;
}

// On a crowded machine, a thread that computes has few samples; but it is not blocked.
static int64_t unblocked_ns(struct advisor *advisor, const span_list *gaps,
                            const struct operation *operation)
{
    const struct thread_histories *threads = model_threads(advisor->model);
    const struct thread_history *thread =
        threads_find(threads, operation->process->pid, operation->tid);
    AUTO(coverage_free) struct coverage coverage = coverage_make(gaps);
    int64_t total_ns = 0;
    for (size_t index = 0; thread && index < thread->changes.count; index++)
        if (thread->changes.items[index].state == THREAD_RUNNING ||
            thread->changes.items[index].state == THREAD_READY)
            amount_add(&total_ns, coverage_ns(&coverage, thread_span(threads, thread, index)));
    return total_ns;
}

void rule_device_idle(struct advisor *advisor)
{
    struct gaps gaps = {0};
    find_gaps(advisor, &gaps);
    const struct evidence *idle = &gaps.evidence;
    double percent = 100.0 * (double)idle->time_ns / (double)advisor_seen_ns(advisor);
    if (idle->count && percent >= IDLE_PERCENT) {
        const struct device_command *command = idle->subject;
        spans_merge(&gaps.spans);
        struct host_work work =
            find_host_work(advisor, &gaps.spans, command->operation->process->pid);
        // Sleeping, or waiting for input, may be just what the program is meant to do.
        bool computes = work.function && (work.total_ns >= idle->time_ns / 4 ||
                                          unblocked_ns(advisor, &gaps.spans, command->operation) >=
                                              idle->time_ns / 2);
        enum severity severity = advisor_weigh(advisor, idle->time_ns);
        AUTO_FREE char *cause =
            computes
                ? memory_format("computed in %s (%.0f%% of its samples then)", work.function,
                                100.0 * (double)work.function_ns / (double)work.total_ns)
                : memory_copy_text(work.is_sampled ? "mostly slept or waited"
                                                   : "did something that CPU samples would name");
        advisor_tell(
            advisor, work.is_sampled && !computes ? severity_at_most_info(severity) : severity,
            idle,
            "Enqueue the next commands before that work so that the two overlap, or move the work "
            "to the device.",
            "the device had nothing to do for %.0f%% of the time from its first command to its "
            "last, "
            "in %s, while the host %s",
            percent, advice_counted(idle->count, "gap").text, cause);
    }
    array_free(&gaps.spans);
}
