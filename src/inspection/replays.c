#include "inspection/replays.h"

#include "capture/replay_tables.h"
#include "capture/scan.h"
#include "model/snapshots.h"
#include "table/units.h"

#include <inttypes.h>

#define DIFFERENCE_NOTE_LIMIT 3

struct reading {
    struct model *model;
    struct stored_replays *replays;
    struct map files;   // by id, to the address
    struct map indexes; // by a replay's id, to its index
};

static const char *kept(struct reading *reading, const char *text)
{
    return *text ? arena_copy_text(&reading->replays->arena, text) : NULL;
}

static void read_files(struct reading *reading)
{
    struct stored_replays *replays = reading->replays;
    AUTO(scan_close) struct scan scan = scan_open(reading->model->capture, &replay_files_table);
    SCAN_EACH_ROW (row, &scan) {
        struct kernel_file *file = arena_allocate(&replays->arena, sizeof *file);
        array_push(&replays->files, file);
        *file = (struct kernel_file){
            kept(reading, scan_text(&scan, REPLAY_FILE_NAME, row)) ?: "",
            source_text_index(kept(reading, scan_text(&scan, REPLAY_FILE_TEXT, row)) ?: ""),
            replays->files.count};
        *map_insert(&reading->files, scan_integer(&scan, REPLAY_FILE_ID, row)) = (uintptr_t)file;
    }
}

static const struct kernel_file *file_with_id(const struct reading *reading, int64_t id)
{
    const uint64_t *address = map_find(&reading->files, id);
    return address ? (const struct kernel_file *)(uintptr_t)*address : NULL;
}

// NULL where it is absent, or was not replayed.
static struct stored_replay *replay_with_id(const struct reading *reading, int64_t id)
{
    const uint64_t *index = map_find(&reading->indexes, id);
    struct stored_replay *replay = index ? &reading->replays->all.items[*index] : NULL;
    return replay && !replay->refusal ? replay : NULL;
}

static const char *doubt_of(struct reading *reading, const struct stored_replay *replay)
{
    AUTO(buffer_free) struct buffer text = {0};
    if (stored_replay_differs(replay))
        buffer_format(&text, "its output differs from the device's: %s",
                      replay->comparison ?: "no more is known");
    if (replay->replayed_groups < replay->groups)
        buffer_format(&text, "%sscaled up from %s of its %s groups; --all-groups replays them all",
                      text.size ? "; " : "", units_count(replay->replayed_groups).text,
                      units_count(replay->groups).text);
    return kept(reading, buffer_text(&text));
}

static int64_t amount_in(struct scan *scan, size_t column, size_t row)
{
    return GREATER(amount_bounded(scan_integer(scan, column, row)), 0);
}

static void read_figures(struct reading *reading, struct scan *scan, size_t row,
                         struct stored_replay *replay)
{
    replay->target = kept(reading, scan_text(scan, STORED_REPLAY_TARGET, row));
    replay->wave_size = GREATER(amount_in(scan, STORED_REPLAY_WAVE_SIZE, row), 1);
    replay->sector_bytes = GREATER(amount_in(scan, STORED_REPLAY_SECTOR_BYTES, row), 1);
    replay->bank_count = amount_in(scan, STORED_REPLAY_BANK_COUNT, row);
    replay->groups = amount_in(scan, STORED_REPLAY_GROUPS, row);
    replay->replayed_groups = amount_in(scan, STORED_REPLAY_REPLAYED_GROUPS, row);
    replay->assumed_size = kept(reading, scan_text(scan, STORED_REPLAY_ASSUMED_SIZE, row));
    replay->memory_bytes = amount_in(scan, STORED_REPLAY_MEMORY_BYTES, row);
    replay->output = kept(reading, scan_text(scan, STORED_REPLAY_OUTPUT, row));
    replay->comparison = kept(reading, scan_text(scan, STORED_REPLAY_COMPARISON, row));
    replay->compile_ns = amount_in(scan, STORED_REPLAY_COMPILE_TIME, row);
    replay->run_ns = amount_in(scan, STORED_REPLAY_RUN_TIME, row);
    replay->tally.values[METRIC_WORK_ITEMS] =
        (double)amount_in(scan, STORED_REPLAY_WORK_ITEMS, row);
    replay->tally.values[METRIC_WAVES] = (double)amount_in(scan, STORED_REPLAY_WAVES, row);
    replay->tally.values[METRIC_GROUPS] = (double)replay->groups;
    replay->doubt = doubt_of(reading, replay);
}

