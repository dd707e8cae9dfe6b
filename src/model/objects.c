#include "model/objects.h"

#include "api/family.h"
#include "capture/opencl_tables.h"
#include "capture/scan.h"

#include <inttypes.h>
#include <xxhash.h>

#define NUMBER_BITS 36
#define KIND_BITS 5
// A look-up goes no further back, so that no capture can make it slow.
#define SEARCH_LIMIT 1024

static uint64_t key_of(const struct process *process, enum object_kind kind, int64_t number)
{
    return ((uint64_t)process->index << KIND_BITS | kind) << NUMBER_BITS |
           ((uint64_t)number & ((UINT64_C(1) << NUMBER_BITS) - 1));
}

static const char *keep_text(struct objects *objects, struct scan *scan, size_t column, size_t row)
{
    return interned_text(&objects->texts,
                         intern_text(&objects->texts, scan_text(scan, column, row)));
}

static struct process *process_with_id(struct objects *objects, int64_t id)
{
    uint64_t *place = map_insert(&objects->processes_by_id, id);
    if (!*place) {
        struct process *process = arena_allocate(&objects->arena, sizeof *process);
        *process = (struct process){NULL_INTEGER, NULL_INTEGER, NULL_INTEGER, "",
                                    (uint32_t)objects->processes.count};
        array_push(&objects->processes, process);
        *place = objects->processes.count;
    }
    return objects->processes.items[*place - 1];
}

const struct process *objects_process(struct objects *objects, int64_t id)
{
    const uint64_t *place = map_find(&objects->processes_by_id, id);
    return place ? objects->processes.items[*place - 1] : process_with_id(objects, id);
}

static struct object *find(const struct objects *objects, const struct process *process,
                           enum object_kind kind, int64_t number)
{
    const uint64_t *address = map_find(&objects->by_key, key_of(process, kind, number));
    return address ? (struct object *)(uintptr_t)*address : NULL;
}

const struct object *objects_find(const struct objects *objects, const struct process *process,
                                  enum object_kind kind, int64_t number)
{
    return number > 0 ? find(objects, process, kind, number) : NULL;
}

static struct object *add(struct objects *objects, const struct process *process,
                          enum object_kind kind, int64_t number, const char *name)
{
    bool has_own_label = kind == OBJECT_MEMORY && (!strcmp(name, "Image") || !strcmp(name, "Pipe"));
    char label[64];
    snprintf(label, sizeof label, "%s#%" PRId64, has_own_label ? name : object_kind_name(kind),
             number);
    struct object *object = arena_allocate(&objects->arena, sizeof *object);
    *object = (struct object){
        .kind = kind,
        .process = process,
        .number = number,
        .label = arena_copy_text(&objects->arena, label),
        .name = name,
        .size_bytes = NULL_INTEGER,
        .created_ns = NULL_INTEGER,
        .released_ns = NULL_INTEGER,
    };
    *map_insert(&objects->by_key, key_of(process, kind, number)) = (uintptr_t)object;
    return object;
}

const struct object *objects_require(struct objects *objects, const struct process *process,
                                     enum object_kind kind, int64_t number)
{
    struct object *object = find(objects, process, kind, number);
    if (!object) {
        object = add(objects, process, kind, number, "");
        object->id = (int64_t)objects->of_kind[kind].count + ++objects->stand_in_count;
    }
    return object;
}

static void read_processes(struct objects *objects, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &processes_table);
    SCAN_EACH_ROW (row, &scan) {
        struct process *process = process_with_id(objects, scan_integer(&scan, PROCESS_ID, row));
        process->pid = scan_integer(&scan, PROCESS_PID, row);
        process->parent_pid = scan_integer(&scan, PROCESS_PARENT_PID, row);
        process->start_ns = time_bounded(scan_integer(&scan, PROCESS_TIME, row));
        process->name = keep_text(objects, &scan, PROCESS_NAME, row);
    }
}

static bool is_wanted(int64_t kind, bool wants_events)
{
    return kind > OBJECT_NONE && kind < OBJECT_KIND_COUNT && (kind == OBJECT_EVENT) == wants_events;
}

