#include "model/snapshots.h"

#include "base/cursor.h"
#include "capture/snapshot_tables.h"

#include <sys/mman.h>

#define KEEP_REMEDY "record with --snapshot, and choose with --kernel and --dispatch"

static void build_serials(struct model *model, void *part)
{
    const struct commands *commands = model_commands(model);
    AUTO_FREE uint32_t *ids = memory_allocate(commands->all.count, sizeof *ids);
    FOR_EACH (command, &commands->all)
        if (command->stored_row < commands->all.count)
            ids[command->stored_row] = command->id;
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &commands_table);
    SCAN_EACH_ROW (row, &scan)
        if (scan.first_row + row < commands->all.count &&
            scan_integer(&scan, COMMAND_KIND, row) == KIND_KERNEL)
            *map_insert(part, key_in_process(scan_integer(&scan, COMMAND_PROCESS, row),
                                             scan_integer(&scan, COMMAND_SERIAL, row))) =
                ids[scan.first_row + row];
}

static void free_serials(void *part)
{
    map_free(part);
}

const struct device_command *model_command_with_serial(struct model *model, int64_t process,
                                                       int64_t serial)
{
    static const struct model_part part = {sizeof(struct map), build_serials, free_serials};
    const uint64_t *id = map_find(model_get(model, &part), key_in_process(process, serial));
    return id && *id ? &model_commands(model)->all.items[*id - 1] : NULL;
}

static int compare_snapshots(const void *first, const void *second)
{
    const struct recorded_snapshot *one = first;
    const struct recorded_snapshot *other = second;
    return COMPARE(one->command ? one->command->id : UINT32_MAX,
                   other->command ? other->command->id : UINT32_MAX)
               ?: COMPARE(one->stored_row, other->stored_row);
}

static void build_snapshots(struct model *model, void *part)
{
    struct recorded_snapshots *snapshots = part;
    struct arena *arena = &snapshots->arena;
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &snapshots_table);
    SCAN_EACH_ROW (row, &scan) {
        bool is_taken = !*scan_text(&scan, SNAPSHOT_REASON, row);
        struct recorded_snapshot snapshot = {
            model_command_with_serial(model, scan_integer(&scan, SNAPSHOT_PROCESS, row),
                                      scan_integer(&scan, SNAPSHOT_SERIAL, row)),
            arena_copy_text(arena, scan_text(&scan, SNAPSHOT_KERNEL, row)),
            scan_integer(&scan, SNAPSHOT_DISPATCH, row),
            amount_bounded(scan_integer(&scan, SNAPSHOT_MEMORY_BYTES, row)),
            is_taken && scan_integer(&scan, SNAPSHOT_FILE_BYTES, row) > 0,
            scan_integer(&scan, SNAPSHOT_HAS_RESULT, row) > 0,
            is_taken ? NULL : arena_copy_text(arena, scan_text(&scan, SNAPSHOT_REASON, row)),
            is_taken ? NULL : arena_copy_text(arena, scan_text(&scan, SNAPSHOT_REMEDY, row)),
            scan.first_row + row,
        };
        array_push(&snapshots->all, snapshot);
    }
    array_sort(&snapshots->all, compare_snapshots);
}

static void free_snapshots(void *part)
{
    struct recorded_snapshots *snapshots = part;
    array_free(&snapshots->all);
    arena_free(&snapshots->arena);
}

const struct recorded_snapshots *model_snapshots(struct model *model)
{
    static const struct model_part part = {sizeof(struct recorded_snapshots), build_snapshots,
                                           free_snapshots};
    return model_get(model, &part);
}

static bool write_blocks(struct capture *capture, struct cursor places, uint64_t file_bytes, int fd,
                         struct error *error)
{
    AUTO(scan_close) struct scan blocks = scan_open(capture, &snapshot_blocks_table);
    uint64_t block_count = capture_row_count(capture, &snapshot_blocks_table);
    for (uint64_t end_bytes = 0; places.remaining;) {
        struct block_place place = CURSOR_READ(&places, struct block_place);
        if (places.overran || place.block_row >= block_count)
            return fail(error, "a snapshot in %s is damaged: it lacks a block", capture->path);
        size_t row = scan_seek_row(&blocks, place.block_row);
        struct bytes block = scan_bytes(&blocks, SNAPSHOT_BLOCK_DATA, row);
        if (place.offset_bytes < end_bytes || place.offset_bytes > file_bytes ||
            block.size > file_bytes - place.offset_bytes)
            return fail(error, "a snapshot in %s is damaged: its blocks do not fit", capture->path);
        if (pwrite(fd, block.data, block.size, (off_t)place.offset_bytes) != (ssize_t)block.size)
            return fail(error, "cannot unpack a snapshot: %m");
        end_bytes = place.offset_bytes + block.size;
    }
    return capture_check(capture, error);
}

bool model_load_snapshot(struct model *model, const struct recorded_snapshot *recorded,
                         struct snapshot *snapshot, struct error *error)
{
    if (recorded->reason)
        return fail_with_remedy(error, recorded->remedy, "no snapshot of %s: %s", recorded->kernel,
                                recorded->reason);
    if (!recorded->is_kept)
        return fail_with_remedy(error, KEEP_REMEDY, "the snapshot of %s was not kept",
                                recorded->kernel);
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &snapshots_table);
    size_t row = scan_seek_row(&scan, recorded->stored_row);
    uint64_t file_bytes = (uint64_t)scan_integer(&scan, SNAPSHOT_FILE_BYTES, row);
    if (file_bytes > (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 2)
        return fail_with_remedy(error, "use a machine with more memory",
                                "the snapshot of %s takes %lu MiB, which is over half of this "
                                "machine's memory",
                                recorded->kernel, file_bytes >> 20);
    AUTO_CLOSE int fd = memfd_create("hetscope-snapshot", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, (off_t)file_bytes) != 0)
        return fail(error, "cannot make a file for a snapshot: %m");
    struct bytes places = scan_bytes(&scan, SNAPSHOT_PLACES, row);
    return write_blocks(model->capture, cursor_over(places.data, places.size), file_bytes, fd,
                        error) &&
           (!recorded->command || snapshot_set_command_id(fd, recorded->command->id, error)) &&
           snapshot_map(fd, snapshot, error);
}

bool model_find_snapshot(struct model *model, int64_t command_id, const char *kernel,
                         int64_t dispatch, const struct recorded_snapshot **out,
                         struct error *error)
{
    const struct recorded_snapshots *snapshots = model_snapshots(model);
    const struct recorded_snapshot *unavailable = NULL;
    bool has_kept = false;
    FOR_EACH (snapshot, &snapshots->all) {
        has_kept |= snapshot->is_kept;
        if ((command_id && (!snapshot->command || snapshot->command->id != command_id)) ||
            (kernel && strcmp(kernel, snapshot->kernel) != 0) ||
            (dispatch && dispatch != snapshot->dispatch))
            continue;
        *out = snapshot;
        if (snapshot->is_kept)
            return true;
        if (snapshot->reason && !unavailable)
            unavailable = snapshot;
    }
    if (unavailable)
        return fail_with_remedy(error, unavailable->remedy, "no snapshot of %s: %s",
                                unavailable->kernel, unavailable->reason);
    if (!has_kept)
        return fail_with_remedy(error, KEEP_REMEDY, "%s holds no snapshot", model->capture->path);
    return fail_with_remedy(error, "see those that it holds with `hetscope report snapshots`",
                            "%s holds no snapshot of that %s", model->capture->path,
                            command_id || dispatch ? "dispatch" : "kernel");
}
