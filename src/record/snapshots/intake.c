#include "record/snapshots/intake.h"

#include "capture/run_tables.h"
#include "protocol/channel.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define NVIDIA_VENDOR_ID 0x10de
#define LIMIT_LIMIT_MIB (INT64_C(1) << 20)

static bool parse_dispatches(struct intake *intake, const char *text, struct error *error)
{
    char *end = (char *)text;
    intake->first = intake->last = isdigit((unsigned char)*text) ? strtoll(text, &end, 10) : 0;
    if (*end == '-')
        intake->last = isdigit((unsigned char)*++end) ? strtoll(end, &end, 10) : INT64_MAX;
    return (!*end && intake->first >= 1 && intake->last >= intake->first) ||
           fail_usage(error, "--dispatch takes N, N-M or N-, counting from 1, not '%s'", text);
}

bool intake_begin(struct intake *intake, struct recording *recording, struct error *error)
{
    const struct snapshot_options *options = &recording->settings->snapshots;
    *intake = (struct intake){recording, options, options->takes_all, INT64_MAX,
                              .keeper = {recording->writer, options->keeps_contents}};
    if (options->limit_mib > LIMIT_LIMIT_MIB)
        return fail_usage(error, "--snapshot-limit is in MiB, and at most 1048576");
    FOR_EACH (list, &options->kernels) {
        char *rest = arena_copy_text(&intake->spool.arena, *list);
        for (char *pattern; (pattern = strtok_r(rest, ", ", &rest));)
            array_push(&intake->patterns, pattern);
    }
    FOR_EACH (setting, &options->sources)
        if (!given_source_parse(*setting, array_push(&intake->sources, (struct given_source){0}),
                                error))
            return false;
    return !options->dispatches || parse_dispatches(intake, options->dispatches, error);
}

static size_t census_of(struct intake *intake, const char *kernel)
{
    size_t index = intern_text(&intake->kernel_names, kernel);
    if (index < intake->spool.kernels.count)
        return index;
    struct kernel_census census = {interned_text(&intake->kernel_names, index),
                                   !intake->patterns.count};
    FOR_EACH (pattern, &intake->patterns)
        census.is_chosen |= fnmatch(*pattern, kernel, 0) == 0;
    array_push(&intake->spool.kernels, census);
    return index;
}

static void take_kernel(struct intake *intake, int memory_fd)
{
    size_t size_bytes;
    struct kernel_tally *tally = shared_memory_map(memory_fd, NULL, &size_bytes);
    if (tally && size_bytes != sizeof *tally)
        munmap(TAKE(tally), size_bytes);
    if (!tally)
        return;
    char name[KERNEL_NAME_BYTES] = "";
    memcpy(name, tally->name, sizeof name - 1);
    const struct snapshot_options *options = intake->options;
    size_t census = census_of(intake, name);
    array_push(&intake->tallies, (struct counted_kernel){census, tally});
    tally->first = intake->first;
    tally->last = intake->last;
    tally->wants_result = options->keeps_contents || options->spools_contents;
    tally->may_lack_source = intake->sources.count > 0;
    tally->limit_bytes = (uint64_t)(options->limit_mib ?: SNAPSHOT_DEFAULT_LIMIT_MIB) << 20;
    if (options->skips_counted_devices && intake->recording->has_hardware_counters &&
        !options->keeps_contents)
        tally->skipped_vendor = NVIDIA_VENDOR_ID;
    tally->is_chosen = intake->spool.kernels.items[census].is_chosen;
}

static const struct named_program *name_program(struct intake *intake, int64_t process,
                                                const char *kernels,
                                                const struct snapshot *snapshot)
{
    FOR_EACH (program, &intake->programs)
        if (program->process == process && strcmp(program->label, snapshot->program) == 0)
            return program;
    FOR_EACH (given, &intake->sources) {
        if (!given_source_matches(given, snapshot, kernels))
            continue;
        struct named_program program = {process,
                                        arena_copy_text(&intake->spool.arena, snapshot->program)};
        const char *own_options = snapshot->units.count ? snapshot->units.items[0].options : "";
        given_source_fill(given, given->options ?: own_options, &program.unit);
        return array_push(&intake->programs, program);
    }
    return NULL;
}

