#include "model/counterparts.h"

#include "base/sort.h"

struct named_thread {
    int64_t tid;
    const char *name; // empty for one that is named after its program, which may be renamed
};

typedef ARRAY(struct named_thread) named_threads;

static int compare_ids(const void *first, const void *second)
{
    return COMPARE(((const struct named_thread *)first)->tid,
                   ((const struct named_thread *)second)->tid);
}

static named_threads threads_of(const struct run *run)
{
    named_threads threads = {0};
    for (size_t index = 0; index < run->thread_names.capacity; index++) {
        const struct map_entry *entry = &run->thread_names.entries[index];
        if (!entry->is_used)
            continue;
        int64_t pid = (int64_t)(entry->key >> 32);
        const char *name = interned_text(&run->texts, entry->value);
        bool is_own = strcmp(name, run_thread_name(run, pid, pid) ?: "") != 0;
        array_push(&threads, (struct named_thread){(uint32_t)entry->key, is_own ? name : ""});
    }
    array_sort(&threads, compare_ids);
    return threads;
}

static const struct named_thread *counterpart_of(const named_threads *ours, int64_t tid,
                                                 const named_threads *theirs)
{
    const struct named_thread *wanted = NULL;
    FOR_EACH (thread, ours)
        if (thread->tid == tid)
            wanted = thread;
    if (!wanted)
        return NULL;
    size_t earlier_count = 0;
    for (const struct named_thread *thread = ours->items; thread < wanted; thread++)
        earlier_count += strcmp(thread->name, wanted->name) == 0;
    FOR_EACH (thread, theirs)
        if (strcmp(thread->name, wanted->name) == 0 && !earlier_count--)
            return thread;
    return NULL;
}

bool counterparts_find(const struct run *run, const struct id_list *tids, const struct run *other,
                       struct id_list *found, struct error *error)
{
    AUTO(array_free) named_threads ours = threads_of(run);
    AUTO(array_free) named_threads theirs = threads_of(other);
    FOR_EACH (tid, tids) {
        const struct named_thread *counterpart = counterpart_of(&ours, *tid, &theirs);
        if (!counterpart && run != other)
            return fail_with_remedy(error, "choose other threads, or none",
                                    "the other run has no thread like %ld, by name and order",
                                    *tid);
        array_push(found, counterpart ? counterpart->tid : *tid);
    }
    return true;
}
