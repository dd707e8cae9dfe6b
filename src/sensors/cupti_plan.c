#include "sensors/cupti_plan.h"

#include <strings.h>

#define PASS_LIMIT 16

// On Hopper, all of these fit one pass.
// clang-format off
const struct cupti_metric cupti_usual_metrics[] = {
    [SLOT_BUSY_CYCLES] = {COUNTER_BUSY_CYCLES, "sm__cycles_active.max", "cycles",
     "Cycles in which the busiest multiprocessor had work"},
    [SLOT_ELAPSED_CYCLES] = {COUNTER_ELAPSED_CYCLES, "sm__cycles_elapsed.avg", "cycles",
     "Cycles of the multiprocessors' clock"},
    [SLOT_SWITCH_CYCLES] = {COUNTER_SWITCH_CYCLES, "gpu__gr_cycles_active_cmd_ctxsw.sum", "cycles",
     "Cycles spent switching between processes"},
    {COUNTER_DRAM_READ, "dram__bytes_read.sum", "bytes", "Read from the GPU's memory"},
    {COUNTER_DRAM_WRITE, "dram__bytes_write.sum", "bytes", "Written to the GPU's memory"},
    {COUNTER_INSTRUCTIONS, "sm__inst_executed.sum", "instructions",
     "Executed, each by a warp of 32 work-items"},
    {COUNTER_SM_CYCLES, "sm__cycles_active.sum", "cycles",
     "Cycles with work, summed over multiprocessors"},
    {COUNTER_WARP_CYCLES, "tpc__warps_active_shader_cs_realtime.sum", "cycles",
     "Resident warps, summed over cycles"},
    {COUNTER_L2_BYTES, "lts__t_sectors.sum", "bytes", "Read and written in the L2 cache", 32},
    {COUNTER_L1_CYCLES, "l1tex__data_pipe_lsu_wavefronts.sum", "cycles",
     "Cycles in which L1 or local memory moved data, summed over multiprocessors"},
    {COUNTER_BANK_CONFLICTS, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", "conflicts",
     "Extra cycles that local memory spent on accesses to one bank"},
    {COUNTER_PCIE_READ, "pcie__read_bytes.sum", "bytes", "Received by the GPU over PCIe"},
    {COUNTER_PCIE_WRITE, "pcie__write_bytes.sum", "bytes",
     "Sent by the GPU over PCIe, these samples included"},
    {COUNTER_FP64_CYCLES, "TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime.sum", "cycles",
     "Cycles of double-precision arithmetic, summed over its pipes"},
};
// clang-format on
const size_t cupti_usual_count = LENGTH(cupti_usual_metrics);

static bool open_host(const struct cupti_plan *plan, void **host, struct error *error)
{
    CUPTI_ARGUMENTS(ProfilerHostInitialize, opening, CUPTI_PROFILER_PM_SAMPLING, plan->chip,
                    plan->availability.data);
    bool succeeded = CUPTI_RUN(ProfilerHostInitialize, &opening, error);
    *host = opening.host;
    return succeeded;
}

static void close_host(void **host)
{
    if (*host)
        CUPTI_DO(ProfilerHostDeinitialize, &(struct error){0}, *host);
}

bool cupti_plan_open(struct cupti_plan *plan, size_t device, struct error *error)
{
    CUPTI_ARGUMENTS(DeviceGetChipName, naming, device);
    CUPTI_ARGUMENTS(PmSamplingGetCounterAvailability, asking, device);
    if (!CUPTI_RUN(DeviceGetChipName, &naming, error) ||
        !CUPTI_RUN(PmSamplingGetCounterAvailability, &asking, error))
        return false;
    plan->chip = naming.chip;
    asking.image = buffer_extend(&plan->availability, asking.image_bytes);
    return CUPTI_RUN(PmSamplingGetCounterAvailability, &asking, error) &&
           open_host(plan, &plan->host, error);
}

void cupti_plan_free(struct cupti_plan *plan)
{
    close_host(&plan->host);
    FOR_EACH (pass, &plan->passes)
        buffer_free(&pass->image);
    array_free(&plan->passes);
    array_free(&plan->missing);
    buffer_free(&plan->availability);
    arena_free(&plan->arena);
}

// Adds the metric if the hardware can sample it beside the pass's others. A host object cannot
// forget a metric, so each try takes a new one.
static bool add_to_pass(const struct cupti_plan *plan, struct cupti_pass *pass,
                        struct cupti_metric metric)
{
    struct error ignored;
    AUTO(close_host) void *host = NULL;
    if (pass->count == COUNTER_SLOT_LIMIT || !open_host(plan, &host, &ignored))
        return false;
    pass->metrics[pass->count] = metric;
    pass->hardware_names[pass->count] = metric.hardware_name;
    CUPTI_ARGUMENTS(ProfilerHostGetConfigImageSize, sizing, host);
    if (!CUPTI_DO(ProfilerHostConfigAddMetrics, &ignored, host, pass->hardware_names,
                  pass->count + 1) ||
        !CUPTI_RUN(ProfilerHostGetConfigImageSize, &sizing, &ignored))
        return false;
    AUTO(buffer_free) struct buffer image = {0};
    CUPTI_ARGUMENTS(ProfilerHostGetNumOfPasses, passes, sizing.image_bytes,
                    buffer_extend(&image, sizing.image_bytes));
    if (!CUPTI_DO(ProfilerHostGetConfigImage, &ignored, host, image.size, image.data) ||
        !CUPTI_RUN(ProfilerHostGetNumOfPasses, &passes, &ignored) || passes.count != 1)
        return false;
    buffer_truncate(&pass->image, 0);
    buffer_append(&pass->image, image.data, image.size);
    pass->count++;
    return true;
}

