#include "advice/rule.h"

#include "base/clock.h"
#include "base/sort.h"
#include "model/stacks.h"

#include <stdarg.h>

// Of the time from the first command to the last.
#define WARNING_PERCENT 5
#define INFO_PERCENT 1
// No one would change a program to save less.
#define NOTICEABLE_NS NS_PER_MS

struct units advice_counted(int64_t count, const char *noun)
{
    if (count == 1 && strcmp(noun, "time") == 0)
        return (struct units){"once"};
    struct units counted;
    snprintf(counted.text, sizeof counted.text, "%s %s%s", units_count(count).text, noun,
             count == 1 ? "" : "s");
    return counted;
}

struct evidence *evidence_find(struct evidence_set *set, const int64_t *key, size_t key_bytes)
{
    size_t number = intern_bytes(&set->keys, key, key_bytes);
    if (number == set->count)
        array_push(set, (struct evidence){.time_ns = NULL_INTEGER, .call_id = NULL_INTEGER});
    return &set->items[number];
}

void evidence_add(struct evidence *evidence, int64_t time_ns, int64_t call_id, const void *subject)
{
    if (!evidence->count++ || time_ns > evidence->worst_ns) {
        evidence->worst_ns = time_ns;
        evidence->call_id = call_id > 0 ? call_id : NULL_INTEGER;
        evidence->subject = subject;
    }
    amount_add(&evidence->time_ns, amount_bounded(time_ns));
}

void evidence_set_free(struct evidence_set *set)
{
    free(set->items);
    intern_free(&set->keys);
}

int64_t advisor_seen_ns(const struct advisor *advisor)
{
    int64_t seen_ns = advisor->active.end_ns - advisor->active.start_ns;
    FOR_EACH (span, &advisor->unseen)
        seen_ns -= span_overlap_ns(*span, advisor->active);
    return seen_ns;
}

enum severity advisor_weigh(const struct advisor *advisor, int64_t time_ns)
{
    int64_t percent_ns = advisor_seen_ns(advisor) / 100;
    return time_ns >= GREATER(WARNING_PERCENT * percent_ns, NOTICEABLE_NS) ? SEVERITY_WARNING
           : time_ns > INFO_PERCENT * percent_ns                           ? SEVERITY_INFO
                                                                           : SEVERITY_NONE;
}

void advisor_tell(struct advisor *advisor, enum severity severity, const struct evidence *evidence,
                  const char *remedy, const char *format, ...)
{
    if (severity == SEVERITY_NONE)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct advice *advice = advisor->advice;
    array_push(&advice->findings,
               (struct finding){advisor->rule, severity, evidence->time_ns, evidence->count,
                                evidence->call_id, arena_copy_text(&advice->texts, message),
                                arena_copy_text(&advice->texts, remedy), .line = NULL_INTEGER});
}

static int64_t uncovered_ns(struct coverage *coverage, struct span span)
{
    if (span.start_ns == NULL_INTEGER || span.end_ns <= span.start_ns)
        return 0;
    return span.end_ns - span.start_ns - coverage_ns(coverage, span);
}

int64_t advisor_idle_ns(struct advisor *advisor, struct span span)
{
    size_t next = spans_first_after(&advisor->unseen, span.start_ns);
    if (next < advisor->unseen.count && advisor->unseen.items[next].start_ns < span.end_ns)
        return 0;
    return uncovered_ns(&advisor->excused_coverage, span);
}

int64_t advisor_host_ns(struct advisor *advisor, struct span span)
{
    return uncovered_ns(&advisor->stall_coverage, span);
}

bool advisor_follows_at_once(struct advisor *advisor, struct span wait,
                             const struct device_command *next)
{
    return wait.end_ns != NULL_INTEGER &&
           advisor_host_ns(advisor, (struct span){wait.end_ns, next->call_start_ns}) <=
               (wait.end_ns - wait.start_ns) / 2;
}

int64_t advisor_site(struct advisor *advisor, int64_t stack_id)
{
    uint64_t *key = map_insert(&advisor->sites, stack_id);
    if (!*key) {
        const struct stacks *stacks = model_stacks(advisor->model);
        uint32_t stack = stacks_checked_id(stacks, stack_id);
        const struct location *site = stacks_call_site(stacks, stack);
        *key = site && site->line ? ((uint64_t)site->function + 1) << 32 | site->line
                                  : (uint64_t)stack + 1;
    }
    return (int64_t)*key;
}

struct device_launches {
    int64_t free_ns; // when its last command so far ended
    ARRAY(struct keyed) costs;
};

// The time in the call, plus the time from when nothing stood in the command's way to its start.
// Of a blocking call, only the second can be told.
static void add_launch(struct device_launches *device, const struct device_command *command)
{
    int64_t returned_ns = command->operation->is_blocking
                              ? command->call_start_ns
                              : GREATER(command->call_end_ns, command->call_start_ns);
    returned_ns = LESSER(returned_ns, command->start_ns);
    int64_t ready_ns = GREATER(returned_ns, device->free_ns);
    int64_t delay_ns = GREATER(command->start_ns - ready_ns, 0);
    array_push(&device->costs,
               (struct keyed){amount_bounded(returned_ns - command->call_start_ns + delay_ns)});
    device->free_ns = GREATER(device->free_ns, command->end_ns);
}

static void measure_launches(struct advisor *advisor)
{
    size_t count = objects_id_limit(advisor->objects, OBJECT_DEVICE);
    AUTO_FREE struct device_launches *devices = memory_allocate(count, sizeof *devices);
    FOR_EACH (item, &advisor->commands)
        if (command_is_timed_work(*item))
            add_launch(&devices[object_id((*item)->operation->device)], *item);
    advisor->launch_costs_ns = memory_allocate(count, sizeof *advisor->launch_costs_ns);
    for (size_t id = 0; id < count; id++) {
        __auto_type costs = &devices[id].costs;
        sort_keyed(costs->items, costs->count);
        advisor->launch_costs_ns[id] = costs->count ? costs->items[costs->count / 2].key : 0;
        array_free(costs);
    }
}

int64_t advisor_launch_ns(struct advisor *advisor, const struct object *device)
{
    if (!advisor->launch_costs_ns)
        measure_launches(advisor);
    return advisor->launch_costs_ns[object_id(device)];
}

int64_t advisor_round_trip_ns(struct advisor *advisor, const struct device_command *first,
                              const struct device_command *next)
{
    int64_t idle_ns = advisor_idle_ns(advisor, (struct span){first->end_ns, next->start_ns});
    int64_t launch_ns = advisor_launch_ns(advisor, next->operation->device);
    return idle_ns / LAUNCHES_IN_A_LONG_TIME > launch_ns ? launch_ns * LAUNCHES_IN_A_LONG_TIME
                                                         : idle_ns;
}
