// What to change in a kernel, and on which line. A rule is a function and a row of `rules`.
#include "analysis/annotations.h"
#include "analysis/liveness.h"
#include "base/cleanup.h"

// Giving up this share of the registers is often a small edit; more is a rewrite.
#define NEAR_STEP_SHARE 0.1
#define NEAR_STEP_VGPRS 4

struct advisor {
    struct annotations *annotations;
    const struct kernel *kernel;
    const char *rule;
    const char *severity;
};

static void advise(const struct advisor *advisor, const char *file, int64_t line,
                   const char *message)
{
    annotations_add(advisor->annotations, advisor->kernel->build->target,
                    (struct annotation){advisor->kernel->name, advisor->rule, advisor->severity,
                                        line ? file : advisor->kernel->file,
                                        line ?: advisor->kernel->line, 0, message});
}

// Takes the message.
static void advise_at_peak(const struct advisor *advisor, char *message)
{
    const struct kernel *kernel = advisor->kernel;
    analysis_count_live(kernel->build);
    const struct statement *peak = kernel->routine ? liveness_peak(kernel->routine) : NULL;
    AUTO_FREE char *whole = memory_format(
        "%s%s", message, peak && peak->line ? "; the most values are live on this line" : "");
    advise(advisor, peak ? peak->file : NULL, peak ? peak->line : 0, whole);
    free(message);
}

static void advise_at_remarks(const struct advisor *advisor, const char *key, const char *message)
{
    FOR_EACH (remark, &advisor->kernel->remarks)
        if (strcmp(remark->key, key) == 0)
            advise(advisor, remark->text, remark->number, message);
}

static void check_spills(const struct advisor *advisor)
{
    int64_t spills = advisor->kernel->figures[FIGURE_VGPR_SPILLS];
    if (spills > 0)
        advise_at_peak(advisor, memory_format("%ld registers spill to scratch memory: unroll less, "
                                              "or give each work-item less to keep",
                                              spills));
}

static void check_private_arrays(const struct advisor *advisor)
{
    if (advisor->kernel->figures[FIGURE_SCRATCH_BYTES] > 0)
        advise_at_remarks(advisor, "private_array",
                          "this private array is in scratch memory, not in registers: index it "
                          "with constants, make it smaller, or move it to local memory");
}

static void check_double_literals(const struct advisor *advisor)
{
    advise_at_remarks(advisor, "double_literal",
                      "a literal without the suffix f makes this float arithmetic double: write "
                      "0.1f for 0.1, or build with -cl-single-precision-constant");
}

static void check_occupancy_step(const struct advisor *advisor)
{
    const struct kernel *kernel = advisor->kernel;
    if (!kernel->occupancy.limited_by || kernel->figures[FIGURE_VGPR_SPILLS] > 0)
        return;
    struct resource_use use = kernel->use;
    int64_t most = GREATER((int64_t)(use.vgprs * NEAR_STEP_SHARE), NEAR_STEP_VGPRS);
    for (int64_t fewer = 1; fewer <= most && --use.vgprs > 0; fewer++) {
        double percent = occupancy_compute(&kernel->model, use).percent;
        if (percent > kernel->occupancy.percent) {
            advise_at_peak(advisor,
                           memory_format("with %ld fewer of its %ld registers, occupancy would "
                                         "rise from %.0f%% to %.0f%%",
                                         fewer, kernel->use.vgprs, kernel->occupancy.percent,
                                         percent));
            return;
        }
    }
}

static void check_group_size(const struct advisor *advisor)
{
    const struct kernel *kernel = advisor->kernel;
    int64_t largest = kernel->figures[FIGURE_LARGEST_GROUP];
    if (largest <= 0 || kernel->use.group_size <= largest)
        return;
    AUTO_FREE char *message =
        memory_format("it is compiled for groups of up to %ld, not %ld: declare the size with "
                      "__attribute__((reqd_work_group_size(X, Y, Z)))",
                      largest, kernel->use.group_size);
    advise(advisor, NULL, 0, message);
}

static const struct {
    const char *name;
    const char *severity;
    void (*check)(const struct advisor *advisor);
} rules[] = {
    {"spills", "warning", check_spills},
    {"private-array", "warning", check_private_arrays},
    {"double-precision", "warning", check_double_literals},
    {"group-size", "warning", check_group_size},
    {"occupancy-step", "note", check_occupancy_step},
};

static void fill(struct analysis *analysis, const struct analysis_query *query, struct table *table)
{
    AUTO(annotations_free) struct annotations annotations = {0};
    FOR_EACH (kernel, &analysis->kernels)
        for (size_t index = 0; index < LENGTH(rules); index++)
            if (!kernel->failure && analysis_query_has(query, kernel->name))
                rules[index].check(&(struct advisor){&annotations, kernel, rules[index].name,
                                                     rules[index].severity});
    annotations_fill(&annotations, &analysis->sources, table);
}

const struct analysis_view analysis_advice_view = {
    "advice", "What to change, with its line", annotation_columns, ANNOTATION_COLUMN_COUNT, true,
    fill};
