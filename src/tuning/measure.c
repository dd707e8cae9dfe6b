// Runs one trial: once for its output, and then again and again for its time.
#include "tuning/rig.h"

#include "api/names.h"
#include "base/clock.h"
#include "base/sort.h"

#define LEAST_RUNS 5
#define MOST_RUNS 200
#define WARM_UP_NS (50 * NS_PER_MS)
#define ENOUGH_NS (200 * NS_PER_MS)

static cl_int enqueue(const struct rig *rig, const struct trial *trial, cl_event *event)
{
    return rig->cl.clEnqueueNDRangeKernel(
        rig->queue, rig->kernel, (cl_uint)rig->snapshot->dimensions, rig->snapshot->global_offset,
        trial->global_size, trial->local_size[0] ? trial->local_size : NULL, 0, NULL, event);
}

static bool run_once(const struct rig *rig, const struct trial *trial, struct outcome *outcome,
                     int64_t *duration_ns)
{
    cl_event event;
    if (!rig_restore(rig, &outcome->error))
        return false;
    cl_int status = enqueue(rig, trial, &event);
    if (status != CL_SUCCESS) {
        outcome->kind = OUTCOME_REFUSED;
        return fail_with_remedy(&outcome->error,
                                "choose a group size that divides the range, and that the kernel "
                                "and the device allow",
                                "the driver refuses the launch (%s)",
                                opencl_status_name(status) ?: "an unknown error");
    }
    cl_ulong stamps[2] = {0};
    status = rig->cl.clWaitForEvents(1, &event);
    for (cl_uint index = 0; index < 2 && !status; index++)
        status = rig->cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START + index,
                                                 sizeof *stamps, &stamps[index], NULL);
    rig->cl.clReleaseEvent(event);
    *duration_ns = (int64_t)(stamps[1] - stamps[0]);
    if (!rig_succeeds(status, "finish the kernel", &outcome->error)) {
        strcpy(outcome->error.remedy, OUT_OF_BOUNDS_REMEDY);
        return false;
    }
    return opencl_stamp_is_real(stamps[0]) || fail_with_remedy(&outcome->error, "update the driver",
                                                               "the driver gives no device times");
}

static void compare_output(const struct rig *rig, size_t index, struct comparison *comparison)
{
    const struct snapshot *snapshot = rig->snapshot;
    const struct snapshot_memory *memory = &snapshot->memories.items[index];
    char name[128] = "";
    char type_name[128] = "";
    const struct snapshot_argument *view = NULL;
    for (size_t place = snapshot->arguments.count; place-- > 0;) {
        const struct snapshot_argument *argument = &snapshot->arguments.items[place];
        if ((argument->kind == SNAPSHOT_BUFFER || argument->kind == SNAPSHOT_IMAGE) &&
            argument->memory == index)
            view = argument;
    }
    if (view && rig->cl.clGetKernelArgInfo) {
        cl_uint place = (cl_uint)(view - snapshot->arguments.items);
        rig->cl.clGetKernelArgInfo(rig->kernel, place, CL_KERNEL_ARG_TYPE_NAME,
                                   sizeof type_name - 1, type_name, NULL);
        // Indexes count from the memory's start.
        if (!view->offset_bytes && !view->pointer_bytes)
            rig->cl.clGetKernelArgInfo(rig->kernel, place, CL_KERNEL_ARG_NAME, sizeof name - 1,
                                       name, NULL);
    }
    struct compared_memory compared = {
        *name ? name : memory->name,
        view && view->kind == SNAPSHOT_IMAGE ? compare_type_of_image(&view->image)
                                             : compare_type_named(type_name),
        memory->size_bytes, rig->memories[index].found, rig->memories[index].expected};
    compare_memory(comparison, &compared);
}

// Where the device's result was not recorded, the unchanged dispatch's stands in for later trials.
static void check_outputs(struct rig *rig, const struct trial *trial, struct comparison *comparison)
{
    for (size_t index = 0; index < rig->snapshot->memories.count; index++) {
        struct rigged_memory *rigged = &rig->memories[index];
        if (rigged->expected) {
            compare_output(rig, index, comparison);
        } else if (!trial->is_changed) {
            rigged->expected = rigged->found;
            rigged->found = memory_allocate(rig->snapshot->memories.items[index].size_bytes, 1);
        }
    }
}

static bool wants_another_run(const struct tuning_settings *settings, size_t count,
                              int64_t spent_ns, int64_t left_ns)
{
    if (count && left_ns < 2 * spent_ns / (int64_t)count)
        return false;
    if (settings->run_count)
        return (int64_t)count < settings->run_count;
    return count < LEAST_RUNS || (count < MOST_RUNS && spent_ns < ENOUGH_NS);
}

static bool time_runs(const struct rig *rig, const struct trial *trial, int64_t deadline_ns,
                      struct outcome *outcome)
{
    AUTO(array_free) ARRAY(struct keyed) durations = {0};
    int64_t start_ns = clock_now_ns();
    while (wants_another_run(rig->experiment->settings, durations.count, clock_now_ns() - start_ns,
                             deadline_ns - clock_now_ns()))
        if (!run_once(rig, trial, outcome, &array_push(&durations, (struct keyed){0})->key))
            return false;
    sort_keyed(durations.items, durations.count);
    outcome->run_count = (int64_t)durations.count;
    for (size_t quarter = 0; durations.count && quarter <= 4; quarter++) {
        size_t place = quarter * (durations.count - 1);
        int64_t below_ns = durations.items[place / 4].key;
        int64_t above_ns = durations.items[(place + 3) / 4].key;
        outcome->quartiles_ns[quarter] =
            below_ns + (above_ns - below_ns) * (int64_t)(place % 4) / 4;
    }
    return true;
}

// A GPU's clocks fall while the program is built and the output compared.
static bool warm_up(const struct rig *rig, const struct trial *trial, struct outcome *outcome)
{
    for (int64_t start_ns = clock_now_ns(); clock_now_ns() - start_ns < WARM_UP_NS;)
        if (!run_once(rig, trial, outcome, &(int64_t){0}))
            return false;
    return true;
}

// The first run also warms the driver up, which may compile for each group size.
void rig_measure(struct rig *rig, const struct trial *trial, struct outcome *outcome)
{
    int64_t deadline_ns = clock_now_ns() + rig->experiment->settings->time_limit_ns;
    int64_t first_ns = 0;
    outcome->kind = OUTCOME_FAILED;
    for (size_t index = 0; index < rig->snapshot->memories.count; index++)
        rig->memories[index].is_dirty = true;
    if (!rig_build(rig, trial, &outcome->error) ||
        !rig_set_arguments(rig, trial, &outcome->error) ||
        !run_once(rig, trial, outcome, &first_ns) || !rig_read(rig, &outcome->error))
        return;
    outcome->build_ns = rig->build_ns;
    check_outputs(rig, trial, &outcome->comparison);
    if ((first_ns > WARM_UP_NS || warm_up(rig, trial, outcome)) &&
        time_runs(rig, trial, deadline_ns, outcome))
        outcome->kind = OUTCOME_RAN;
}
