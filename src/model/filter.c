#include "model/filter.h"

#include <fnmatch.h>
#include <string.h>

static bool lets_through(const struct id_list *list, int64_t id)
{
    for (size_t index = 0; index < list->count; index++)
        if (list->items[index] == id)
            return true;
    return !list->count;
}

bool filter_has_process(const struct filter *filter, int64_t pid)
{
    return lets_through(&filter->pids, pid);
}

bool filter_has_thread(const struct filter *filter, int64_t pid, int64_t tid)
{
    return lets_through(&filter->pids, pid) && lets_through(&filter->tids, tid);
}

bool filter_has_name(const struct filter *filter, const char *name)
{
    if (!filter->name || strcmp(filter->name, name) == 0)
        return true;
    if (strpbrk(filter->name, "*?["))
        return fnmatch(filter->name, name, FNM_CASEFOLD) == 0;
    return strcasestr(name, filter->name);
}
