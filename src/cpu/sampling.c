#include "cpu/sampling.h"

#include "base/clock.h"
#include "cpu/pmu.h"
#include "cpu/rings.h"
#include "cpu/sample_stack.h"

#include <inttypes.h>

// The kernel's timer goes no faster.
#define FREQUENCY_LIMIT_HZ 100000

// A record's size has 16 bits.
#define STACK_LIMIT_BYTES 65528
#define SMALL_STACK_BYTES 8192

// Of faults or switches in a second, on a processor that does little else.
#define SOFTWARE_EVENT_RATE 300000

// How long the recorder may be kept waiting without loss: as it would like, and at the least.
#define WANTED_SLACK_MS 50
#define LEAST_SLACK_MS 15

#define RING_LIMIT_BYTES ((size_t)32 << 20)

static bool is_hardware(const struct perf_event_attr *attributes)
{
    return attributes->type != PERF_TYPE_SOFTWARE && attributes->type != PERF_TYPE_TRACEPOINT;
}

// Below these, a processor would do little but take interrupts.
static uint64_t least_period(const struct event *event)
{
    const struct perf_event_attr *attributes = &event->attributes;
    if (event_is_clock(attributes))
        return NS_PER_SECOND / FREQUENCY_LIMIT_HZ;
    if (!is_hardware(attributes))
        return 1;
    bool is_frequent = attributes->type == PERF_TYPE_HARDWARE &&
                       attributes->config != PERF_COUNT_HW_CACHE_MISSES &&
                       attributes->config != PERF_COUNT_HW_BRANCH_MISSES;
    return is_frequent || event->ibs ? 10000 : 100;
}

// 0 where the kernel is to adjust it. It does that badly for events that come in bursts.
static uint64_t default_period(const struct perf_event_attr *attributes, int64_t frequency_hz)
{
    if (event_is_clock(attributes))
        return (uint64_t)(NS_PER_SECOND / frequency_hz);
    if (is_hardware(attributes))
        return 0;
    bool is_frequent = attributes->type == PERF_TYPE_SOFTWARE &&
                       (attributes->config == PERF_COUNT_SW_PAGE_FAULTS ||
                        attributes->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                        attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES);
    return is_frequent ? 50 : 1;
}

static void set_attributes(struct event *event, uint64_t period, int64_t frequency_hz)
{
    struct perf_event_attr *attributes = &event->attributes, base = rings_base_attributes();
    attributes->disabled = attributes->sample_id_all = attributes->use_clockid = true;
    attributes->clockid = base.clockid;
    attributes->freq = !period;
    attributes->sample_period = period ? period : (uint64_t)frequency_hz;
    attributes->exclude_idle = event_is_clock(attributes);
    attributes->exclude_callchain_user = true;
    attributes->exclude_callchain_kernel = attributes->exclude_kernel;
    attributes->sample_regs_user = SAMPLED_REGISTERS;
    // Asked for its period, a software event would take a sample at every occurrence.
    attributes->sample_type = base.sample_type | PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN |
                              PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
                              (period ? 0 : PERF_SAMPLE_PERIOD);
    if (event->has_addresses)
        attributes->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    if (event->ibs)
        attributes->sample_type |= PERF_SAMPLE_RAW;
}

static bool plan_event(struct event *event, int64_t frequency_hz, struct sampling_plan *plan,
                       struct error *error)
{
    const struct perf_event_attr *attributes = &event->attributes;
    if (event->period && event->period < least_period(event))
        return fail_usage(error, "the period of %s must be at least %" PRIu64, event->name,
                          least_period(event));
    uint64_t period = event->period ? event->period : default_period(attributes, frequency_hz);
    // This hardware counts in sixteens.
    set_attributes(event, event->ibs ? period & ~UINT64_C(15) : period, frequency_hz);
    uint64_t rate =
        event_is_clock(attributes) || is_hardware(attributes) ? NS_PER_SECOND : SOFTWARE_EVENT_RATE;
    plan->samples_per_second += period ? (int64_t)(rate / period) + 1 : frequency_hz;
    return true;
}

static bool parse_cpus(const char *text, cpu_set_t *cpus, struct error *error)
{
    memset(cpus, text ? 0 : 0xff, sizeof *cpus);
    const char *rest = text ? text : "";
    for (unsigned long first, last; pmu_next_range(&rest, &first, &last);) {
        if (last >= (unsigned long)LESSER(sysconf(_SC_NPROCESSORS_CONF), (long)CPU_SETSIZE))
            return fail_usage(error, "this machine has no processor %lu", last);
        for (unsigned long cpu = first; cpu <= last; cpu++)
            CPU_SET(cpu, cpus);
    }
    return (!*rest && CPU_COUNT(cpus)) ||
           fail_usage(error, "--cpus takes a list such as 0-3,8, not '%s'", text);
}

bool sampling_plan_make(const struct sampling_options *options, struct sampling_plan *plan,
                        struct error *error)
{
    if (options->frequency_hz < 1 || options->frequency_hz > FREQUENCY_LIMIT_HZ)
        return fail_usage(error, "--frequency must be from 1 to %d", FREQUENCY_LIMIT_HZ);
    if (options->stack_bytes && (options->stack_bytes < 512 || options->stack_bytes > 65536))
        return fail_usage(error, "--stack-bytes must be from 512 to 65536");
    if (!options->events.count && !events_parse("cpu-clock", &plan->events, error))
        return false;
    FOR_EACH (list, &options->events)
        if (!events_parse(*list, &plan->events, error))
            return false;
    FOR_EACH (event, &plan->events)
        if (!plan_event(event, options->frequency_hz, plan, error))
            return false;
    return parse_cpus(options->cpus, &plan->cpus, error);
}

size_t sampling_ring_bytes(const struct sampling_options *options, const struct sampling_plan *plan)
{
    // The kernel sets the whole copy's room aside, however shallow the stack.
    size_t sample_bytes = options->stack_bytes ? (size_t)options->stack_bytes : STACK_LIMIT_BYTES;
    size_t wanted = sample_bytes * (size_t)plan->samples_per_second * WANTED_SLACK_MS / 1000;
    // On many processors, all the rings together get no more than 32 would.
    size_t cpu_count = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    wanted = LESSER(wanted, RING_LIMIT_BYTES) * LESSER(cpu_count, (size_t)32) / cpu_count;
    size_t size = 1 << 20;
    while (size < wanted)
        size *= 2;
    return size;
}

uint32_t sampling_stack_bytes(const struct sampling_options *options,
                              const struct sampling_plan *plan, size_t ring_bytes)
{
    size_t fitting = ring_bytes * 1000 / LEAST_SLACK_MS / (size_t)plan->samples_per_second;
    size_t size = options->stack_bytes ? (size_t)options->stack_bytes
                                       : GREATER(fitting, (size_t)SMALL_STACK_BYTES);
    size = LESSER(size, ring_bytes / 8);
    return (uint32_t)LESSER(size, (size_t)STACK_LIMIT_BYTES) & ~7u;
}
