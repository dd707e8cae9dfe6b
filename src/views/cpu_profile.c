#include "views/cpu_profile.h"

#include "model/sources.h"

bool cpu_view_event(struct model *model, const struct filter *filter, struct table *table,
                    uint32_t *event, struct error *error)
{
    if (!samples_choose_event(model, filter, event, error))
        return false;
    const struct sampled_events *events = model_sampled_events(model);
    const struct sampled_event *chosen = &events->all.items[*event];
    AUTO(buffer_free) struct buffer others = {0};
    FOR_EACH (other, &events->all)
        if (other != chosen && other->sample_count)
            buffer_format(&others, "%s%s", others.size ? ", " : "", other->name);
    if (others.size && !filter->event)
        table_note(table, "these are the samples of %s; --event chooses among the others: %s",
                   chosen->name, others.data);
    if (chosen->scale > 1.001)
        table_note(table,
                   "%s was on a counter for %.1f%% of the time; its weights are scaled up, "
                   "so they are estimated",
                   chosen->name, 100 / chosen->scale);
    if (!capture_row_count(model->capture, &samples_table))
        table_note(table, "the capture has no CPU samples: the program ran too briefly, or was "
                          "recorded with --no-cpu");
    return true;
}

bool cpu_view_profile(struct model *model, const struct filter *filter, struct table *table,
                      struct profile *profile, struct error *error)
{
    uint32_t event;
    return cpu_view_event(model, filter, table, &event, error) &&
           profile_build(model, filter, profile, error);
}

void cpu_view_note_stacks(const struct profile *profile, struct table *table)
{
    struct share incomplete = {0};
    struct share guessed = {0};
    for (size_t stack = 0; stack < profile->stacks->nodes.count; stack++) {
        uint32_t marks = profile->stacks->nodes.items[stack].marks;
        if (!(marks & STACK_COMPLETE))
            share_add(&incomplete, profile->by_stack[stack]);
        if (marks & STACK_GUESSED)
            share_add(&guessed, profile->by_stack[stack]);
    }
    double percent = 100 / (double)profile->whole.samples;
    if (incomplete.samples * 100 > profile->whole.samples)
        table_note(table,
                   "%.1f%% of the stacks are not known to reach their thread's first frame, "
                   "so callers' totals may be too low",
                   (double)incomplete.samples * percent);
    if (guessed.samples * 100 > profile->whole.samples)
        table_note(table,
                   "%.1f%% of the stacks have a caller that was guessed, in code without "
                   "unwinding tables",
                   (double)guessed.samples * percent);
}

void cpu_view_note_no_match(const struct profile *profile, const struct filter *filter,
                            struct table *table)
{
    if (filter->name && profile->whole.samples)
        table_note(table, "no function with samples is named '%s'; the functions view lists them",
                   filter->name);
}

void cpu_view_note_switches(struct model *model, struct table *table)
{
    if (!capture_row_count(model->capture, &switches_table))
        table_note(table, "the capture has no thread states: they need perf events, and for an "
                          "import `perf record --switch-events`");
}

void cpu_view_note_source(struct model *model, uint32_t file, struct table *table)
{
    if (model_sources(model)->by_file.items[file].is_newer)
        table_note(table,
                   "%s was changed after it was compiled, so its lines may have moved; "
                   "build and record again",
                   model_stacks(model)->files.items[file]);
}

struct cell cpu_view_place(const struct stacks *stacks, uint32_t file, uint32_t line,
                           struct buffer *text)
{
    if (!file || !line)
        return cell_null();
    buffer_truncate(text, 0);
    buffer_format(text, "%s:%u", basename(stacks->files.items[file]), line);
    return cell_text(text->data);
}
