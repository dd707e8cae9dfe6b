#include "views/list.h"

#include <ctype.h>

// In the order that help shows them. VIEW(x) is the `x_view` of some file in this folder.
// clang-format off
#define EACH_VIEW(VIEW) \
    VIEW(overview) \
    VIEW(advice) \
    VIEW(critical_path) \
    /* OpenCL */ \
    VIEW(api) \
    VIEW(calls) \
    VIEW(kernels) \
    VIEW(transfers) \
    VIEW(top) \
    VIEW(commands) \
    VIEW(wait_lists) \
    VIEW(queues) \
    VIEW(contexts) \
    VIEW(programs) \
    VIEW(program_source) \
    VIEW(headers) \
    VIEW(build_log) \
    VIEW(memory) \
    VIEW(objects) \
    VIEW(properties) \
    VIEW(clocks) \
    VIEW(durations) \
    VIEW(snapshots) \
    /* OpenGL */ \
    VIEW(frame_times) \
    VIEW(frames) \
    VIEW(draws) \
    VIEW(debug_groups) \
    VIEW(batches) \
    VIEW(call_kinds) \
    VIEW(state_changes) \
    VIEW(deprecated_calls) \
    VIEW(shader_source) \
    /* CPU */ \
    VIEW(processes) \
    VIEW(modules) \
    VIEW(functions) \
    VIEW(callers) \
    VIEW(callees) \
    VIEW(tree) \
    VIEW(inverted) \
    VIEW(source) \
    VIEW(disassembly) \
    VIEW(instruction_mix) \
    VIEW(threads) \
    VIEW(waits) \
    VIEW(events) \
    VIEW(ratios) \
    VIEW(accesses) \
    VIEW(cache_lines) \
    VIEW(cache_levels) \
    VIEW(markers) \
    VIEW(marker_ranges) \
    VIEW(thread_states) \
    VIEW(samples) \
    VIEW(stacks) \
    /* Power and counters */ \
    VIEW(power) \
    VIEW(energy) \
    VIEW(sensors) \
    VIEW(frequencies) \
    VIEW(throttling) \
    VIEW(readings) \
    VIEW(counters) \
    VIEW(dispatch_counters) \
    VIEW(metrics) \
    VIEW(kernel_lines) \
    VIEW(line_metrics) \
    VIEW(roofline) \
    VIEW(replays) \
    VIEW(faults) \
    /* The run */ \
    VIEW(ranks) \
    VIEW(imbalance) \
    VIEW(facts) \
    VIEW(gaps)
// clang-format on

#define DECLARE(name) extern const struct view name##_view;
#define ADDRESS(name) &name##_view,

EACH_VIEW(DECLARE)

const struct view *const view_list[] = {EACH_VIEW(ADDRESS)};
const size_t view_count = LENGTH(view_list);

const char *view_group(size_t index)
{
    static const struct {
        const struct view *first;
        const char *title;
    } groups[] = {{&api_view, "OpenCL"},  {&frame_times_view, "OpenGL"}, {&processes_view, "CPU"},
                  {&power_view, "Power"}, {&counters_view, "Counters"},  {&ranks_view, "The run"}};
    for (; index; index--)
        for (size_t group = 0; group < LENGTH(groups); group++)
            if (groups[group].first == view_list[index])
                return groups[group].title;
    return "Summary";
}

static bool is_same_name(const char *first, const char *second)
{
    for (; *first && *second; first++, second++)
        if (tolower((unsigned char)*first) != tolower((unsigned char)*second) &&
            !(strchr("-_", *first) && strchr("-_", *second)))
            return false;
    return *first == *second;
}

const struct view *view_find(const char *name)
{
    for (size_t index = 0; index < view_count; index++) {
        const struct view *view = view_list[index];
        if (is_same_name(name, view->name) || is_same_name(name, view_table_name(view)))
            return view;
    }
    return NULL;
}
