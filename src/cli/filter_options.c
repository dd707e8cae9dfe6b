#include "cli/filter_options.h"

#include <ctype.h>

#define AT(member) offsetof(struct filter_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(filter_options, "Filters",
    {"from", 0, OPTION_SECONDS, AT(from_ns), "S", "From S seconds into the capture"},
    {"to", 0, OPTION_SECONDS, AT(to_ns), "S", "Up to S seconds into the capture"},
    {"pid", 0, OPTION_TEXTS, AT(pids), "PID,...", "Only these processes"},
    {"tid", 0, OPTION_TEXTS, AT(tids), "TID,...", "Only these threads"},
    {"name", 0, OPTION_TEXT, AT(name), "TEXT", "Only names with TEXT in them, or that match a*b"},
    {"event", 0, OPTION_TEXT, AT(event), "E", "CPU samples of this event (default: the first)"});
// clang-format on

static bool parse_ids(const char *option, const struct text_list *texts, struct id_list *ids,
                      struct error *error)
{
    FOR_EACH (text, texts) {
        char *end = NULL;
        for (const char *next = *text; !end || *end; next = end + 1) {
            array_push(ids, strtoll(next, &end, 10));
            if (!isdigit((unsigned char)*next) || (*end && *end != ','))
                return fail_usage(error, "--%s takes numbers, such as 12,34, not '%s'", option,
                                  *text);
        }
    }
    return true;
}

bool filter_from_settings(const struct filter_settings *settings, struct filter *filter,
                          struct error *error)
{
    *filter = (struct filter){settings->from_ns, settings->to_ns, .name = settings->name,
                              settings->event};
    if (filter->from_ns > filter->to_ns)
        return fail_usage(error, "--from is later than --to");
    return parse_ids("pid", &settings->pids, &filter->pids, error) &&
           parse_ids("tid", &settings->tids, &filter->tids, error);
}

void filter_free(struct filter *filter)
{
    array_free(&filter->pids);
    array_free(&filter->tids);
}
