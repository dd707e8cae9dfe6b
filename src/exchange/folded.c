// Folded stacks: a line for each stack, as `main;load;read 12`.
#include "base/intern.h"
#include "exchange/export.h"
#include "model/profile.h"
#include "table/escape.h"
#include "table/units.h"

bool export_folded(struct export_job *job, struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!export_profile(job, &profile, error))
        return false;
    // Stacks that differ only in their addresses make one line.
    AUTO(intern_free) struct intern_set lines = {0};
    AUTO_FREE struct share *shares = memory_allocate(profile.stacks->nodes.count, sizeof *shares);
    AUTO(buffer_free) struct buffer folded = {0};
    for (uint32_t stack = 0; stack < profile.stacks->nodes.count; stack++) {
        if (!profile.by_stack[stack].samples)
            continue;
        buffer_truncate(&folded, 0);
        stacks_append_folded(profile.stacks, stack, &folded);
        size_t line =
            intern_text(&lines, folded.size ? export_name(job, folded.data) : "[unknown]");
        share_add(&shares[line], profile.by_stack[stack]);
    }
    for (size_t line = 0; line < lines.entries.count && export_goes_on(job); line++) {
        struct share share = shares[line];
        escape_terminal(&job->pending, interned_text(&lines, line));
        buffer_append_byte(&job->pending, ' ');
        units_append_integer(&job->pending, profile.event->is_time ? share.samples : share.weight);
        buffer_append_byte(&job->pending, '\n');
    }
    return true;
}
