#include "record/snapshots/keep.h"

#include "capture/snapshot_tables.h"
#include "snapshot/layout.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct keeping {
    struct keeper *keeper;
    ARRAY(struct block_place) places;
};

static bool is_zero(const char *data, size_t size)
{
    return !data[0] && memcmp(data, data + 1, size - 1) == 0;
}

static void keep_piece(void *context, const struct snapshot_piece *piece)
{
    struct keeping *keeping = context;
    struct intern_set *blocks = &keeping->keeper->blocks;
    for (size_t done = 0; done < piece->size_bytes; done += SNAPSHOT_BLOCK_BYTES) {
        struct bytes block = {(const char *)piece->data + done,
                              LESSER(piece->size_bytes - done, SNAPSHOT_BLOCK_BYTES)};
        if (is_zero(block.data, block.size))
            continue;
        XXH128_hash_t hash = XXH3_128bits(block.data, block.size);
        size_t count = blocks->entries.count;
        size_t row = intern_bytes(blocks, &hash, sizeof hash);
        if (row == count)
            CAPTURE_APPEND(keeping->keeper->writer, &snapshot_blocks_table, {.bytes = block});
        array_push(&keeping->places, (struct block_place){piece->offset_bytes + done, row});
    }
}

static int compare_places(const void *first, const void *second)
{
    return COMPARE(((const struct block_place *)first)->offset_bytes,
                   ((const struct block_place *)second)->offset_bytes);
}

// Gives the size of its file.
static int64_t keep_contents(struct keeping *keeping, const struct snapshot *snapshot)
{
    struct snapshot_layout layout = snapshot_measure(snapshot);
    AUTO_FREE uint64_t *description = memory_allocate(layout.description_bytes, 1);
    snapshot_lay_out(snapshot, description, keep_piece, keeping);
    keep_piece(keeping, &(struct snapshot_piece){0, description, layout.description_bytes});
    array_sort(&keeping->places, compare_places);
    // A capture that is cut short must not have a row without its blocks.
    capture_writer_flush(keeping->keeper->writer);
    return (int64_t)layout.file_bytes;
}

void keeper_add(struct keeper *keeper, const struct spooled_snapshot *entry, bool is_slowed,
                const struct snapshot *snapshot)
{
    struct keeping keeping = {keeper};
    int64_t file_bytes = snapshot && keeper->keeps_contents ? keep_contents(&keeping, snapshot) : 0;
    int64_t memory_bytes = snapshot ? 0 : NULL_INTEGER;
    bool has_result = snapshot;
    for (size_t index = 0; snapshot && index < snapshot->memories.count; index++) {
        memory_bytes += (int64_t)snapshot->memories.items[index].size_bytes;
        has_result &= snapshot->memories.items[index].after != NULL;
    }
    const char *reason = entry->reason ? entry->reason : "";
    const char *remedy = entry->remedy ? entry->remedy : "";
    struct bytes places = {keeping.places.items, keeping.places.count * sizeof(struct block_place)};
    CAPTURE_APPEND(keeper->writer, &snapshots_table, {entry->key.process}, {entry->key.serial},
                   {STORED_TEXT(entry->kernel)}, {entry->dispatch}, {is_slowed}, {memory_bytes},
                   {has_result}, {STORED_TEXT(reason)}, {STORED_TEXT(remedy)}, {file_bytes},
                   {.bytes = places});
    array_free(&keeping.places);
}
