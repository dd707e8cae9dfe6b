#include "advice/kernel_rule.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

// What costs a kernel less than this share is not worth a finding.
#define SHARE_MINIMUM 0.15
#define WARNING_SHARE 0.4
#define LINE_LIMIT 3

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

void kernel_advisor_tell(struct kernel_advisor *advisor, const struct tallied_line *line,
                         double share, const char *remedy, const char *format, ...)
{
    if (!line->file || !(share > 0))
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    array_push(&advisor->complaints,
               (struct line_complaint){line, share, arena_copy_text(&advisor->texts, text),
                                       arena_copy_text(&advisor->texts, remedy)});
}

static void tell(struct advisor *advisor, const struct replayed_kernel *kernel,
                 struct line_complaint complaint, int64_t other_count)
{
    const struct stored_replay *replay = kernel->replay;
    int64_t lost_ns =
        (int64_t)(fmin(complaint.share, 1) * (double)GREATER(kernel->group.total_ns, 0));
    enum severity severity = advisor_weigh_fault(advisor, lost_ns);
    // This device's times say which kernels matter, but not what another device would lose.
    if (replay->target && complaint.share >= WARNING_SHARE && advisor_weigh(advisor, lost_ns))
        severity = SEVERITY_WARNING;
    struct evidence evidence = {kernel->group.count,
                                replay->target || !lost_ns ? NULL_INTEGER : lost_ns,
                                .call_id = replay->command->call_id};
    AUTO(buffer_free) struct buffer end = {0};
    if (replay->target)
        buffer_format(&end, ", as modelled for %s", replay->target);
    if (other_count)
        buffer_format(&end, " (and %s like it)", advice_counted(other_count, "other line").text);
    advisor_tell(advisor, severity, &evidence, complaint.remedy,
                 "line %" PRId64 " of the kernel %s %s%s", complaint.line->line, replay->kernel,
                 complaint.text, buffer_text(&end));
    place_latest(advisor, replay->kernel, complaint.line->file->name, complaint.line->line);
}

static int compare_complaints(const void *first_item, const void *second_item)
{
    const struct line_complaint *first = first_item;
    const struct line_complaint *second = second_item;
    return COMPARE(second->share, first->share) ?: COMPARE(first->line, second->line);
}

// Unrolled code spreads one fault over many lines, so the last that is told stands for the rest.
static void tell_worst(struct advisor *advisor, const struct replayed_kernel *kernel,
                       struct kernel_advisor *heard)
{
    array_sort(&heard->complaints, compare_complaints);
    double rest_share = 0;
    FOR_EACH (complaint, &heard->complaints)
        rest_share += complaint->share;
    for (size_t index = 0; index < heard->complaints.count && rest_share >= SHARE_MINIMUM;
         index++) {
        struct line_complaint complaint = heard->complaints.items[index];
        size_t other_count = heard->complaints.count - index - 1;
        if (!other_count || index + 1 == LINE_LIMIT ||
            heard->complaints.items[index + 1].share < SHARE_MINIMUM) {
            complaint.share = rest_share;
            tell(advisor, kernel, complaint, (int64_t)other_count);
            return;
        }
        tell(advisor, kernel, complaint, 0);
        rest_share -= complaint.share;
    }
}

void advisor_each_kernel(struct advisor *advisor, enum kernel_rule_scope scope,
                         void (*check)(struct kernel_advisor *advisor,
                                       const struct replayed_kernel *kernel))
{
    if (!advisor->has_sought_replayed)
        advisor->replayed = replayed_kernels_find(advisor->model, advisor->filter, group_by_kernel);
    advisor->has_sought_replayed = true;
    FOR_EACH (kernel, &advisor->replayed) {
        if (!kernel->replayed_count || (scope == FOR_GPUS && !kernel->replay->bank_count))
            continue;
        struct kernel_advisor heard = {0};
        check(&heard, kernel);
        tell_worst(advisor, kernel, &heard);
        array_free(&heard.complaints);
        arena_free(&heard.texts);
    }
}

bool line_uses_image(const struct tallied_line *line)
{
    AUTO(buffer_free) struct buffer text = {0};
    if (line->file)
        source_text_append_line(&line->file->text, line->line, &text);
    return strstr(buffer_text(&text), "read_image") || strstr(buffer_text(&text), "write_image");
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
