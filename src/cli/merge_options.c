#include "cli/merge_options.h"

#include "model/merge.h"

#define AT(member) offsetof(struct merge_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(merge_options, "Several captures",
    {"together", 0, OPTION_FLAG, AT(is_together), NULL,
     "Take them as one run (default for the ranks of one job)"},
    {"apart", 0, OPTION_FLAG, AT(is_apart), NULL, "Take each by itself (default otherwise)"});
// clang-format on

bool merge_if_wanted(struct merge_settings settings, char *const *paths, struct model **out,
                     struct error *error)
{
    *out = NULL;
    if (settings.is_together && settings.is_apart)
        return fail_usage(error, "give either --together or --apart, not both");
    size_t path_count = 0;
    while (paths[path_count])
        path_count++;
    if (settings.is_apart || path_count < (settings.is_together ? 1 : 2))
        return true;
    AUTO(members_close) member_list members = {0};
    if (!members_open(paths, path_count, &members, error))
        return false;
    const char *doubt;
    if (settings.is_together || members_are_one_job(&members, &doubt))
        return model_merge(&members, out, error);
    if (doubt)
        fprintf(stderr, "hetscope: %s, so each is taken by itself; see --together\n", doubt);
    return true;
}
