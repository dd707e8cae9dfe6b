#include "exchange/perf_header.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "capture/format.h"

#include <errno.h>
#include <sys/stat.h>

#define SECTION_BYTES_LIMIT ((uint64_t)256 << 20)
#define ID_LIMIT ((size_t)1 << 22)
#define FEATURE_COUNT 256
#define FEATURE_FOLDER 24
#define BUILD_ID_HAS_SIZE (1 << 15)

enum {
    RECORD_ATTRIBUTES = 64,
    RECORD_BUILD_ID = 67,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
};

enum {
    UPDATE_NAME = 2,
};

struct section {
    uint64_t offset;
    uint64_t size;
};

struct file_start {
    char magic[8];
    uint64_t header_bytes;
};

struct file_layout {
    uint64_t event_bytes;
    struct section events;
    struct section data;
    struct section unused_event_types;
    uint64_t features[FEATURE_COUNT / 64];
};

static struct cursor take_part(struct cursor *in, size_t size)
{
    const void *data = cursor_take(in, size);
    return cursor_over(data, data ? size : 0);
}

static const char *take_rest_as_text(struct perf_header *header, struct cursor in)
{
    const char *text = (const char *)in.next;
    return in.remaining ? arena_copy(&header->texts, text, strnlen(text, in.remaining)) : "";
}

static const char *take_text(struct perf_header *header, struct cursor *in)
{
    return take_rest_as_text(header, take_part(in, CURSOR_READ(in, uint32_t)));
}

static void add_fact(struct perf_header *header, const char *name, const char *value)
{
    array_push(&header->facts, (struct perf_fact){name, arena_copy_text(&header->texts, value)});
}

static void add_number_fact(struct perf_header *header, const char *name, uint64_t value)
{
    AUTO_FREE char *text = memory_format("%lu", value);
    add_fact(header, name, text);
}

static void read_build_id(struct perf_header *header, uint16_t flags, struct cursor in)
{
    struct perf_build_id id;
    cursor_take(&in, sizeof(int32_t));
    cursor_read(&in, id.bytes, sizeof id.bytes);
    uint8_t size = (uint8_t)CURSOR_READ(&in, uint32_t);
    id.size = flags & BUILD_ID_HAS_SIZE ? LESSER(size, sizeof id.bytes) : sizeof id.bytes;
    id.path = take_rest_as_text(header, in);
    array_push(&header->build_ids, id);
}

static void read_build_ids(struct perf_header *header, struct cursor *in)
{
    while (in->remaining) {
        struct perf_event_header entry = CURSOR_READ(in, struct perf_event_header);
        read_build_id(header, entry.misc, take_part(in, entry.size - sizeof entry));
    }
}

static void read_release(struct perf_header *header, struct cursor *in)
{
    AUTO_FREE char *text = memory_format("Linux %s", take_text(header, in));
    add_fact(header, "kernel", text);
}

static void read_processor_count(struct perf_header *header, struct cursor *in)
{
    cursor_take(in, sizeof(uint32_t));
    add_number_fact(header, "processor_count", CURSOR_READ(in, uint32_t));
}

static void read_memory(struct perf_header *header, struct cursor *in)
{
    add_number_fact(header, "memory_bytes", CURSOR_READ(in, uint64_t) * 1024);
}

static void read_command(struct perf_header *header, struct cursor *in)
{
    AUTO(buffer_free) struct buffer line = {0};
    for (uint32_t left = CURSOR_READ(in, uint32_t); left && !in->overran; left--)
        buffer_format(&line, "%s%s", line.size ? " " : "", take_text(header, in));
    add_fact(header, "command", buffer_text(&line));
}

static void read_event_names(struct perf_header *header, struct cursor *in)
{
    uint32_t count = CURSOR_READ(in, uint32_t);
    uint32_t attribute_bytes = CURSOR_READ(in, uint32_t);
    for (uint32_t index = 0; index < count && !in->overran; index++) {
        cursor_take(in, attribute_bytes);
        size_t id_count = CURSOR_READ(in, uint32_t);
        const char *name = take_text(header, in);
        cursor_take(in, id_count * sizeof(uint64_t));
        if (index < header->events.count && *name)
            header->events.items[index].name = name;
    }
}

static void read_pmu_names(struct perf_header *header, struct cursor *in)
{
    for (uint32_t left = CURSOR_READ(in, uint32_t); left && !in->overran; left--) {
        uint32_t type = CURSOR_READ(in, uint32_t);
        const char *name = take_text(header, in);
        *map_insert(&header->pmu_names, type) = intern_text(&header->pmus, name);
    }
}

static void read_clock(struct perf_header *header, struct cursor *in)
{
    cursor_take(in, 2 * sizeof(uint32_t));
    header->reference_real_time_ns = CURSOR_READ(in, uint64_t);
    header->reference_time_ns = CURSOR_READ(in, uint64_t);
}

