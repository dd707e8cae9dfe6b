// Lanes that sit idle: because branches part them, or because the groups do not fill their waves.
#include "advice/kernel_rule.h"

#define IDLE_MINIMUM 0.25

// The share of lanes that hold a work-item at all.
static double filled_share(const struct replayed_kernel *kernel)
{
    return kernel->mean.values[METRIC_WORK_ITEMS] /
           (kernel->mean.values[METRIC_WAVES] * (double)kernel->replay->wave_size);
}

static double parted_lanes(const struct replayed_kernel *kernel, const struct tally *tally)
{
    return filled_share(kernel) * tally->values[COUNTER_ISSUED_LANES] -
           tally->values[COUNTER_ACTIVE_LANES];
}

// The nearest branch at or above the line where the lanes are missed; or else the likeliest.
static const struct tallied_line *find_cause(const struct replayed_kernel *kernel,
                                             const struct tallied_line *idlest)
{
    const struct tallied_line *nearest = NULL;
    const struct tallied_line *likeliest = idlest;
    FOR_EACH (line, &kernel->lines)
        if (line->tally.values[COUNTER_DIVERGENT_BRANCHES] >
            likeliest->tally.values[COUNTER_DIVERGENT_BRANCHES])
            likeliest = line;
    FOR_EACH (line, &kernel->lines)
        if (line->file == idlest->file && line->line <= idlest->line &&
            line->tally.values[COUNTER_DIVERGENT_BRANCHES] >
                likeliest->tally.values[COUNTER_DIVERGENT_BRANCHES] / 100)
            nearest = line;
    return nearest ?: likeliest;
}

static void check_divergence(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    const double *all = kernel->mean.values;
    double idle_share =
        parted_lanes(kernel, &kernel->mean) / (filled_share(kernel) * all[COUNTER_ISSUED_LANES]);
    if (!(idle_share >= IDLE_MINIMUM) || !all[COUNTER_DIVERGENT_BRANCHES] || !kernel->lines.count)
        return;
    const struct tallied_line *idlest = kernel->lines.items;
    FOR_EACH (line, &kernel->lines)
        if (parted_lanes(kernel, &line->tally) > parted_lanes(kernel, &idlest->tally))
            idlest = line;
    const struct tallied_line *cause = find_cause(kernel, idlest);
    AUTO(buffer_free) struct buffer worst = {0};
    if (idlest != cause && idlest->file == cause->file)
        buffer_format(&worst, "; line %lld loses the most, and uses %.0f%%",
                      (long long)idlest->line, idlest->tally.values[METRIC_LANE_UTILIZATION]);
    kernel_advisor_tell(advisor, cause, idle_share,
                        "Let the work-items of a wave take the same path: sort or group the work, "
                        "keep the active ones contiguous, or share long loops out evenly.",
                        "sends the work-items of a wave different ways, so the kernel uses only "
                        "%.0f%% of its lanes%s",
                        all[METRIC_LANE_UTILIZATION], buffer_text(&worst));
}

void rule_divergence(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_GPUS, check_divergence);
}

// For the device itself, the rule on work-group sizes tells this.
static void check_filling(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    const struct stored_replay *replay = kernel->replay;
    const double *all = kernel->mean.values;
    double empty_share = 1 - filled_share(kernel);
    if (!replay->target || replay->assumed_size || !(empty_share >= IDLE_MINIMUM) ||
        all[METRIC_GROUPS] < 2 || !kernel->lines.count)
        return;
    const struct tallied_line *busiest = kernel->lines.items;
    FOR_EACH (line, &kernel->lines)
        if (line->tally.values[COUNTER_ISSUED_LANES] > busiest->tally.values[COUNTER_ISSUED_LANES])
            busiest = line;
    AUTO_FREE char *remedy = memory_format("Choose a local size that is a multiple of %lld.",
                                           (long long)replay->wave_size);
    kernel_advisor_tell(advisor, busiest, empty_share, remedy,
                        "runs, like all its lines, with %.0f%% of the lanes empty: groups of %.0f "
                        "work-items do not fill their waves",
                        100 * empty_share, all[METRIC_WORK_ITEMS] / all[METRIC_GROUPS]);
}

void rule_lane_utilization(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_GPUS, check_filling);
}
