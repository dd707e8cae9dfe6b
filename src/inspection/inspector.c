#include "inspection/inspector.h"

#include "analysis/worker.h"
#include "base/clock.h"
#include "base/file.h"
#include "capture/replay_tables.h"
#include "inspection/faults.h"
#include "inspection/metrics.h"
#include "record/session.h"
#include "record/source.h"

#include <inttypes.h>
#include <xxhash.h>

// One replay on its way into the capture.
struct entry {
    struct inspector *inspector;
    const struct snapshot *snapshot;
    int64_t id;
    const char *latest_file; // lines come by file, and a header may be megabytes to hash
    int64_t latest_file_id;
};

static int64_t store_file(struct entry *entry, struct replay_place place)
{
    if (!*place.file)
        return 0;
    if (entry->latest_file && strcmp(entry->latest_file, place.file) == 0)
        return entry->latest_file_id;
    const struct snapshot_file *file = replay_place_file(entry->snapshot, place);
    struct bytes text = file ? (struct bytes){file->text, file->size} : (struct bytes){""};
    const char *name = replay_place_name(entry->snapshot, place, &entry->inspector->local_files);
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(text.data, text.size, XXH3_64bits(name, strlen(name)));
    struct intern_set *files = &entry->inspector->files;
    size_t known_count = files->entries.count;
    int64_t id =
        (int64_t)intern_bytes(files, &hash, sizeof hash) + 1 + entry->inspector->earlier_file_id;
    if (files->entries.count > known_count)
        CAPTURE_APPEND(entry->inspector->writer, &replay_files_table, {id}, {STORED_TEXT(name)},
                       {.bytes = text});
    entry->latest_file = place.file;
    return entry->latest_file_id = id;
}

static void store_line(struct entry *entry, const struct replay_line *line)
{
    int64_t file = store_file(entry, line->place);
    for (size_t counter = 0; counter < REPLAY_COUNTER_COUNT; counter++)
        if (line->counters[counter])
            CAPTURE_APPEND(entry->inspector->writer, &line_counts_table, {entry->id}, {file},
                           {line->place.line}, {STORED_TEXT(metric_kinds[counter].name)},
                           {(int64_t)line->counters[counter]});
}

static void store_finding(struct entry *entry, const struct replay_finding *finding)
{
    int64_t file = store_file(entry, finding->actor.place);
    int64_t other_file = store_file(entry, finding->other.place);
    struct item_text item = replay_actor_item(entry->snapshot, &finding->actor);
    struct item_text other_item =
        other_file ? replay_actor_item(entry->snapshot, &finding->other) : (struct item_text){""};
    CAPTURE_APPEND(entry->inspector->writer, &kernel_faults_table, {entry->id},
                   {STORED_TEXT(finding->rule)}, {STORED_TEXT(finding->message)},
                   {STORED_TEXT(finding->variable)}, {(int64_t)finding->count}, {file},
                   {finding->actor.place.line}, {STORED_TEXT(item.text)}, {other_file},
                   {finding->other.place.line}, {STORED_TEXT(other_item.text)});
}

