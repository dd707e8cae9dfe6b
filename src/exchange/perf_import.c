#include "exchange/perf_import.h"

#include "base/clock.h"
#include "capture/run_tables.h"
#include "cpu/sink.h"
#include "exchange/perf_records.h"
#include "symbols/naming.h"

// What comes before the first record with a time waits for it, up to this much.
#define PRELUDE_BYTES_LIMIT ((size_t)256 << 20)

// The kernel uses this where perf asks for less.
#define SHORTEST_CLOCK_PERIOD_NS 10000ULL

#define NAMING_INTERVAL_NS (2 * NS_PER_MS)

// PERF_FORMAT_LOST, which headers before Linux 6.0 lack.
#define READS_LOSSES (1 << 4)

struct import {
    struct perf_header header;
    struct capture_writer *writer;
    struct stack_store *stacks;
    struct sink *sink; // NULL until the origin of time is known
    struct buffer prelude;
    ARRAY(uint32_t) event_ids; // by index in the header
    struct intern_set event_names;
    size_t build_id_count; // given to the sink so far
    uint64_t origin_ns;
    uint64_t end_ns;
    uint64_t sample_count;
    uint64_t lost_count;       // as the kernel told along the way
    uint64_t final_lost_count; // the same losses and later ones, as perf summed them at the end
};

// How exact the samples are, and whether guests count, does not change what an event is: so
// "cycles:pp" is "cycles", as in a capture of our own.
static void drop_modifiers(char *name)
{
    char *colon = strrchr(name, ':');
    if (!colon)
        return;
    char *end = colon + 1 + strspn(colon + 1, "ukhpPHGIDSWe");
    if (*end && *end != '/')
        return;
    char *kept = colon + 1;
    for (const char *letter = kept; letter < end; letter++)
        if (*letter == 'u' || *letter == 'k')
            *kept++ = *letter;
    memmove(kept == colon + 1 ? colon : kept, end, strlen(end) + 1);
}

static void name_event(struct import *import, const struct perf_event *given, struct event *event)
{
    const char *generic = counter_generic_name(&given->attributes);
    if (given->name || generic)
        snprintf(event->name, sizeof event->name, "%s", given->name ?: generic);
    else
        snprintf(event->name, sizeof event->name, "type%u/config=%#llx/", given->attributes.type,
                 given->attributes.config);
    drop_modifiers(event->name);
    size_t count = import->event_names.entries.count;
    if (intern_text(&import->event_names, event->name) < count) {
        size_t length = LESSER(strlen(event->name), sizeof event->name - 8);
        snprintf(event->name + length, 8, "#%zu", import->event_ids.count + 1);
    }
}

static void add_event(struct import *import, const struct perf_event *given)
{
    struct event event = {.attributes = given->attributes};
    name_event(import, given, &event);
    if (event_is_clock(&event.attributes) && !event.attributes.freq)
        event.attributes.sample_period =
            GREATER(event.attributes.sample_period, SHORTEST_CLOCK_PERIOD_NS);
    const uint64_t *pmu = map_find(&import->header.pmu_names, given->attributes.type);
    const char *source = pmu ? interned_text(&import->header.pmus, *pmu) : event.name;
    event.ibs = strncmp(source, "ibs_op", strlen("ibs_op")) == 0         ? IBS_OP
                : strncmp(source, "ibs_fetch", strlen("ibs_fetch")) == 0 ? IBS_FETCH
                                                                         : IBS_NONE;
    event.has_addresses = event.ibs == IBS_OP || given->attributes.sample_type & PERF_SAMPLE_ADDR;
    array_push(&import->event_ids, sink_add_event(import->sink, &event));
}

// A pipe may describe events and files at any point.
static void catch_up(struct import *import)
{
    const struct perf_header *header = &import->header;
    while (import->event_ids.count < header->events.count)
        add_event(import, &header->events.items[import->event_ids.count]);
    for (; import->build_id_count < header->build_ids.count; import->build_id_count++) {
        const struct perf_build_id *id = &header->build_ids.items[import->build_id_count];
        sink_set_build_id(import->sink, id->path, (struct bytes){id->bytes, id->size});
    }
}

static bool pass_on(struct import *import, size_t event, struct bytes record, struct error *error)
{
    catch_up(import);
    return sink_take(import->sink, import->event_ids.items[event], record) ||
           fail_damaged_perf(error, &import->header, "a record is too short for its kind");
}

struct held_record {
    uint32_t event;
    uint32_t size_bytes;
};

static bool begin(struct import *import, uint64_t origin_ns, struct error *error)
{
    import->origin_ns = import->end_ns = origin_ns;
    import->sink = sink_new(import->writer, import->stacks, (int64_t)origin_ns, false);
    for (struct cursor in = cursor_over(import->prelude.data, import->prelude.size);
         in.remaining;) {
        struct held_record held = CURSOR_READ(&in, struct held_record);
        struct bytes record = {cursor_take(&in, held.size_bytes), held.size_bytes};
        if (!pass_on(import, held.event, record, error))
            return false;
    }
    buffer_free(&import->prelude);
    return true;
}

