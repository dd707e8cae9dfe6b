#include "advice/deprecated.h"
#include "debug/leaks.h"
#include "debug/session.h"

#include <fnmatch.h>

static void add_pattern(struct buffer *list, const char *pattern)
{
    buffer_append(list, pattern, strlen(pattern) + 1);
}

static void arm_function(const struct breakpoint *breakpoint, struct stop_wishes *wishes)
{
    add_pattern(&wishes->functions, breakpoint->pattern);
}

static void arm_kernel(const struct breakpoint *breakpoint, struct stop_wishes *wishes)
{
    add_pattern(&wishes->kernels, breakpoint->pattern ?: "*");
}

static void arm_errors(UNUSED const struct breakpoint *breakpoint, struct stop_wishes *wishes)
{
    wishes->flags |= STOPS_AT_ERRORS;
}

static void arm_deprecated(UNUSED const struct breakpoint *breakpoint, struct stop_wishes *wishes)
{
    wishes->flags |= STOPS_AT_DEPRECATED;
    for (size_t index = 0; index < deprecation_count; index++)
        add_pattern(&wishes->functions, deprecations[index].name);
}

static void arm_mark(const struct breakpoint *breakpoint, struct stop_wishes *wishes)
{
    wishes->flags |= breakpoint->kind->mark;
}

static bool has_mark(UNUSED struct debugger *debugger, struct hold *hold,
                     const struct breakpoint *breakpoint, struct buffer *details)
{
    if (breakpoint->kind->mark == STOPS_AT_REDUNDANT)
        buffer_append_text(details, "\nAn earlier call has set this already.");
    else if (breakpoint->kind->mark == STOPS_AT_MESSAGES)
        buffer_format(details, "\nOpenGL says: %s", hold->report.message);
    return hold->report.marks & breakpoint->kind->mark;
}

static bool is_function(UNUSED struct debugger *debugger, struct hold *hold,
                        const struct breakpoint *breakpoint, UNUSED struct buffer *details)
{
    return fnmatch(breakpoint->pattern, hold->report.function, 0) == 0;
}

static bool is_kernel(UNUSED struct debugger *debugger, struct hold *hold,
                      const struct breakpoint *breakpoint, UNUSED struct buffer *details)
{
    return hold_is_dispatch(hold) && fnmatch(breakpoint->pattern, hold->report.kernel, 0) == 0;
}

static bool has_failed(UNUSED struct debugger *debugger, struct hold *hold,
                       UNUSED const struct breakpoint *breakpoint, UNUSED struct buffer *details)
{
    return hold->report.is_failed;
}

static bool is_deprecated(struct debugger *debugger, struct hold *hold,
                          UNUSED const struct breakpoint *breakpoint, struct buffer *details)
{
    struct model *model;
    struct error ignored;
    if (hold->report.marks & STOPS_AT_DEPRECATED) {
        buffer_append_text(details, "\nOpenGL's core profile lacks it.");
        return true;
    }
    if (!deprecation_of(hold->report.function, INT32_MAX))
        return false;
    int version = program_model(debugger, &model, &ignored)
                      ? deprecation_oldest_version(model_objects(model))
                      : 0;
    const struct deprecation *found = deprecation_of(hold->report.function, version ?: INT32_MAX);
    if (found)
        buffer_format(details, "\nIt has been deprecated since OpenCL %d.%d; use %s.",
                      found->version / 10, found->version % 10, found->successor);
    return found;
}

static bool has_leaks(struct debugger *debugger, UNUSED struct hold *hold,
                      UNUSED const struct breakpoint *breakpoint, struct buffer *details)
{
    return leaks_describe(debugger->model, details, &debugger->host_frames);
}

static bool has_findings(struct debugger *debugger, struct hold *hold,
                         UNUSED const struct breakpoint *breakpoint, struct buffer *details)
{
    return dispatch_check(debugger, hold, details);
}

static bool writes_nan(struct debugger *debugger, struct hold *hold,
                       UNUSED const struct breakpoint *breakpoint, struct buffer *details)
{
    return dispatch_find_nan(debugger, hold, details);
}

const struct breakpoint_kind call_breakpoint = {"call", NULL,         PHASE_CALL,
                                                true,   arm_function, is_function};
const struct breakpoint_kind kernel_breakpoint = {"kernel", NULL,       PHASE_CALL,
                                                  false,    arm_kernel, is_kernel};
const struct breakpoint_kind line_breakpoint = {"line", NULL, PHASE_LINES, false, arm_kernel};
const struct breakpoint_kind watch_breakpoint = {"watch", NULL, PHASE_DONE};
const struct breakpoint_kind display_breakpoint = {"display", NULL, PHASE_DONE};

#define KIND(...)                                                                                  \
    &(const struct breakpoint_kind)                                                                \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

// clang-format off
const struct breakpoint_kind *const named_breakpoint_kinds[] = {
    KIND("error", "After a call that returns an error", PHASE_RETURN, true, arm_errors, has_failed),
    KIND("deprecated", "Before a deprecated call", PHASE_CALL, true, arm_deprecated, is_deprecated),
    KIND("leak", "At the exit, if objects were never released", PHASE_EXIT, true, NULL, has_leaks),
    KIND("check", "Before a dispatch in which the checker finds a memory error or a race",
         PHASE_CHECK, false, arm_kernel, has_findings),
    KIND("nan", "After a dispatch that has written a NaN or an infinity",
         PHASE_RESULT, false, arm_kernel, writes_nan),
    KIND("draw", "With --opengl, before each draw or compute dispatch",
         PHASE_CALL, true, arm_mark, has_mark, STOPS_AT_DRAWS),
    KIND("frame", "With --opengl, before the swap that ends each frame",
         PHASE_CALL, true, arm_mark, has_mark, STOPS_AT_FRAMES),
    KIND("redundant", "With --opengl, before a call that sets what is set already",
         PHASE_CALL, true, arm_mark, has_mark, STOPS_AT_REDUNDANT),
    KIND("message", "With --opengl, after a call that makes debug output",
         PHASE_RETURN, true, arm_mark, has_mark, STOPS_AT_MESSAGES),
    NULL,
};
// clang-format on