static bool supply_source(struct intake *intake, int64_t process, const char *kernels,
                          struct snapshot *snapshot, struct error *error)
{
    bool has_source = snapshot->units.count;
    FOR_EACH (unit, &snapshot->units)
        has_source &= unit->source.size > 0;
    const struct named_program *program =
        has_source ? NULL : name_program(intake, process, kernels, snapshot);
    if (!program) {
        AUTO_FREE char *remedy = memory_format(NO_SOURCE_REMEDY, snapshot->kernel);
        return has_source ||
               fail_with_code(error, ERROR_NO_SOURCE, remedy, NO_SOURCE_REASON, snapshot->program);
    }
    FOR_EACH (unit, &snapshot->units)
        array_free(&unit->headers);
    snapshot->units.count = 0;
    struct snapshot_unit *unit = array_push(
        &snapshot->units, (struct snapshot_unit){program->unit.source, program->unit.options});
    FOR_EACH (header, &program->unit.headers)
        array_push(&unit->headers, *header);
    return true;
}

static bool read_label(int memory_fd, struct parcel_label *label, bool *has_snapshot)
{
    struct stat status;
    int seals = fcntl(memory_fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory_fd, &status) != 0 ||
        pread(memory_fd, label, sizeof *label, status.st_size - (off_t)sizeof *label) !=
            sizeof *label)
        return false;
    label->kernel[sizeof label->kernel - 1] = '\0';
    label->reason[sizeof label->reason - 1] = '\0';
    label->remedy[sizeof label->remedy - 1] = '\0';
    label->siblings[sizeof label->siblings - 1] = '\0';
    *has_snapshot = status.st_size > (off_t)sizeof *label;
    return true;
}

static bool unpack(struct intake *intake, int64_t process, int memory_fd,
                   const struct parcel_label *label, struct snapshot *snapshot, struct error *error)
{
    if (*label->reason)
        return fail_with_code(error, (enum error_code)label->error_code, label->remedy, "%s",
                              label->reason);
    return snapshot_map(memory_fd, snapshot, error) &&
           supply_source(intake, process, label->siblings, snapshot, error);
}

static void take_before(struct intake *intake, int64_t process, int memory_fd)
{
    struct parcel_label label;
    if (!read_label(memory_fd, &label, &(bool){false}))
        return;
    struct dispatch_key key = {process, label.serial};
    array_push(&intake->open, (struct open_parcel){key, fcntl(memory_fd, F_DUPFD_CLOEXEC, 0)});
    AUTO(snapshot_free) struct snapshot snapshot = {0};
    struct error error; // comes again with the result
    if (intake->options->on_held && unpack(intake, process, memory_fd, &label, &snapshot, &error))
        intake->options->on_held(intake->options->context, intake->recording, key, &snapshot);
}

static void note_unavailable(struct intake *intake, struct spooled_snapshot *entry,
                             struct kernel_census *census, const struct error *error)
{
    entry->reason = arena_copy_text(&intake->spool.arena, error->message);
    entry->remedy = arena_copy_text(&intake->spool.arena, error->remedy);
    if (!census->unavailable++) {
        census->reason = entry->reason;
        census->remedy = entry->remedy;
    }
    AUTO_FREE char *reason = memory_format("no snapshot of %s: %s", entry->kernel, entry->reason);
    AUTO_FREE char *remedy = memory_format(NO_SOURCE_REMEDY, "KERNEL");
    // A cache of binaries strikes all of a program's kernels, and that is told once.
    bool lacks_source = error->code == ERROR_NO_SOURCE;
    capture_add_gap(intake->recording->writer, "snapshots",
                    lacks_source ? "dispatches have no snapshot, as their programs were loaded "
                                   "from binaries or from SPIR-V"
                                 : reason,
                    lacks_source ? remedy : entry->remedy, 1);
}

static void forget_open(struct intake *intake, struct dispatch_key key)
{
    FOR_EACH (open, &intake->open) {
        if (open->key.process == key.process && open->key.serial == key.serial) {
            cleanup_descriptor(&open->fd);
            *open = intake->open.items[--intake->open.count];
            return;
        }
    }
}