// True for a record of a full buffer. Those are summed here, since newer perfs tell them twice.
static bool take_loss(struct import *import, const struct perf_record *record)
{
    struct cursor in = cursor_over(record->bytes.data, record->bytes.size);
    uint32_t type = CURSOR_READ(&in, struct perf_event_header).type;
    uint64_t read_format = import->header.events.items[record->event].attributes.read_format;
    if (type == PERF_RECORD_LOST) {
        cursor_take(&in, sizeof(uint64_t));
        import->lost_count += CURSOR_READ(&in, uint64_t);
        return true;
    }
    if (type != PERF_RECORD_LOST_SAMPLES || record->time_ns || !(read_format & READS_LOSSES))
        return false;
    import->final_lost_count += CURSOR_READ(&in, uint64_t);
    return true;
}

static bool take_record(void *context, const struct perf_record *record, struct error *error)
{
    struct import *import = context;
    if (record->time_ns > INT64_MAX)
        return fail_damaged_perf(error, &import->header, "a record's time is out of range");
    if (take_loss(import, record))
        return true;
    import->sample_count += record->is_sample;
    if (!import->sink && !record->time_ns && !record->is_sample &&
        import->prelude.size < PRELUDE_BYTES_LIMIT) {
        struct held_record held = {record->event, record->bytes.size};
        buffer_append(&import->prelude, &held, sizeof held);
        buffer_append(&import->prelude, record->bytes.data, record->bytes.size);
        return true;
    }
    if (!import->sink && !begin(import, record->time_ns, error))
        return false;
    import->end_ns = GREATER(import->end_ns, record->time_ns);
    return pass_on(import, record->event, record->bytes, error);
}

static void add_anchor(struct import *import, uint64_t time_ns)
{
    const struct perf_header *header = &import->header;
    uint64_t real_time_ns = header->reference_real_time_ns + time_ns - header->reference_time_ns;
    CAPTURE_APPEND(import->writer, &anchors_table, {(int64_t)(time_ns - import->origin_ns)},
                   {header->reference_real_time_ns ? (int64_t)real_time_ns : NULL_INTEGER});
}

static void add_gaps(struct import *import)
{
    const struct perf_header *header = &import->header;
    uint64_t lost_count = GREATER(import->lost_count, import->final_lost_count);
    if (lost_count)
        capture_add_gap(import->writer, "cpu", "perf lost samples and other records",
                        "give `perf record` a lower -F or a larger -m",
                        (int64_t)(lost_count & INT64_MAX));
    if (header->is_unfinished)
        capture_add_gap(
            import->writer, "cpu",
            "perf did not finish the recording, so its end and its build ids are missing",
            "stop perf with Ctrl-C and let it finish", NULL_INTEGER);
    if (header->is_sorted_in_pieces)
        capture_add_gap(import->writer, "cpu",
                        "over 1 GiB or 8 million records were out of order at once, so some "
                        "samples may lack their names",
                        "give `perf record` a smaller -m", NULL_INTEGER);
    if (header->has_processor_trace)
        capture_add_gap(import->writer, "cpu", "the recording's processor trace was not decoded",
                        "turn it into samples with `perf inject --itrace`", NULL_INTEGER);
    FOR_EACH (event, &header->events)
        if (event->attributes.sample_type & PERF_SAMPLE_READ &&
            event->attributes.read_format & PERF_FORMAT_GROUP)
            capture_add_gap(import->writer, "cpu",
                            "of a group that was read at its leader's samples, only the leader is "
                            "imported",
                            "record the group without :S", NULL_INTEGER);
}

static void describe(struct import *import)
{
    capture_add_fact(import->writer, "hetscope_version", HETSCOPE_VERSION);
    capture_add_fact(import->writer, "imported_from", "%s", basename(import->header.path));
    FOR_EACH (fact, &import->header.facts)
        capture_add_fact(import->writer, fact->name, "%s", fact->value);
    capture_add_thread_name(import->writer, 0, 0, 0, "idle"); // no record names it
    add_anchor(import, import->origin_ns);
    add_anchor(import, import->end_ns);
    add_gaps(import);
}

static bool convert(struct import *import, int fd, const char *path, struct error *error)
{
    if (!perf_header_read(&import->header, fd, path, error) ||
        !perf_records_read(&import->header, fd, take_record, import, error))
        return false;
    if (!import->header.events.count)
        return fail_damaged_perf(error, &import->header, "it describes no event");
    if (!import->sink && !begin(import, 0, error))
        return false;
    catch_up(import);
    describe(import);
    return true;
}

bool perf_import(int fd, const char *path, struct capture_writer *writer, uint64_t *sample_count,
                 struct error *error)
{
    struct import import = {.writer = writer, .stacks = stack_store_new(writer)};
    stack_store_allow_downloads(import.stacks);
    struct naming naming;
    naming_start(&naming, import.stacks, NAMING_INTERVAL_NS);
    bool succeeded = convert(&import, fd, path, error);
    if (import.sink)
        sink_finish(import.sink);
    naming_stop(&naming);
    if (succeeded)
        stack_store_flush(import.stacks, true);
    *sample_count = import.sample_count;
    stack_store_free(import.stacks);
    perf_header_free(&import.header);
    buffer_free(&import.prelude);
    array_free(&import.event_ids);
    intern_free(&import.event_names);
    return succeeded;
}