// The object that a row is about. Its process, kind and number lead every such table.
static struct object *subject_of(struct objects *objects, struct scan *scan, size_t row,
                                 bool wants_events)
{
    int64_t kind = scan_integer(scan, OBJECT_KIND, row);
    if (!is_wanted(kind, wants_events))
        return NULL;
    return find(objects, objects_process(objects, scan_integer(scan, OBJECT_PROCESS, row)), kind,
                scan_integer(scan, OBJECT_NUMBER, row));
}

static void read_objects(struct objects *objects, struct capture *capture, bool wants_events)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &objects_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t kind = scan_integer(&scan, OBJECT_KIND, row);
        if (!is_wanted(kind, wants_events) || scan_integer(&scan, OBJECT_NUMBER, row) <= 0 ||
            subject_of(objects, &scan, row, wants_events))
            continue;
        struct object *object = add(
            objects, objects_process(objects, scan_integer(&scan, OBJECT_PROCESS, row)), kind,
            scan_integer(&scan, OBJECT_NUMBER, row), keep_text(objects, &scan, OBJECT_NAME, row));
        if (kind == OBJECT_MEMORY || kind == OBJECT_SVM)
            object->size_bytes = amount_bounded(scan_integer(&scan, OBJECT_SIZE, row));
        object->flags = scan_integer(&scan, OBJECT_FLAGS, row);
        object->created_ns = time_bounded(scan_integer(&scan, OBJECT_TIME, row));
        object->create_call_id = GREATER(scan_integer(&scan, OBJECT_CALL_ID, row), 0);
        array_push(&objects->of_kind[kind], object);
    }
}

// In a pass of its own: another thread may have made the parent, whose row then comes later.
static void link_objects(struct objects *objects, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &objects_table);
    SCAN_EACH_ROW (row, &scan) {
        struct object *object = subject_of(objects, &scan, row, false);
        if (!object)
            continue;
        object->parent =
            objects_find(objects, object->process, object_families[object->kind].parent,
                         scan_integer(&scan, OBJECT_PARENT, row));
        object->related =
            objects_find(objects, object->process, object_families[object->kind].related,
                         scan_integer(&scan, OBJECT_RELATED, row));
    }
}

static void read_releases(struct objects *objects, struct capture *capture, bool wants_events)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &releases_table);
    SCAN_EACH_ROW (row, &scan) {
        struct object *object = subject_of(objects, &scan, row, wants_events);
        if (!object)
            continue;
        int64_t time_ns = time_bounded(scan_integer(&scan, RELEASE_TIME, row));
        object->released_ns = GREATER(time_ns, object->created_ns);
        object->release_call_id = GREATER(scan_integer(&scan, RELEASE_CALL_ID, row), 0);
    }
}

static void read_properties(struct objects *objects, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &properties_table);
    SCAN_EACH_ROW (row, &scan) {
        struct object *object = subject_of(objects, &scan, row, false);
        if (!object)
            continue;
        struct property *property = arena_allocate(&objects->arena, sizeof *property);
        *property =
            (struct property){keep_text(objects, &scan, PROPERTY_NAME, row),
                              keep_text(objects, &scan, PROPERTY_VALUE, row),
                              scan_integer(&scan, PROPERTY_DEVICE, row), object->properties};
        object->properties = property;
        if (strcmp(property->name, "source") == 0)
            object->source_hash = XXH3_64bits(property->value, strlen(property->value));
        if (property_header_name(property))
            object->headers_hash = XXH3_64bits_withSeed(property->value, strlen(property->value),
                                                        object->headers_hash);
    }
}

static int compare_builds(const void *first_item, const void *second_item)
{
    const struct build *first = first_item;
    const struct build *second = second_item;
    return COMPARE(first->program->id, second->program->id)
               ?: COMPARE(first->start_ns, second->start_ns)
               ?: COMPARE(object_id(first->device), object_id(second->device));
}

static void read_builds(struct objects *objects, struct capture *capture)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &builds_table);
    SCAN_EACH_ROW (row, &scan) {
        const struct process *process =
            objects_process(objects, scan_integer(&scan, BUILD_PROCESS, row));
        struct build build = {
            .program = objects_require(objects, process, OBJECT_PROGRAM,
                                       scan_integer(&scan, BUILD_PROGRAM, row)),
            .device = objects_find(objects, process, OBJECT_DEVICE,
                                   scan_integer(&scan, BUILD_DEVICE, row)),
            .call_id = GREATER(scan_integer(&scan, BUILD_CALL_ID, row), 0),
            .start_ns = GREATER(time_bounded(scan_integer(&scan, BUILD_START, row)), 0),
            .duration_ns = amount_bounded(scan_integer(&scan, BUILD_DURATION, row)),
            .status = scan_integer(&scan, BUILD_STATUS, row),
            .step = keep_text(objects, &scan, BUILD_STEP, row),
            .options = keep_text(objects, &scan, BUILD_OPTIONS, row),
            .log = keep_text(objects, &scan, BUILD_LOG, row),
        };
        array_push(&objects->builds, build);
    }
    array_sort(&objects->builds, compare_builds);
}