static void store_totals(const struct entry *entry, struct dispatch_key key,
                         const struct modelled_machine *machine, const struct replay_result *result)
{
    const struct snapshot *snapshot = entry->snapshot;
    const struct replay_totals *totals = &result->totals;
    const char *output = totals->agreement == AGREEMENT_EXACT     ? "exact"
                         : totals->agreement == AGREEMENT_ROUNDED ? "rounded"
                         : totals->agreement == AGREEMENT_NONE    ? OUTPUT_DIFFERENT
                                                                  : "";
    const char *target = machine->target ? machine->target->name : "";
    AUTO(buffer_free) struct buffer assumed = {0};
    for (int64_t axis = 0; !snapshot->local_size[0] && axis < snapshot->dimensions; axis++)
        buffer_format(&assumed, "%s%" PRIu64, axis ? "x" : "", totals->local_size[axis]);
    // After its semicolon, a comparison quotes values.
    const char *comparison = result->comparison;
    bool withholds = *output && !entry->inspector->may_store_contents;
    struct bytes compared = {comparison, withholds ? strcspn(comparison, ";") : strlen(comparison)};
    uint64_t memory_bytes = 0;
    FOR_EACH (memory, &snapshot->memories)
        memory_bytes += memory->size_bytes;
    CAPTURE_APPEND(
        entry->inspector->writer, &replays_table, {entry->id}, {key.process}, {key.serial},
        {STORED_TEXT(snapshot->kernel)}, {snapshot->dispatch},
        {entry->inspector->purpose == REPLAY_CHECK}, [STORED_REPLAY_TARGET] = {STORED_TEXT(target)},
        {machine->sizes.wave_size}, {machine->sizes.sector_bytes},
        {machine->is_gpu ? machine->sizes.bank_count : 0}, {(int64_t)totals->work_items},
        {(int64_t)totals->waves}, {(int64_t)totals->groups}, {(int64_t)totals->replayed_groups},
        {STORED_TEXT(buffer_text(&assumed))}, {(int64_t)memory_bytes}, {STORED_TEXT(output)},
        {.bytes = compared}, {totals->compile_ns}, {totals->run_ns});
}

// The replay's own row comes last, so that a capture that is cut short has no half of one.
static void store_result(struct inspector *inspector, struct dispatch_key key,
                         const struct snapshot *snapshot, const struct modelled_machine *machine,
                         const struct replay_result *result)
{
    struct entry entry = {inspector, snapshot, ++inspector->latest_id};
    if (inspector->purpose == REPLAY_COUNT)
        FOR_EACH (line, &result->lines)
            store_line(&entry, line);
    FOR_EACH (finding, &result->findings)
        store_finding(&entry, finding);
    if (result->lines.count || result->findings.count)
        capture_writer_flush(inspector->writer);
    store_totals(&entry, key, machine, result);
}

void inspector_store_refusal(struct inspector *inspector, struct dispatch_key key,
                             const char *kernel, int64_t dispatch, const char *reason,
                             const char *remedy)
{
    if (inspector->writer)
        CAPTURE_APPEND(inspector->writer, &replays_table, {++inspector->latest_id}, {key.process},
                       {key.serial}, {STORED_TEXT(kernel)}, {dispatch},
                       {inspector->purpose == REPLAY_CHECK}, {STORED_TEXT(reason)},
                       {STORED_TEXT(remedy)});
}

void inspector_join(struct inspector *inspector, const struct recording *recording)
{
    if (!inspector->writer)
        local_files_offer_program(&inspector->local_files, recording->settings->command,
                                  recording->pid);
    inspector->writer = recording->writer;
}

bool inspector_replay(struct inspector *inspector, struct dispatch_key key,
                      const struct snapshot *snapshot, struct replay_result *result,
                      struct error *error)
{
    struct modelled_machine machine = modelled_machine_of(&snapshot->device, inspector->target);
    struct replay_settings settings = {
        .purpose = inspector->purpose,
        .machine = machine.sizes,
        .counts_every_group = inspector->counts_every_group,
        .time_limit_seconds = (inspector->time_limit_ns + NS_PER_SECOND - 1) / NS_PER_SECOND,
    };
    if (!replayer_run(&inspector->replayer, snapshot, &settings, result, error)) {
        inspector_store_refusal(inspector, key, snapshot->kernel, snapshot->dispatch,
                                error->message, error->remedy);
        return false;
    }
    if (inspector->writer)
        store_result(inspector, key, snapshot, &machine, result);
    return true;
}

bool inspector_can_replay(struct error *error)
{
    AUTO_FREE char *path = NULL;
    return file_find_companion(WORKER_NAME, &path, error);
}

void inspector_close(struct inspector *inspector)
{
    replayer_close(&inspector->replayer);
    local_files_free(&inspector->local_files);
    intern_free(&inspector->files);
}