// The optional sections that we use, by perf's numbers. One without a reader is a single text.
static const struct feature {
    const char *name;
    void (*read)(struct perf_header *header, struct cursor *in);
} features[FEATURE_COUNT] = {
    [2] = {"build ids", read_build_ids},
    [3] = {"host"},
    [4] = {"kernel", read_release},
    [5] = {"perf_version"},
    [6] = {"architecture"},
    [7] = {"processor count", read_processor_count},
    [8] = {"processor"},
    [10] = {"memory", read_memory},
    [11] = {"command", read_command},
    [12] = {"event names", read_event_names},
    [16] = {"PMU names", read_pmu_names},
    [29] = {"clock", read_clock},
};

static bool take_feature(struct perf_header *header, uint64_t number, struct cursor in,
                         struct error *error)
{
    if (number >= FEATURE_COUNT || !features[number].name || !in.remaining)
        return true;
    const struct feature *feature = &features[number];
    if (feature->read)
        feature->read(header, &in);
    else
        add_fact(header, feature->name, take_text(header, &in));
    return !in.overran ||
           fail_damaged_perf(error, header, "its section of %s ends early", feature->name);
}

// `in` starts with the attributes, whose size differs between versions; it is left after them.
static bool add_event(struct perf_header *header, struct cursor *in, struct error *error)
{
    struct cursor peek = *in;
    cursor_take(&peek, offsetof(struct perf_event_attr, size));
    size_t size = CURSOR_READ(&peek, uint32_t) ?: PERF_ATTR_SIZE_VER0;
    const void *attributes = cursor_take(in, size);
    if (!attributes || size < PERF_ATTR_SIZE_VER0)
        return fail_damaged_perf(error, header, "an event's description has %zu bytes", size);
    if (header->events.count == PERF_EVENT_LIMIT)
        return fail_with_remedy(error, "record fewer events", "%s has over %d events, the limit",
                                header->path, PERF_EVENT_LIMIT);
    struct perf_event *event = array_push(&header->events, (struct perf_event){0});
    memcpy(&event->attributes, attributes, LESSER(size, sizeof event->attributes));
    return true;
}

static bool add_ids(struct perf_header *header, struct cursor in, struct error *error)
{
    // Counted as they come, repeats too, so that sections that overlap cannot make this slow.
    header->id_count += in.remaining / sizeof(uint64_t);
    if (header->id_count > ID_LIMIT)
        return fail_damaged_perf(error, header, "it lists over %zu counters", ID_LIMIT);
    while (in.remaining >= sizeof(uint64_t))
        *map_insert(&header->event_by_id, CURSOR_READ(&in, uint64_t)) = header->events.count - 1;
    return true;
}

static void update_event(struct perf_header *header, struct cursor in)
{
    uint64_t kind = CURSOR_READ(&in, uint64_t);
    const uint64_t *event = map_find(&header->event_by_id, CURSOR_READ(&in, uint64_t));
    if (kind == UPDATE_NAME && event)
        header->events.items[*event].name = take_rest_as_text(header, in);
}

bool perf_header_take_record(struct perf_header *header, const struct perf_event_header *record,
                             struct cursor body, struct error *error)
{
    if (record->type == RECORD_ATTRIBUTES)
        return add_event(header, &body, error) && add_ids(header, body, error);
    if (record->type == RECORD_FEATURE) {
        uint64_t number = CURSOR_READ(&body, uint64_t);
        return take_feature(header, number, body, error);
    }
    if (record->type == RECORD_BUILD_ID)
        read_build_id(header, record->misc, body);
    if (record->type == RECORD_EVENT_UPDATE)
        update_event(header, body);
    return true;
}

struct input {
    struct perf_header *header;
    int fd;
    uint64_t size_bytes;
};

static bool fail_folder(const struct perf_header *header, struct error *error)
{
    return fail_with_remedy(error, "name a single file; record it without --threads",
                            "%s is a folder, or part of one that perf wrote", header->path);
}

static bool check_section(const struct input *input, struct section section, const char *what,
                          struct error *error)
{
    if (section.offset <= input->size_bytes && section.size <= input->size_bytes - section.offset)
        return true;
    return fail_damaged_perf(error, input->header,
                             "it is cut short at %lu bytes, before the end of "
                             "its %s",
                             input->size_bytes, what);
}

static bool read_section(const struct input *input, struct section section, const char *what,
                         struct buffer *out, struct error *error)
{
    if (!check_section(input, section, what, error))
        return false;
    if (section.size > SECTION_BYTES_LIMIT)
        return fail_damaged_perf(error, input->header, "its %s take %lu bytes", what, section.size);
    char *room = buffer_extend(out, section.size);
    return pread(input->fd, room, section.size, (off_t)section.offset) == (ssize_t)section.size ||
           fail(error, "cannot read %s: %m", input->header->path);
}

