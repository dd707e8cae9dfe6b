#include "kernel/replay/history.h"

#include <sys/mman.h>
#include <xxhash.h>

// Past this, all is forgotten.
#define KEPT_LIMIT_BYTES ((size_t)2 << 30)
#define KEPT_LIMIT 65536

#define UNKNOWN_WRITES UINT64_MAX

struct kept_holes {
    struct holes holes;
    uint64_t digests[HOLE_LIMIT];
};

// A variable's value or a buffer's holes, after so many dispatches that could write to it.
struct kept {
    uint64_t writes;
    size_t size_bytes;
    void *contents;
};

static struct {
    struct map numbers;
    ARRAY(struct kept) all;
    size_t size_bytes;
} history;

static const void *find(uint64_t key, uint64_t writes, size_t size_bytes)
{
    const uint64_t *number = map_find(&history.numbers, key);
    const struct kept *kept = number ? &history.all.items[*number - 1] : NULL;
    return kept && kept->writes == writes && kept->size_bytes == size_bytes ? kept->contents : NULL;
}

static void keep(uint64_t key, uint64_t writes, const void *contents, size_t size_bytes)
{
    if (history.size_bytes > KEPT_LIMIT_BYTES || history.all.count == KEPT_LIMIT) {
        FOR_EACH (kept, &history.all)
            free(kept->contents);
        history.all.count = history.size_bytes = 0;
        map_free(&history.numbers);
    }
    struct kept *kept = MAP_ITEM(&history.numbers, &history.all, key, (struct kept){0});
    history.size_bytes += size_bytes - kept->size_bytes;
    free(kept->contents);
    *kept = (struct kept){writes, size_bytes,
                          memcpy(memory_allocate(size_bytes + 1, 1), contents, size_bytes)};
}

static uint64_t key_of(const struct snapshot *snapshot, const struct variable *variable)
{
    const char *symbol = variable->sharing.symbol;
    return XXH3_64bits_withSeed(symbol, strlen(symbol), snapshot->program_identity);
}

static bool can_change(const struct variable *variable)
{
    return variable->space == SPACE_GLOBAL && *variable->sharing.writers;
}

static uint64_t count_writes(const struct snapshot *snapshot, const struct variable *variable)
{
    uint64_t count = snapshot->program_identity ? 0 : UNKNOWN_WRITES;
    FOR_EACH (runs, &snapshot->earlier_runs)
        if (snapshot->program_identity && sharing_is_writer(&variable->sharing, runs->kernel))
            count += runs->count;
    return count;
}

// NULL where it is not known.
static const void *find_value(const struct snapshot *snapshot, const struct variable *variable)
{
    uint64_t writes = count_writes(snapshot, variable);
    return writes ? find(key_of(snapshot, variable), writes, variable->size_bytes)
                  : (const void *)variable->start;
}

const struct variable *history_find_unknown(const struct build *build,
                                            const struct snapshot *snapshot)
{
    FOR_EACH (variable, &build->variables)
        if (can_change(variable) && variable->sharing.is_read && !find_value(snapshot, variable))
            return variable;
    return NULL;
}

static bool refuse(const struct snapshot *snapshot, const struct variable *variable,
                   struct error *error)
{
    bool can_follow = snapshot->program_identity && !variable->sharing.holds_pointer;
    return fail_with_code(
        error, ERROR_UNKNOWN_VARIABLE,
        can_follow ? "have every dispatch up to this one replayed: `check --all`, or "
                     "`record --dispatch 1-N --all-groups`, without --kernel"
                   : "keep the value in a buffer",
        "it reads the program-scope variable %s, which an earlier dispatch may have changed, "
        "and OpenCL cannot tell its value",
        variable->name);
}

static uint64_t digest_of(const struct snapshot_memory *memory, const struct hole *hole)
{
    return XXH3_64bits(memory->before + hole->start, hole->end - hole->start);
}

// A hole whose contents have changed was written on the device, whatever the replay did.
static struct holes recall_holes(const struct snapshot_memory *memory)
{
    const struct kept_holes *kept =
        find(memory->identity, memory->earlier_dispatches, sizeof *kept);
    struct holes intact = {0};
    for (size_t index = 0; kept && index < HOLE_LIMIT; index++) {
        const struct hole *hole = &kept->holes.all[index];
        if (hole->end <= memory->size_bytes && digest_of(memory, hole) == kept->digests[index])
            holes_add(&intact, *hole);
    }
    return holes_common(&memory->holes, &intact);
}

bool history_recall(const struct build *build, struct snapshot *snapshot, struct legacy *legacy,
                    struct error *error)
{
    const struct variable *unknown = history_find_unknown(build, snapshot);
    if (unknown)
        return refuse(snapshot, unknown, error);
    FOR_EACH (memory, &snapshot->memories)
        if (memory->earlier_dispatches)
            memory->holes = recall_holes(memory);
    size_t holes_bytes = snapshot->memories.count * sizeof(struct holes);
    size_t size_bytes = holes_bytes + 1;
    FOR_EACH (variable, &build->variables)
        size_bytes += can_change(variable) ? variable->size_bytes : 0;
    uint8_t *shared =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail(error, "cannot start the replay: %m");
    *legacy = (struct legacy){(bool *)shared + holes_bytes, (struct holes *)shared,
                              shared + holes_bytes + 1, size_bytes};
    return true;
}

void history_set_variables(const struct build *build, const struct snapshot *snapshot)
{
    FOR_EACH (variable, &build->variables) {
        const void *value = can_change(variable) ? find_value(snapshot, variable) : NULL;
        if (value)
            memmove((void *)variable->start, value, variable->size_bytes);
    }
}

void history_leave_variables(const struct build *build, const struct legacy *legacy)
{
    uint8_t *next = legacy->variables;
    FOR_EACH (variable, &build->variables)
        if (can_change(variable))
            next = mempcpy(next, (const void *)variable->start, variable->size_bytes);
}

static void keep_variables(const struct build *build, const struct snapshot *snapshot,
                           const uint8_t *values)
{
    FOR_EACH (variable, &build->variables) {
        if (!can_change(variable))
            continue;
        // Each kernel numbers its regions in its own way, so a pointer means nothing to the next.
        if (sharing_is_writer(&variable->sharing, snapshot->kernel) &&
            !variable->sharing.holds_pointer && find_value(snapshot, variable))
            keep(key_of(snapshot, variable), count_writes(snapshot, variable) + 1, values,
                 variable->size_bytes);
        values += variable->size_bytes;
    }
}

static void keep_holes(const struct snapshot_memory *memory, const struct holes *left)
{
    struct kept_holes kept = {holes_common(left, &memory->holes)};
    if (!memory->identity || !holes_bytes(&kept.holes))
        return;
    for (size_t index = 0; index < HOLE_LIMIT; index++)
        kept.digests[index] = digest_of(memory, &kept.holes.all[index]);
    keep(memory->identity, memory->earlier_dispatches + 1, &kept, sizeof kept);
}

void history_keep(const struct build *build, const struct snapshot *snapshot, struct legacy *legacy)
{
    if (*legacy->is_whole) {
        keep_variables(build, snapshot, legacy->variables);
        for (size_t index = 0; index < snapshot->memories.count; index++)
            keep_holes(&snapshot->memories.items[index], &legacy->holes[index]);
    }
    munmap(legacy->holes, legacy->size_bytes);
}