static int compare_objects(const void *first_item, const void *second_item)
{
    const struct object *first = *(const struct object *const *)first_item;
    const struct object *second = *(const struct object *const *)second_item;
    return COMPARE(first->process->index, second->process->index)
               ?: COMPARE(first->number, second->number);
}

static void read_lifetimes(struct objects *objects, struct capture *capture, bool wants_events)
{
    read_processes(objects, capture);
    read_objects(objects, capture, wants_events);
    read_releases(objects, capture, wants_events);
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        object_list *list = &objects->of_kind[kind];
        array_sort(list, compare_objects);
        for (size_t index = 0; index < list->count; index++)
            list->items[index]->id = (int64_t)index + 1;
    }
}

static void build_objects(struct model *model, void *part)
{
    read_lifetimes(part, model->capture, false);
    link_objects(part, model->capture);
    read_properties(part, model->capture);
    read_builds(part, model->capture);
    objects_describe_opengl(part);
}

static void build_events(struct model *model, void *part)
{
    read_lifetimes(part, model->capture, true);
}

static void free_objects(void *part)
{
    struct objects *objects = part;
    array_free(&objects->processes);
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
        array_free(&objects->of_kind[kind]);
    array_free(&objects->builds);
    map_free(&objects->processes_by_id);
    map_free(&objects->by_key);
    intern_free(&objects->texts);
    arena_free(&objects->arena);
}

struct objects *model_objects(struct model *model)
{
    static const struct model_part part = {sizeof(struct objects), build_objects, free_objects};
    return model_get(model, &part);
}

struct objects *model_events(struct model *model)
{
    static const struct model_part part = {sizeof(struct objects), build_events, free_objects};
    return model_get(model, &part);
}

const struct build *objects_build_of(const struct objects *objects, const struct object *kernel,
                                     const struct object *device)
{
    if (!kernel || !kernel->parent)
        return NULL;
    const struct build *builds = objects->builds.items;
    size_t end = 0;
    for (size_t high = objects->builds.count; end < high;) {
        size_t middle = end + (high - end) / 2;
        const struct build *build = &builds[middle];
        bool is_earlier =
            build->duration_ns == NULL_INTEGER || build->start_ns <= kernel->created_ns;
        if (build->program == kernel->parent ? is_earlier : build->program->id < kernel->parent->id)
            end = middle + 1;
        else
            high = middle;
    }
    for (size_t index = end; index-- && end - index <= SEARCH_LIMIT;) {
        if (builds[index].program != kernel->parent)
            break;
        if (builds[index].device == device)
            return &builds[index];
    }
    return end && builds[end - 1].program == kernel->parent ? &builds[end - 1] : NULL;
}

const char *object_property(const struct object *object, const char *name,
                            const struct object *device)
{
    const struct property *property = object ? object->properties : NULL;
    for (int count = 0; property && count < SEARCH_LIMIT; property = property->older, count++)
        if (strcmp(property->name, name) == 0 &&
            (!device || !property->device_number || property->device_number == device->number))
            return property->value;
    return NULL;
}

int64_t object_property_number(const struct object *object, const char *name,
                               const struct object *device)
{
    const char *text = object_property(object, name, device);
    char *end = NULL;
    int64_t number = text ? strtoll(text, &end, 10) : 0;
    return text && end != text ? amount_bounded(number) : NULL_INTEGER;
}

bool object_matches(const struct object *object, const struct filter *filter)
{
    return filter_has_process(filter, object->process->pid) &&
           filter_has_span(filter, object->created_ns, object->released_ns) &&
           (filter->name && strchr(filter->name, '#') && !strpbrk(filter->name, "*?[")
                ? strcasecmp(filter->name, object->label) == 0 // Buffer#1 is not Buffer#12
                : filter_has_name(filter, object->label) || filter_has_name(filter, object->name));
}