static bool read_events(const struct input *input, const struct file_layout *layout,
                        struct error *error)
{
    AUTO(buffer_free) struct buffer bytes = {0};
    if (!read_section(input, layout->events, "events", &bytes, error))
        return false;
    for (struct cursor in = cursor_over(bytes.data, bytes.size); in.remaining;) {
        struct cursor entry = take_part(&in, layout->event_bytes);
        AUTO(buffer_free) struct buffer ids = {0};
        if (!add_event(input->header, &entry, error) ||
            !read_section(input, CURSOR_READ(&entry, struct section), "counters", &ids, error) ||
            !add_ids(input->header, cursor_over(ids.data, ids.size), error))
            return false;
    }
    return true;
}

static bool read_features(const struct input *input, const struct file_layout *layout,
                          struct error *error)
{
    uint64_t offset = layout->data.offset + layout->data.size;
    for (size_t number = 0; number < FEATURE_COUNT; number++) {
        if (!(layout->features[number / 64] >> number % 64 & 1))
            continue;
        if (number == FEATURE_FOLDER)
            return fail_folder(input->header, error);
        struct section place = {offset, sizeof place};
        offset += place.size;
        if (!features[number].name)
            continue;
        AUTO(buffer_free) struct buffer bytes = {0};
        if (!read_section(input, place, "list of sections", &bytes, error))
            return false;
        memcpy(&place, bytes.data, sizeof place);
        buffer_truncate(&bytes, 0);
        if (!read_section(input, place, features[number].name, &bytes, error) ||
            !take_feature(input->header, number, cursor_over(bytes.data, bytes.size), error))
            return false;
    }
    return true;
}

static bool read_layout(const struct input *input, uint64_t header_bytes, struct error *error)
{
    struct perf_header *header = input->header;
    struct file_layout layout = {0};
    if (header_bytes < sizeof(struct file_start) + offsetof(struct file_layout, features))
        return fail_damaged_perf(error, header, "its header has %lu bytes", header_bytes);
    struct section place = {sizeof(struct file_start)};
    place.size = LESSER(header_bytes - place.offset, sizeof layout);
    AUTO(buffer_free) struct buffer bytes = {0};
    if (!read_section(input, place, "header", &bytes, error))
        return false;
    memcpy(&layout, bytes.data, bytes.size);
    header->is_unfinished = !layout.data.size;
    header->data_bytes = layout.data.size ?: UINT64_MAX;
    if (!read_events(input, &layout, error) || !check_section(input, layout.data, "records", error))
        return false;
    if (!header->is_unfinished && !read_features(input, &layout, error))
        return false;
    return lseek(input->fd, (off_t)layout.data.offset, SEEK_SET) >= 0 ||
           fail(error, "cannot read %s: %m", header->path);
}

static bool check_magic(const char magic[8], const char *path, struct error *error)
{
    if (memcmp(magic, "PERFILE2", 8) == 0)
        return true;
    if (memcmp(magic, CAPTURE_MAGIC, 8) == 0)
        return fail_with_remedy(error, "open it with `hetscope report`", "%s is a capture already",
                                path);
    if (memcmp(magic, "2ELIFREP", 8) == 0)
        return fail_with_remedy(error, "read it with perf",
                                "%s is from a big-endian machine, which is not supported", path);
    return fail_with_remedy(error, "name a file that `perf record` wrote, unpacked",
                            "%s is not a perf recording", path);
}

bool perf_header_read(struct perf_header *header, int fd, const char *path, struct error *error)
{
    *header = (struct perf_header){.path = path, .data_bytes = UINT64_MAX};
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode))
        return fail_folder(header, error);
    struct file_start start = {0};
    size_t size = 0;
    for (ssize_t got = 1; got && size < sizeof start; size += (size_t)got)
        if ((got = TEMP_FAILURE_RETRY(read(fd, (char *)&start + size, sizeof start - size))) < 0)
            return fail(error, "cannot read %s: %m", path);
    if (!check_magic(start.magic, path, error))
        return false;
    header->is_pipe = size == sizeof start && start.header_bytes == sizeof start;
    if (header->is_pipe)
        return true;
    if (!S_ISREG(status.st_mode))
        return fail_with_remedy(error, "name the file itself, or pipe from `perf record -o -`",
                                "%s was written as a file, and cannot be read from a pipe", path);
    return read_layout(&(struct input){header, fd, status.st_size}, start.header_bytes, error);
}

void perf_header_free(struct perf_header *header)
{
    array_free(&header->events);
    map_free(&header->event_by_id);
    intern_free(&header->pmus);
    array_free(&header->build_ids);
    array_free(&header->facts);
    map_free(&header->pmu_names);
    arena_free(&header->texts);
}