static void read_replays(struct reading *reading)
{
    AUTO(scan_close) struct scan scan = scan_open(reading->model->capture, &replays_table);
    SCAN_EACH_ROW (row, &scan) {
        struct stored_replay replay = {
            model_command_with_serial(reading->model,
                                      scan_integer(&scan, STORED_REPLAY_PROCESS, row),
                                      scan_integer(&scan, STORED_REPLAY_SERIAL, row)),
            kept(reading, scan_text(&scan, STORED_REPLAY_KERNEL, row)) ?: "",
            amount_in(&scan, STORED_REPLAY_DISPATCH, row),
            scan_integer(&scan, STORED_REPLAY_IS_CHECK, row) > 0,
            .id = scan_integer(&scan, STORED_REPLAY_ID, row),
        };
        if (replay.command && !command_is_kernel(replay.command))
            replay.command = NULL;
        const char *reason = scan_text(&scan, STORED_REPLAY_REASON, row);
        const char *remedy = scan_text(&scan, STORED_REPLAY_REMEDY, row);
        if (*reason) {
            AUTO_FREE char *both = memory_format("%s%s%s", reason, *remedy ? "; " : "", remedy);
            replay.doubt = replay.refusal = kept(reading, both);
            replay.tally = tally_unknown();
        } else {
            read_figures(reading, &scan, row, &replay);
        }
        array_push(&reading->replays->all, replay);
    }
}

static int compare_replays(const void *first_item, const void *second_item)
{
    const struct stored_replay *first = first_item;
    const struct stored_replay *second = second_item;
    return COMPARE(first->command ? first->command->id : UINT32_MAX,
                   second->command ? second->command->id : UINT32_MAX)
               ?: COMPARE(first->id, second->id);
}

struct tallied_line *tallied_lines_find(tallied_lines *lines, struct map *places,
                                        const struct kernel_file *file, int64_t line)
{
    line = file && line > 0 && line <= INT32_MAX ? line : 0;
    return MAP_ITEM(places, lines, (line ? file->index : 0) << 32 | (uint64_t)line,
                    (struct tallied_line){line ? file : NULL, line});
}

static int compare_lines(const void *first_item, const void *second_item)
{
    const struct tallied_line *first = first_item;
    const struct tallied_line *second = second_item;
    return COMPARE(first->file ? first->file->index : SIZE_MAX,
                   second->file ? second->file->index : SIZE_MAX)
               ?: COMPARE(first->line, second->line);
}

void tallied_lines_finish(tallied_lines *lines, bool has_banks)
{
    array_sort(lines, compare_lines);
    FOR_EACH (line, lines)
        tally_derive(&line->tally, has_banks);
}

static void read_counts(struct reading *reading)
{
    struct stored_replays *replays = reading->replays;
    AUTO(intern_free) struct intern_set names = {0};
    for (size_t counter = 0; counter < REPLAY_COUNTER_COUNT; counter++)
        intern_text(&names, metric_kinds[counter].name);
    AUTO_FREE struct map *places = memory_allocate(replays->all.count, sizeof *places);
    AUTO(scan_close) struct scan scan = scan_open(reading->model->capture, &line_counts_table);
    SCAN_EACH_ROW (row, &scan) {
        struct stored_replay *replay =
            replay_with_id(reading, scan_integer(&scan, LINE_COUNT_REPLAY, row));
        size_t counter = intern_text(&names, scan_text(&scan, LINE_COUNT_NAME, row));
        if (!replay || counter >= REPLAY_COUNTER_COUNT)
            continue;
        double value = (double)amount_in(&scan, LINE_COUNT_VALUE, row);
        replay->tally.values[counter] += value;
        tallied_lines_find(&replay->lines, &places[replay - replays->all.items],
                           file_with_id(reading, scan_integer(&scan, LINE_COUNT_FILE, row)),
                           scan_integer(&scan, LINE_COUNT_LINE, row))
            ->tally.values[counter] += value;
    }
    FOR_EACH (replay, &replays->all) {
        map_free(&places[replay - replays->all.items]);
        tallied_lines_finish(&replay->lines, replay->bank_count);
        tally_derive(&replay->tally, replay->bank_count);
    }
}

// A side is three columns, from its file's on. Its text is left in `text`.
static struct fault_side read_side(const struct reading *reading, struct scan *scan, size_t row,
                                   size_t column, struct faulty_line *place, struct buffer *text)
{
    place->file = file_with_id(reading, scan_integer(scan, column, row));
    place->line = amount_in(scan, column + 1, row);
    if (place->file)
        source_text_append_line(&place->file->text, place->line, text);
    return (struct fault_side){place->file ? place->file->name : NULL, place->line, text->data,
                               scan_text(scan, column + 2, row)};
}

