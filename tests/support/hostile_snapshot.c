#include "support/hostile_snapshot.h"

#include "base/cursor.h"
#include "snapshot/layout.h"

struct snapshot hostile_snapshot_sample(void)
{
    static const uint8_t before[5000] = {1, 2, 3, [4999] = 4};
    static const uint8_t after[5000] = {5, [4999] = 6};
    struct snapshot snapshot = {.command_id = 7,
                                .dispatch = 4,
                                .kernel = "blur",
                                .dimensions = 2,
                                .global_size = {64, 32, 1},
                                .local_size = {8, 8, 1},
                                .device = {.name = "a device", .wave_size = 32}};
    struct snapshot_unit *unit =
        array_push(&snapshot.units, (struct snapshot_unit){{"program-1.cl", "source", 6}, "-DX"});
    array_push(&unit->headers, (struct snapshot_file){"inc/a.h", "", 0});
    array_push(&unit->headers, (struct snapshot_file){"b.h", "header", 6});
    array_push(&snapshot.earlier_runs, (struct snapshot_runs){"first", 3});
    array_push(&snapshot.memories, (struct snapshot_memory){"Buffer#1", 5000, 0, before, after});
    array_push(&snapshot.memories, (struct snapshot_memory){"Image#2", 96, 0, before,
                                                            .holes = {{{8, 16}, {95, 96}}}, 2, 7});
    array_push(&snapshot.arguments, (struct snapshot_argument){SNAPSHOT_VALUE, 3, "abc"});
    array_push(&snapshot.arguments,
               (struct snapshot_argument){SNAPSHOT_BUFFER, 4000, .offset_bytes = 1000});
    array_push(&snapshot.arguments,
               (struct snapshot_argument){SNAPSHOT_IMAGE, 96, .memory = 1,
                                          .image = {0, 0, 0, 4, {4, 3, 2}, {4, 16, 48}}});
    return snapshot;
}

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void read_view(const struct snapshot *snapshot, const struct snapshot_argument *argument)
{
    require(argument->memory < snapshot->memories.count);
    const struct snapshot_memory *memory = &snapshot->memories.items[argument->memory];
    require((__uint128_t)argument->offset_bytes + argument->size_bytes <= memory->size_bytes);
    __int128_t last = argument->image.pixel_bytes;
    for (int axis = 0; axis < 3; axis++)
        last += (__int128_t)(argument->image.size[axis] - 1UL) * argument->image.pitch_bytes[axis];
    require(argument->kind != SNAPSHOT_IMAGE || (last > 0 && last <= argument->size_bytes));
}

bool hostile_snapshot_read(int fd)
{
    struct error error;
    AUTO(snapshot_free) struct snapshot snapshot = {0};
    if (!snapshot_map(fd, &snapshot, &error))
        return false;
    FOR_EACH (argument, &snapshot.arguments)
        if (argument->kind == SNAPSHOT_BUFFER || argument->kind == SNAPSHOT_IMAGE)
            read_view(&snapshot, argument);
    // Writing it anew reads all that it points to.
    snapshot.dispatch ^= 1;
    AUTO_CLOSE int copy_fd = -1;
    AUTO(snapshot_free) struct snapshot copy = {0};
    require(snapshot_share(&snapshot, &copy_fd, &error) && snapshot_map(copy_fd, &copy, &error));
    return true;
}

bool hostile_snapshot_scribble(const uint8_t *data, size_t size)
{
    struct error error;
    AUTO(snapshot_free) struct snapshot sample = hostile_snapshot_sample();
    AUTO_CLOSE int fd = -1;
    require(snapshot_share(&sample, &fd, &error));
    uint64_t word_count = snapshot_measure(&sample).description_bytes / sizeof(uint64_t);
    for (struct cursor cursor = cursor_over(data, size); cursor.remaining;) {
        uint64_t place = CURSOR_READ(&cursor, uint8_t) % word_count;
        int64_t small = (int64_t)CURSOR_READ(&cursor, int8_t);
        uint64_t word = (uint64_t)small << CURSOR_READ(&cursor, uint8_t) % 64;
        require(pwrite(fd, &word, sizeof word, (off_t)(place * sizeof word)) == sizeof word);
    }
    return hostile_snapshot_read(fd);
}
