#include "model/objects.h"

#include "views/view.h"

static const struct column object_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"object", COLUMN_TEXT, "Its label, as in the arguments of calls"},
    {"kind", COLUMN_TEXT, "Context, Queue, Buffer, Program, Kernel, Event...", true},
    {"parent", COLUMN_TEXT, "The object that it belongs to"},
    {"created_ns", COLUMN_TIME, "When it was made, or first seen"},
    {"released_ns", COLUMN_TIME, "When the program gave up its last reference; NULL if never"},
    {"size_bytes", COLUMN_BYTES, "Of memory"},
    {"call_id", COLUMN_INTEGER, "The call that made it", true},
    {"release_call_id", COLUMN_INTEGER, "The call that released it", true},
    {"name", COLUMN_TEXT, "Of a platform, device or kernel; a program's origin; an OpenGL label"},
};

struct object_cursor {
    const object_list *lists[OBJECT_KIND_COUNT];
};

static uint64_t open_objects(void *memory, struct model *model)
{
    struct object_cursor *cursor = memory;
    uint64_t count = 0;
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        cursor->lists[kind] =
            &(kind == OBJECT_EVENT ? model_events : model_objects)(model)->of_kind[kind];
        count += cursor->lists[kind]->count;
    }
    return count;
}

static const struct object *object_at(const struct object_cursor *cursor, uint64_t row)
{
    size_t kind = 0;
    while (row >= cursor->lists[kind]->count)
        row -= cursor->lists[kind++]->count;
    return cursor->lists[kind]->items[row];
}

static struct cell object_cell(void *cursor, uint64_t row, size_t column)
{
    const struct object *object = object_at(cursor, row);
    const struct cell cells[LENGTH(object_columns)] = {
        cell_integer(object->process->pid),        cell_text(object->label),
        cell_text(object_kind_name(object->kind)), cell_text(object_label(object->parent)),
        cell_integer(object->created_ns),          cell_integer(object->released_ns),
        cell_integer(object->size_bytes),          cell_call(object->create_call_id),
        cell_call(object->release_call_id),        cell_text(object_name(object)),
    };
    return cells[column];
}

static bool object_row_matches(void *cursor, uint64_t row, const struct filter *filter)
{
    return object_matches(object_at(cursor, row), filter);
}

const struct view objects_view = {
    .name = "objects",
    .summary = "Every OpenCL and OpenGL object, with its lifetime",
    .columns = object_columns,
    .column_count = LENGTH(object_columns),
    .gap_subject = "opencl opengl",
    .rows = &(const struct row_reader){sizeof(struct object_cursor), open_objects, NULL,
                                       object_cell, object_row_matches},
};

static const struct column property_columns[] = {
    {"pid", COLUMN_INTEGER, "Process", true},
    {"object", COLUMN_TEXT, "The platform, device, kernel or image"},
    {"device", COLUMN_TEXT, "For a kernel, the device that the value holds for", true},
    {"name", COLUMN_TEXT, "The query"},
    {"value", COLUMN_TEXT, "The driver's answer"},
};

static void add_properties(const struct objects *objects, const struct object *object,
                           const struct filter *filter, struct table *table)
{
    AUTO(array_free) ARRAY(const struct property *) newest_first = {0};
    for (const struct property *property = object->properties; property; property = property->older)
        if (strcmp(property->name, "source") != 0 && !property_header_name(property) &&
            strcmp(property->name, "storage") != 0 && strcmp(property->name, "linked") != 0 &&
            (filter_has_name(filter, property->name) || object_matches(object, filter)))
            array_push(&newest_first, property);
    while (newest_first.count) {
        const struct property *property = newest_first.items[--newest_first.count];
        TABLE_ADD(table, cell_integer(object->process->pid), cell_text(object->label),
                  cell_text(object_label(objects_find(objects, object->process, OBJECT_DEVICE,
                                                      property->device_number))),
                  cell_text(property->name), cell_text(property->value));
    }
}

static bool fill_properties(struct model *model, const struct filter *filter, struct table *table,
                            UNUSED struct error *error)
{
    const struct objects *objects = model_objects(model);
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
        FOR_EACH (object, &objects->of_kind[kind])
            if (filter_has_process(filter, (*object)->process->pid))
                add_properties(objects, *object, filter, table);
    return true;
}

const struct view properties_view = {
    .name = "properties",
    .summary = "What the driver said of its platforms, devices and kernels",
    .columns = property_columns,
    .column_count = LENGTH(property_columns),
    .fill = fill_properties,
};
