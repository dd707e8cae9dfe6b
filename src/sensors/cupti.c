// NVIDIA's counters, through CUPTI's PM sampling. It sees the whole device, so OpenCL kernels too.
#include "capture/run_tables.h"
#include "sensors/cupti_plan.h"
#include "sensors/cupti_sampler.h"

struct samplers {
    ARRAY(struct cupti_sampler *) all;
};

static void set_paused(void *state, bool is_paused)
{
    struct samplers *samplers = state;
    FOR_EACH (sampler, &samplers->all)
        cupti_sampler_set_paused(*sampler, is_paused);
}

static void finish(void *state)
{
    struct samplers *samplers = state;
    FOR_EACH (sampler, &samplers->all)
        cupti_sampler_finish(*sampler);
    array_free(&samplers->all);
    free(samplers);
}

static bool start(struct capture_writer *writer, struct counter_settings settings, void **state,
                  struct error *error)
{
    size_t device_count;
    if (!cupti_open(&device_count, error))
        return false;
    struct samplers *samplers = NEW(struct samplers);
    for (size_t device = 0; device < device_count; device++) {
        struct cupti_sampler *sampler;
        if (cupti_sampler_start(device, writer, &settings, &sampler, error)) {
            array_push(&samplers->all, sampler);
        } else if (device_count > 1) {
            AUTO_FREE char *reason = memory_format("GPU %zu: %s", device, error->message);
            capture_add_gap(writer, "counters", reason, error->remedy, NULL_INTEGER);
        }
    }
    bool has_any = samplers->all.count;
    if (has_any)
        *state = samplers;
    else
        finish(samplers);
    return has_any;
}

static bool list(struct table *table, bool has_all, struct error *error)
{
    size_t device_count;
    AUTO(cupti_plan_free) struct cupti_plan plan = {0};
    CUPTI_ARGUMENTS(PmSamplingEnable, enabling, 0);
    // Only taking the counters tells whether they are free and permitted.
    if (!cupti_open(&device_count, error) || !cupti_plan_open(&plan, 0, error) ||
        !CUPTI_RUN(PmSamplingEnable, &enabling, error) ||
        !CUPTI_DO(PmSamplingDisable, error, enabling.sampler))
        return false;
    if (table)
        cupti_plan_list(&plan, table, has_all);
    return true;
}

const struct counter_vendor cupti_vendor = {start, set_paused, finish, list, cupti_has_driver};