// Every pass has what aligning it with the kernels needs. Not every chip counts switches.
static bool start_pass(const struct cupti_plan *plan, struct cupti_pass *pass)
{
    for (size_t slot = 0; slot < SHARED_SLOT_COUNT; slot++)
        if (!add_to_pass(plan, pass, cupti_usual_metrics[slot]) && slot != SLOT_SWITCH_CYCLES)
            return false;
    return true;
}

static bool has_metric(const struct cupti_plan *plan, const char *name)
{
    FOR_EACH (pass, &plan->passes)
        for (size_t slot = 0; slot < pass->count; slot++)
            if (strcmp(pass->metrics[slot].name, name) == 0)
                return true;
    return false;
}

static bool place(struct cupti_plan *plan, struct cupti_metric metric)
{
    if (has_metric(plan, metric.name))
        return true;
    FOR_EACH (pass, &plan->passes)
        if (add_to_pass(plan, pass, metric))
            return true;
    struct cupti_pass pass = {0};
    bool fits = plan->passes.count < PASS_LIMIT && start_pass(plan, &pass) &&
                add_to_pass(plan, &pass, metric);
    if (fits)
        array_push(&plan->passes, pass);
    else
        buffer_free(&pass.image);
    return fits;
}

// A name of the chip's own. Without a suffix that says how to combine units, it gets the usual one.
static bool describe(struct cupti_plan *plan, const char *name, struct cupti_metric *metric)
{
    static const char *const suffixes[] = {
        [CUPTI_METRIC_COUNTER] = ".sum",
        [CUPTI_METRIC_RATIO] = ".ratio",
        [CUPTI_METRIC_THROUGHPUT] = ".avg.pct_of_peak_sustained_elapsed",
    };
    CUPTI_ARGUMENTS(ProfilerHostGetMetricProperties, about, plan->host, name);
    const char *stem = strstr(name, "__");
    if (!stem || cupti.ProfilerHostGetMetricProperties(&about) ||
        (size_t)about.type >= LENGTH(suffixes))
        return false;
    AUTO_FREE char *full =
        memory_format("%s%s", name, strchr(stem, '.') ? "" : suffixes[about.type]);
    const char *suffix = strrchr(full, '.');
    bool is_count = about.type == CUPTI_METRIC_COUNTER && strlen(suffix) == strlen(".sum");
    const char *unit = strstr(suffix, "pct") ? "%" : about.unit ? about.unit : "";
    name = arena_copy_text(&plan->arena, full);
    *metric = (struct cupti_metric){name, name, arena_copy_text(&plan->arena, unit),
                                    about.description, .is_level = !is_count};
    return true;
}

static bool choose_named(struct cupti_plan *plan, const char *name, struct error *error)
{
    struct cupti_metric metric = {0};
    for (size_t index = 0; index < cupti_usual_count; index++)
        if (strcasecmp(name, cupti_usual_metrics[index].name) == 0)
            metric = cupti_usual_metrics[index];
    if (!metric.name && !describe(plan, name, &metric))
        return FAIL_AS(error, true, "see `hetscope info --counters`", "%s has no counter '%s'",
                       plan->chip, name);
    return place(plan, metric) ||
           FAIL_AS(error, true, "choose fewer or simpler ones from `hetscope info --counters`",
                   "%s cannot sample '%s' within one pass, of %d at most", plan->chip, name,
                   PASS_LIMIT);
}

bool cupti_plan_choose(struct cupti_plan *plan, const struct counter_settings *settings,
                       struct error *error)
{
    if (!start_pass(plan, array_push(&plan->passes, (struct cupti_pass){0})))
        return fail_with_remedy(error, "use a GPU from Turing on, and a CUPTI that knows it",
                                "CUPTI offers no cycle counter on %s", plan->chip);
    for (size_t index = 0; index < settings->metric_count; index++)
        if (!choose_named(plan, settings->metrics[index], error))
            return false;
    for (size_t index = 0; !settings->metric_count && index < cupti_usual_count; index++)
        if (!place(plan, cupti_usual_metrics[index]))
            array_push(&plan->missing, cupti_usual_metrics[index].name);
    return true;
}

static void list_metric(struct table *table, const struct cupti_metric *metric, bool is_usual)
{
    TABLE_ADD(table, cell_text(metric->name), cell_text(metric->unit),
              cell_text(is_usual ? "yes" : "no"), cell_text(metric->meaning),
              cell_text(metric->hardware_name));
}

void cupti_plan_list(struct cupti_plan *plan, struct table *table, bool has_all)
{
    struct cupti_metric metric;
    for (size_t index = 0; index < cupti_usual_count; index++)
        if (describe(plan, cupti_usual_metrics[index].hardware_name, &metric))
            list_metric(table, &cupti_usual_metrics[index], true);
    for (int type = 0; has_all && type <= CUPTI_METRIC_THROUGHPUT; type++) {
        CUPTI_ARGUMENTS(ProfilerHostGetBaseMetrics, base, plan->host, type);
        if (cupti.ProfilerHostGetBaseMetrics(&base))
            continue;
        for (size_t index = 0; index < base.count; index++)
            if (describe(plan, base.names[index], &metric))
                list_metric(table, &metric, false);
    }
}