static void read_faults(struct reading *reading)
{
    AUTO(scan_close) struct scan scan = scan_open(reading->model->capture, &kernel_faults_table);
    SCAN_EACH_ROW (row, &scan) {
        struct stored_replay *replay =
            replay_with_id(reading, scan_integer(&scan, KERNEL_FAULT_REPLAY, row));
        if (!replay)
            continue;
        replay->fault_count++;
        struct faulty_line places[] = {{replay}, {replay}};
        AUTO(buffer_free) struct buffer text = {0};
        AUTO(buffer_free) struct buffer other_text = {0};
        struct kernel_fault fault = {
            scan_text(&scan, KERNEL_FAULT_RULE, row),
            replay->kernel,
            replay->dispatch,
            replay->command,
            scan_text(&scan, KERNEL_FAULT_MESSAGE, row),
            scan_text(&scan, KERNEL_FAULT_VARIABLE, row),
            read_side(reading, &scan, row, KERNEL_FAULT_FILE, &places[0], &text),
            read_side(reading, &scan, row, KERNEL_FAULT_OTHER_FILE, &places[1], &other_text),
            amount_in(&scan, KERNEL_FAULT_COUNT, row),
        };
        bool is_new = faults_add(&reading->replays->faults, fault);
        for (size_t side = 0; is_new && side < LENGTH(places); side++)
            if (places[side].file)
                array_push(&reading->replays->faulty_lines, places[side]);
    }
}

static void build(struct model *model, void *part)
{
    struct stored_replays *replays = part;
    struct reading reading = {model, replays};
    read_files(&reading);
    read_replays(&reading);
    array_sort(&replays->all, compare_replays);
    FOR_EACH (replay, &replays->all) {
        *map_insert(&reading.indexes, replay->id) = replay - replays->all.items;
        if (replay->command && !replay->is_check)
            array_push(&replays->counts, replay);
    }
    read_counts(&reading);
    read_faults(&reading);
    map_free(&reading.files);
    map_free(&reading.indexes);
}

static void free_replays(void *part)
{
    struct stored_replays *replays = part;
    FOR_EACH (replay, &replays->all)
        array_free(&replay->lines);
    FOR_EACH (file, &replays->files)
        array_free(&(*file)->text.line_starts);
    array_free(&replays->all);
    array_free(&replays->counts);
    array_free(&replays->faulty_lines);
    array_free(&replays->files);
    faults_free(&replays->faults);
    arena_free(&replays->arena);
}

const struct stored_replays *model_replays(struct model *model)
{
    static const struct model_part part = {sizeof(struct stored_replays), build, free_replays};
    return model_get(model, &part);
}

const char *stored_replay_source(const struct stored_replay *replay)
{
    return replay->refusal                            ? "unavailable"
           : replay->replayed_groups < replay->groups ? "estimated"
                                                      : "modelled";
}

bool stored_replay_differs(const struct stored_replay *replay)
{
    return replay->output && strcmp(replay->output, OUTPUT_DIFFERENT) == 0;
}

bool stored_replay_matches(const struct stored_replay *replay, const struct filter *filter)
{
    return replay->command ? command_matches(replay->command, filter)
                           : filter_has_name(filter, replay->kernel);
}

static void note_machine(const struct stored_replay *replay, struct table *table)
{
    AUTO_FREE char *banks = replay->bank_count
                                ? memory_format("%" PRId64 " banks", replay->bank_count)
                                : memory_copy_text("no banks; --target models a GPU instead");
    table_note(table, "modelled for %s: waves of %" PRId64 ", sectors of %" PRId64 " bytes, %s",
               replay->target
                   ?: replay->bank_count ? "the device"
                                         : "the CPU",
               replay->wave_size, replay->sector_bytes, banks);
}

void replays_add_notes(struct model *model, const struct filter *filter, struct table *table)
{
    AUTO(intern_free) struct intern_set differing = {0};
    FOR_EACH (replay, &model_replays(model)->all) {
        if (replay->refusal || replay->is_check || !filter_has_name(filter, replay->kernel))
            continue;
        note_machine(replay, table);
        size_t noted_count = differing.entries.count;
        if (stored_replay_differs(replay) &&
            intern_text(&differing, replay->kernel) == noted_count &&
            noted_count < DIFFERENCE_NOTE_LIMIT)
            table_note(table,
                       "the replay of %s gave another output than the device, so its counts may "
                       "be off: %s; `hetscope check` looks for the cause",
                       replay->kernel, replay->comparison ?: "no more is known");
        if (replay->replayed_groups < replay->groups)
            table_note(table, "estimated: large dispatches are scaled up from a sample of their "
                              "groups; --all-groups replays them all");
        if (replay->assumed_size)
            table_note(table, "where the driver chose the group size, the replay assumed one; "
                              "the replays view says which");
        if (replay->fault_count)
            table_note(table, "a replay met a fault in its kernel; see the faults view");
        if (!replay->command)
            table_note(table, "some replays are of dispatches that the capture no longer holds, "
                              "and are left out; choose later ones with --dispatch");
    }
    if (differing.entries.count > DIFFERENCE_NOTE_LIMIT)
        table_note(table, "the replays view lists more kernels whose output differs (%zu)",
                   differing.entries.count - DIFFERENCE_NOTE_LIMIT);
}
