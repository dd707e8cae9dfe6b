#include "model/merge.h"

#include "base/file.h"
#include "capture/cpu_tables.h"
#include "capture/opencl_tables.h"
#include "capture/replay_tables.h"
#include "capture/run_tables.h"
#include "capture/scan.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

// So that no capture can push the identifiers of the next out of range.
#define PROCESS_ID_LIMIT (INT64_C(1) << 22)
#define CALL_ID_LIMIT (INT64_C(1) << 39)

// Each capture keeps a descriptor, and the usual soft limit is 1,024.
static void allow_descriptors(size_t count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= 4 * count + 256)
        return;
    limit.rlim_cur = LESSER(limit.rlim_max, (rlim_t)(4 * count + 256));
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool members_open(char *const *paths, size_t path_count, member_list *members, struct error *error)
{
    allow_descriptors(path_count);
    for (size_t index = 0; index < path_count; index++) {
        struct model *model;
        if (!model_open(paths[index], &model, error))
            return false;
        const struct run *run = model_run(model);
        array_push(members,
                   (struct member){model, run_fact_number(run, "rank"), run_fact(run, "host")});
    }
    return true;
}

void members_close(member_list *members)
{
    FOR_EACH (member, members) {
        model_close(member->model);
        for (size_t index = 0; index < DICTIONARY_COUNT; index++)
            array_free(&member->new_ids[index]);
    }
    array_free(members);
}

static bool agree_on(const struct member *first, const struct member *second, const char *fact)
{
    return strcmp(run_fact(model_run(first->model), fact) ?: "",
                  run_fact(model_run(second->model), fact) ?: "") == 0;
}

bool members_are_one_job(const member_list *members, const char **doubt)
{
    *doubt = NULL;
    FOR_EACH (member, members)
        if (member->rank == NULL_INTEGER)
            return false;
    AUTO(map_free) struct map ranks = {0};
    FOR_EACH (member, members) {
        if (!agree_on(member, members->items, "job") ||
            !agree_on(member, members->items, "rank_count"))
            *doubt = "the captures are of different launches";
        else if ((*map_insert(&ranks, (uint64_t)member->rank))++)
            *doubt = "two of the captures have the same rank";
    }
    return !*doubt;
}

static bool check_distinct(const member_list *members, struct error *error)
{
    AUTO(intern_free) struct intern_set files = {0};
    FOR_EACH (member, members) {
        struct stat status = {0};
        fstat(member->model->capture->fd, &status);
        uint64_t key[] = {status.st_dev, status.st_ino};
        if (intern_bytes(&files, key, sizeof key) != (size_t)(member - members->items))
            return fail_usage(error, "%s is named twice, and would count twice",
                              member->model->capture->path);
    }
    return true;
}

static int compare_ranks(const void *first, const void *second)
{
    return COMPARE(((const struct member *)first)->rank, ((const struct member *)second)->rank);
}

typedef ARRAY(int64_t) task_ids;

static void collect_ids(const struct member *member, const struct stored_table *table,
                        size_t column, struct map *seen, task_ids *ids)
{
    AUTO(scan_close) struct scan scan = scan_open(member->model->capture, table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t id = scan_integer(&scan, column, row);
        if (id > 0 && id < MERGE_ID_STEP && !(*map_insert(seen, (uint64_t)id))++)
            array_push(ids, id);
    }
}

static bool is_any_taken(const struct merge *merge, const task_ids *ids, int64_t offset)
{
    FOR_EACH (id, ids)
        if (map_find(&merge->member_by_task, (uint64_t)(*id + offset)))
            return true;
    return false;
}

// Ids stay as they are wherever they can, as they do on one host.
static void place_tasks(struct merge *merge, struct member *member)
{
    AUTO(map_free) struct map seen = {0};
    AUTO(array_free) task_ids ids = {0};
    collect_ids(member, &processes_table, PROCESS_PID, &seen, &ids);
    collect_ids(member, &tasks_table, TASK_PID, &seen, &ids);
    collect_ids(member, &tasks_table, TASK_TID, &seen, &ids);
    collect_ids(member, &thread_names_table, THREAD_NAME_TID, &seen, &ids);
    if (!capture_row_count(member->model->capture, &tasks_table))
        collect_ids(member, &samples_table, SAMPLE_PID, &seen, &ids);
    int64_t pid = run_fact_number(model_run(member->model), "pid");
    if (pid > 0 && pid < MERGE_ID_STEP)
        array_push(&ids, pid);
    while (is_any_taken(merge, &ids, member->task_offset))
        member->task_offset += MERGE_ID_STEP;
    FOR_EACH (id, &ids)
        *map_insert(&merge->member_by_task, (uint64_t)(*id + member->task_offset)) =
            (uint64_t)(member - merge->members.items);
}

