#include "cpu/events.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "cpu/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

// The second-level cache has no generic events: these are libpfm4's names for Intel's and AMD's.
// `branches` names a preset and the generic event in it.
static const struct {
    const char *name;
    const char *events;
} presets[] = {
    {"assess", "cycles,instructions,branches,branch-misses,L1-dcache-loads,L1-dcache-load-misses"},
    {"branches", "instructions,branches,branch-misses"},
    {"data-access", "instructions,L1-dcache-loads,L1-dcache-load-misses,dTLB-load-misses,"
                    "cache-misses"},
    {"instruction-access", "instructions,L1-icache-loads,L1-icache-load-misses,iTLB-load-misses"},
    {"l2", "instructions,l2-accesses,l2-misses"},
};

// Names of ours for events that each maker calls something else. The first that exists serves.
static const struct {
    const char *name;
    const char *spellings[4];
} portable_events[] = {
    {"l2-accesses",
     {"L2_RQSTS:REFERENCES", "l2d_cache",
      "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:LS_RD_BLK_X:LS_RD_BLK_L_HIT_S:"
      "LS_RD_BLK_L_HIT_X:LS_RD_BLK_CS:IC_FILL_MISS:IC_FILL_HIT_S:IC_FILL_HIT_X"}},
    {"l2-misses",
     {"L2_RQSTS:MISS", "l2d_cache_refill",
      "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS"}},
    {"ibs-op", {"ibs_op//"}},
    {"ibs-fetch", {"ibs_fetch//"}},
    {"loads", {"ibs_op//", "cpu/mem-loads/", "cpu_core/mem-loads/"}},
};

static bool encode_with_libpfm(const char *name, struct perf_event_attr *attributes)
{
    pfm_perf_encode_arg_t request = {.attr = attributes, .size = sizeof request};
    attributes->size = sizeof *attributes;
    if (pfm_initialize() != PFM_SUCCESS ||
        pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request) !=
            PFM_SUCCESS)
        return false;
    // Sources without such filters refuse an event that asks for them.
    attributes->exclude_hv = attributes->exclude_guest = false;
    return true;
}

static bool encode_unit_event(const char *name, struct event *event, struct error *error)
{
    AUTO_FREE char *copy = memory_copy_text(name);
    char *rest = copy;
    const char *pmu = strsep(&rest, "/");
    const char *terms = strsep(&rest, "/");
    if (!rest || *rest)
        return fail_usage(error, "write the event '%s' as SOURCE/TERMS/", name);
    if (!pmu_encode(pmu, terms, &event->attributes, error))
        return false;
    event->ibs = strcmp(pmu, "ibs_op") == 0      ? IBS_OP
                 : strcmp(pmu, "ibs_fetch") == 0 ? IBS_FETCH
                                                 : IBS_NONE;
    bool is_precise_access = strstr(terms, "mem-loads") || strstr(terms, "mem-stores");
    event->has_addresses = event->ibs == IBS_OP || is_precise_access;
    if (is_precise_access && !event->attributes.precise_ip)
        event->attributes.precise_ip = 2;
    return true;
}

static bool encode_spelling(const char *name, struct event *event, struct error *error)
{
    if (strchr(name, '/'))
        return encode_unit_event(name, event, error);
    return counter_find_generic(name, &event->attributes) ||
           pmu_find_event(name, &event->attributes) ||
           encode_with_libpfm(name, &event->attributes) ||
           fail_with_remedy(error, "name one that `perf list` shows here, such as cpu-clock",
                            "this machine has no event '%s'", name);
}

static bool encode(const char *name, struct event *event, struct error *error)
{
    for (size_t index = 0; index < LENGTH(portable_events); index++) {
        if (strcasecmp(name, portable_events[index].name) != 0)
            continue;
        for (const char *const *spelling = portable_events[index].spellings; *spelling; spelling++)
            if (encode_spelling(*spelling, event, error))
                return true;
        return fail_with_remedy(error,
                                "record on a processor that has it, outside a virtual machine",
                                "this machine has no event '%s'", name);
    }
    return encode_spelling(name, event, error);
}

// Cuts them off the name: the letters after the last colon, or after the closing slash.
static const char *take_modifiers(char *name, char letters[static 8])
{
    char *mark = strrchr(name, ':');
    if (!mark && strchr(name, '/') != strrchr(name, '/'))
        mark = strrchr(name, '/');
    size_t count = mark ? strspn(mark + 1, "ukp") : 0;
    if (!count || count >= 8 || mark[1 + count])
        return "";
    memcpy(letters, mark + 1, count + 1);
    mark[*mark == '/'] = '\0';
    return letters;
}