static void take_result(struct intake *intake, int64_t process, int memory_fd)
{
    struct parcel_label label;
    bool is_slowed;
    if (!read_label(memory_fd, &label, &is_slowed))
        return;
    size_t index = census_of(intake, label.kernel);
    struct kernel_census *census = &intake->spool.kernels.items[index];
    struct spooled_snapshot entry = {{process, label.serial}, census->kernel, label.dispatch};
    AUTO(snapshot_free) struct snapshot snapshot = {0};
    struct error error;
    if (unpack(intake, process, memory_fd, &label, &snapshot, &error) &&
        (!intake->options->spools_contents ||
         snapshot_spool_store(&intake->spool, &entry, &snapshot, &error)))
        census->taken++;
    else
        note_unavailable(intake, &entry, census, &error);
    keeper_add(&intake->keeper, &entry, is_slowed, entry.reason ? NULL : &snapshot);
    array_push(&intake->spool.snapshots, entry);
    forget_open(intake, entry.key);
}

void intake_take(struct intake *intake, int64_t process, enum message_kind kind, int memory_fd)
{
    if (kind == MESSAGE_KERNEL)
        take_kernel(intake, memory_fd);
    else if (kind == MESSAGE_SNAPSHOT)
        take_before(intake, process, memory_fd);
    else
        take_result(intake, process, memory_fd);
}

static void explain_misses(struct intake *intake)
{
    FOR_EACH (pattern, &intake->patterns) {
        bool is_met = false;
        FOR_EACH (census, &intake->spool.kernels)
            is_met |= fnmatch(*pattern, census->kernel, 0) == 0;
        AUTO_FREE char *reason = memory_format("no kernel named %s was dispatched", *pattern);
        if (!is_met)
            recording_warn(intake->recording, "snapshots", reason,
                           "see the names in `hetscope report kernels`");
    }
    FOR_EACH (given, &intake->sources) {
        AUTO_FREE char *reason = memory_format(
            "--source %s was not used: no chosen dispatch was of such a program without source",
            given->program);
        if (!given->is_used)
            recording_warn(intake->recording, "snapshots", reason,
                           "see the programs' labels in `hetscope report programs`");
    }
    int64_t most = 0;
    FOR_EACH (census, &intake->spool.kernels)
        most = GREATER(most, census->is_chosen ? census->seen : 0);
    if (most && most < intake->first) {
        AUTO_FREE char *reason = memory_format(
            "--dispatch starts at %ld, and no kernel ran more than %ld times", intake->first, most);
        recording_warn(intake->recording, "snapshots", reason, "choose an earlier dispatch");
    }
}

int64_t intake_count_unfinished(const struct intake *intake)
{
    int64_t count = 0;
    FOR_EACH (counted, &intake->tallies)
        count += (uint32_t)counted->tally->begun;
    return GREATER(count - (int64_t)intake->spool.snapshots.count, 0);
}

void intake_end(struct intake *intake)
{
    while (intake->open.count) {
        struct open_parcel open = intake->open.items[--intake->open.count];
        take_result(intake, open.key.process, open.fd);
        cleanup_descriptor(&open.fd);
    }
    FOR_EACH (counted, &intake->tallies)
        intake->spool.kernels.items[counted->census].seen += (uint32_t)counted->tally->seen;
    if (intake_count_unfinished(intake))
        capture_add_gap(
            intake->recording->writer, "snapshots",
            "dispatches have no snapshot, as the recording ended before they could start",
            "record for longer", intake_count_unfinished(intake));
    explain_misses(intake);
}

void intake_free(struct intake *intake)
{
    FOR_EACH (counted, &intake->tallies)
        munmap(counted->tally, sizeof *counted->tally);
    FOR_EACH (program, &intake->programs)
        array_free(&program->unit.headers);
    FOR_EACH (given, &intake->sources)
        given_source_free(given);
    array_free(&intake->patterns);
    array_free(&intake->sources);
    array_free(&intake->programs);
    array_free(&intake->tallies);
    array_free(&intake->open);
    intern_free(&intake->kernel_names);
    intern_free(&intake->keeper.blocks);
    snapshot_spool_free(&intake->spool);
}