static int64_t largest(const struct member *member, const struct stored_table *table, size_t column,
                       int64_t limit)
{
    int64_t most = 0;
    AUTO(scan_close) struct scan scan = scan_open(member->model->capture, table);
    while (scan_next(&scan)) {
        const int64_t *values = scan_integers(&scan, column);
        for (size_t row = 0; row < scan.row_count; row++)
            most = GREATER(most, values[row]);
    }
    return LESSER(most, limit);
}

static void place_identifiers(struct merge *merge)
{
    int64_t process_offset = 0;
    int64_t call_offset = 0;
    int64_t replay_offset = 0;
    FOR_EACH (member, &merge->members) {
        place_tasks(merge, member);
        member->process_offset = process_offset;
        member->call_offset = call_offset;
        member->replay_offset = replay_offset;
        member->counter_device_offset = (member - merge->members.items) * COUNTED_DEVICE_LIMIT;
        replay_offset += largest(member, &replays_table, STORED_REPLAY_ID, CALL_ID_LIMIT);
        process_offset += largest(member, &processes_table, PROCESS_ID, PROCESS_ID_LIMIT) + 1;
        // A command may outlast its call, in a capture that was cut short.
        call_offset += GREATER(largest(member, &calls_table, CALL_ID, CALL_ID_LIMIT),
                               largest(member, &commands_table, COMMAND_CALL_ID, CALL_ID_LIMIT));
    }
}

static bool write_own_tables(struct merge *merge, int fd, struct error *error)
{
    AUTO(capture_writer_free_at_exit)
    struct capture_writer *writer = capture_writer_new(fd, "the merged capture");
    merge_write_run(merge, writer);
    merge_write_dictionaries(merge, writer);
    FOR_EACH (member, &merge->members)
        if (!capture_check(member->model->capture, error))
            return false;
    return capture_writer_finish(writer, error);
}

DEFINE_CLEANUP(struct merge, merge_free)

bool model_merge(member_list *members, struct model **out, struct error *error)
{
    AUTO(merge_free_at_exit) struct merge *merge = NEW(struct merge);
    merge->members = *members;
    *members = (member_list){0};
    if (!check_distinct(&merge->members, error))
        return false;
    merge->has_ranks = members_are_one_job(&merge->members, &merge->doubt);
    FOR_EACH (member, &merge->members)
        member->rank = merge->has_ranks ? member->rank : member - merge->members.items;
    array_sort(&merge->members, compare_ranks);
    merge_set_clocks(merge);
    place_identifiers(merge);
    AUTO_CLOSE int fd = memfd_create("merged", MFD_CLOEXEC);
    AUTO_FREE char *path = file_descriptor_path(fd);
    if (!write_own_tables(merge, fd, error) || !model_open(path, out, error))
        return false;
    struct capture *merged = (*out)->capture;
    free(merged->path);
    merged->path = memory_format("%s and %zu more", merge->members.items->model->capture->path,
                                 merge->members.count - 1);
    merge_lend_tables(merge, merged);
    (*out)->merge = TAKE(merge);
    return true;
}

bool model_open_together(char *const *paths, size_t path_count, struct model **out,
                         struct error *error)
{
    if (path_count == 1)
        return model_open(*paths, out, error);
    AUTO(members_close) member_list members = {0};
    return members_open(paths, path_count, &members, error) && model_merge(&members, out, error);
}

void merge_free(struct merge *merge)
{
    members_close(&merge->members);
    map_free(&merge->member_by_task);
    arena_free(&merge->arena);
    free(merge);
}

const struct member *merge_member_of(const struct merge *merge, int64_t pid)
{
    const uint64_t *index = map_find(&merge->member_by_task, (uint64_t)pid);
    return index ? &merge->members.items[*index] : NULL;
}

char *merge_label(const struct model *model, int64_t pid)
{
    const struct member *member = model->merge ? merge_member_of(model->merge, pid) : NULL;
    if (!member)
        return memory_copy_text("");
    return model->merge->has_ranks ? memory_format("Rank %" PRId64 ": ", member->rank)
                                   : memory_format("%s: ", basename(member->model->capture->path));
}

static bool narrow_ids(const struct merge *merge, const struct member *member,
                       const struct id_list *ids, struct id_list *own)
{
    FOR_EACH (id, ids)
        if (merge_member_of(merge, *id) == member)
            array_push(own, *id - member->task_offset);
    return own->count || !ids->count;
}

bool merge_narrow_filter(const struct merge *merge, const struct member *member,
                         const struct filter *filter, struct filter *own)
{
    *own = (struct filter){filter->from_ns - member->offset_ns, filter->to_ns - member->offset_ns,
                           .name = filter->name, filter->event};
    if (filter->to_ns == INT64_MAX)
        own->to_ns = INT64_MAX;
    return narrow_ids(merge, member, &filter->pids, &own->pids) &&
           narrow_ids(merge, member, &filter->tids, &own->tids);
}