static bool parse_event(char *text, struct event *event, struct error *error)
{
    char *name = strsep(&text, "@");
    char *end = NULL;
    if (text && isdigit((unsigned char)*text))
        event->period = strtoull(text, &end, 10);
    if (text && (!event->period || event->period > INT64_MAX || *end))
        return fail_usage(error, "the period of %s must be a whole number above 0, not '%s'", name,
                          text);
    if (!*name || strlen(name) >= sizeof event->name)
        return fail_usage(error, "an event's name must have 1 to %zu characters",
                          sizeof event->name - 1);
    snprintf(event->name, sizeof event->name, "%s", name);
    char letters[8];
    const char *modifiers = take_modifiers(name, letters);
    if (!encode(name, event, error))
        return false;
    struct perf_event_attr *attributes = &event->attributes;
    if (!strchr(modifiers, 'u') != !strchr(modifiers, 'k')) {
        attributes->exclude_kernel = !strchr(modifiers, 'k');
        attributes->exclude_user = !strchr(modifiers, 'u');
    }
    if (strchr(modifiers, 'p'))
        attributes->precise_ip = strstr(modifiers, "ppp") ? 3 : strstr(modifiers, "pp") ? 2 : 1;
    return true;
}

static bool add_event(char *text, bool is_optional, struct event_list *events, struct error *error)
{
    struct event event = {.is_optional = is_optional};
    if (!parse_event(text, &event, error))
        return false;
    FOR_EACH (known, events)
        if (strcmp(known->name, event.name) == 0) {
            known->is_optional &= is_optional;
            known->period = event.period ? event.period : known->period;
            return true;
        }
    if (events->count == EVENT_LIMIT)
        return fail_usage(error, "at most %d events can be used at once", EVENT_LIMIT);
    array_push(events, event);
    return true;
}

// Like strsep at commas, but not at those between an event's slashes.
static char *next_item(char **rest)
{
    char *item = *rest;
    if (!item)
        return NULL;
    char *end = item;
    for (bool is_inside = false; *end && (is_inside || *end != ','); end++)
        is_inside ^= *end == '/';
    *rest = *end ? end + 1 : NULL;
    for (*end = '\0'; end > item && end[-1] == ' ';)
        *--end = '\0';
    return item + strspn(item, " ");
}

static bool add_item(char *item, struct event_list *events, struct error *error)
{
    for (size_t index = 0; index < LENGTH(presets); index++) {
        if (strcasecmp(item, presets[index].name) != 0)
            continue;
        AUTO_FREE char *members = memory_copy_text(presets[index].events);
        for (char *rest = members, *member; (member = next_item(&rest));)
            if (!add_event(member, true, events, error))
                return false;
        return true;
    }
    return add_event(item, false, events, error);
}

bool events_parse(const char *text, struct event_list *events, struct error *error)
{
    AUTO_FREE char *copy = memory_copy_text(text);
    for (char *rest = copy, *item; (item = next_item(&rest));)
        if (!add_item(item, events, error))
            return false;
    return true;
}

bool event_is_clock(const struct perf_event_attr *attributes)
{
    return attributes->type == PERF_TYPE_SOFTWARE &&
           (attributes->config == PERF_COUNT_SW_CPU_CLOCK ||
            attributes->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool event_explain(const struct event *event, int open_errno, struct error *error)
{
    switch (open_errno) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        return fail_with_remedy(error,
                                "run with CAP_PERFMON, or lower kernel.perf_event_paranoid; in a "
                                "container, allow perf_event_open",
                                "the kernel refuses access to the event '%s'", event->name);
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return fail_with_remedy(error,
                                "virtual machines often hide the processor's counters; cpu-clock "
                                "and page-faults work everywhere",
                                "this machine has no event '%s'", event->name);
    case EMFILE:
        return fail_with_remedy(error, "raise `ulimit -n`, or choose fewer events or cores",
                                "too many open files for the event '%s'", event->name);
    default:
        return fail_with_remedy(error,
                                "some events can only be counted, or only for the whole system",
                                "the kernel does not accept the event '%s' in this use: %s",
                                event->name, strerror(open_errno));
    }
}
