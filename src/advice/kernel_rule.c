#include "advice/kernel_rule.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#define WARNING_SHARE 0.4

void advisor_each_kernel(struct advisor *advisor, enum kernel_rule_scope scope,
                         void (*check)(struct advisor *advisor,
                                       const struct replayed_kernel *kernel))
{
    AUTO(replayed_kernels_free)
    replayed_kernels kernels =
        replayed_kernels_find(advisor->model, advisor->filter, group_by_kernel);
    FOR_EACH (kernel, &kernels)
        if (kernel->replayed_count && (scope == FOR_ALL_DEVICES || kernel->replay->bank_count))
            check(advisor, kernel);
}

static void place_latest(struct advisor *advisor, const char *kernel, const char *file,
                         int64_t line)
{
    struct advice *advice = advisor->advice;
    struct finding *finding = &advice->findings.items[advice->findings.count - 1];
    AUTO_FREE char *site = file && line > 0
                               ? memory_format("%s (%s:%" PRId64 ")", kernel, file, line)
                               : memory_copy_text(kernel);
    finding->site = arena_copy_text(&advice->texts, site);
    finding->kernel = kernel;
    finding->file = file;
    finding->line = line > 0 ? line : NULL_INTEGER;
}

void advisor_tell_line(struct advisor *advisor, const struct replayed_kernel *kernel,
                       const struct tallied_line *line, double share, const char *remedy,
                       const char *format, ...)
{
    if (!line->file || !(share >= LINE_SHARE_MINIMUM))
        return;
    char rest[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    const struct stored_replay *replay = kernel->replay;
    int64_t lost_ns = (int64_t)(fmin(share, 1) * (double)GREATER(kernel->group.total_ns, 0));
    enum severity severity = advisor_weigh_fault(advisor, lost_ns);
    // This device's times say which kernels matter, but not what another device would lose.
    if (replay->target && share >= WARNING_SHARE && advisor_weigh(advisor, lost_ns))
        severity = SEVERITY_WARNING;
    struct evidence evidence = {kernel->group.count,
                                replay->target || !lost_ns ? NULL_INTEGER : lost_ns,
                                .call_id = replay->command->call_id};
    advisor_tell(advisor, severity, &evidence, remedy, "line %" PRId64 " of the kernel %s %s%s%s",
                 line->line, replay->kernel, rest, replay->target ? ", as modelled for " : "",
                 replay->target ?: "");
    place_latest(advisor, replay->kernel, line->file->name, line->line);
}

// What the checker found, under the rule that is being asked.
void rule_kernel_fault(struct advisor *advisor)
{
    FOR_EACH (fault, &model_replays(advisor->model)->faults.all) {
        if (strcmp(fault->rule, advisor->rule) != 0)
            continue;
        struct evidence evidence = {fault->count, NULL_INTEGER,
                                    .call_id =
                                        fault->command ? fault->command->call_id : NULL_INTEGER};
        advisor_tell(advisor, SEVERITY_ERROR, &evidence, fault_remedy(fault->rule),
                     "in the kernel %s, %s", fault->kernel, fault->message);
        place_latest(advisor, fault->kernel, fault->side.file, fault->side.line);
    }
}
