#include "api/names.h"
#include "model/commands.h"
#include "model/opengl_objects.h"
#include "views/view.h"

static const struct column memory_columns[] = {
    {"pid", COLUMN_INTEGER, "Process", true},
    {"object", COLUMN_TEXT, "The buffer, image, pipe, SVM allocation, texture or renderbuffer"},
    {"size_bytes", COLUMN_BYTES, "Its size"},
    {"created_ns", COLUMN_TIME, "When it was made", true},
    {"released_ns", COLUMN_TIME, "When the program gave up its last reference; NULL if never",
     true},
    {"written_bytes", COLUMN_BYTES, "Written to it by writes, copies and fills"},
    {"read_bytes", COLUMN_BYTES, "Read from it by reads and copies"},
    {"maps", COLUMN_COUNT, "Times it was mapped", true},
    {"flags", COLUMN_TEXT, "The flags that it was made with; in OpenGL, its format and shape"},
    {"shape", COLUMN_TEXT, "Of an image", true},
    {"part_of", COLUMN_TEXT, "The buffer whose memory it uses", true},
    {"shared_with", COLUMN_TEXT, "The same memory, as OpenCL or OpenGL knows it", true},
    {"context", COLUMN_TEXT, "Its context", true},
    {"call_id", COLUMN_INTEGER, "The call that made it", true},
};

struct traffic {
    int64_t written_bytes;
    int64_t read_bytes;
    int64_t map_count;
};

// By id. The caller frees it.
static struct traffic *find_traffic(struct model *model, const struct filter *filter)
{
    const struct commands *commands = model_commands(model);
    struct traffic *traffic =
        memory_allocate(objects_id_limit(model_objects(model), OBJECT_MEMORY), sizeof *traffic);
    struct filter unnamed = *filter;
    unnamed.name = NULL;
    FOR_EACH (command, &commands->all) {
        const struct operation *operation = command->operation;
        if (!command_is_transfer(command) || !command_matches(command, &unnamed))
            continue;
        bool moves_data = operation->kind <= KIND_FILL;
        if (operation->target_memory && moves_data)
            amount_add(&traffic[operation->target_memory->id].written_bytes, command->bytes);
        if (operation->source_memory && moves_data)
            amount_add(&traffic[operation->source_memory->id].read_bytes, command->bytes);
        if (operation->source_memory && operation->kind == KIND_MAP)
            traffic[operation->source_memory->id].map_count++;
    }
    return traffic;
}

static int compare_sizes(const void *first_item, const void *second_item)
{
    const struct object *first = *(const struct object *const *)first_item;
    const struct object *second = *(const struct object *const *)second_item;
    return COMPARE(second->size_bytes, first->size_bytes) ?: COMPARE(first->kind, second->kind) ?: COMPARE(first->id, second->id);
}

static bool fill_memory(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    // Commands do not say which SVM allocation they touch.
    static const struct traffic unknown = {NULL_INTEGER, NULL_INTEGER, NULL_INTEGER};
    AUTO_FREE struct traffic *traffic = find_traffic(model, filter);
    AUTO(array_free) object_list shown = {0};
    static const enum object_kind kinds[] = {OBJECT_MEMORY, OBJECT_SVM, OBJECT_TEXTURE,
                                             OBJECT_GL_BUFFER, OBJECT_RENDERBUFFER};
    for (size_t index = 0; index < LENGTH(kinds); index++)
        FOR_EACH (object, &model_objects(model)->of_kind[kinds[index]])
            if (object_matches(*object, filter))
                array_push(&shown, *object);
    array_sort(&shown, compare_sizes);
    AUTO(buffer_free) struct buffer flags = {0};
    FOR_EACH (item, &shown) {
        const struct object *object = *item;
        const struct traffic *moved =
            object->kind == OBJECT_MEMORY ? &traffic[object->id] : &unknown;
        buffer_truncate(&flags, 0);
        if (object->kind <= OBJECT_SVM)
            opencl_append_flags(&flags, "mem", object->flags);
        else
            buffer_append_text(&flags, object_property(object, "shape", NULL) ?: "");
        if (!TABLE_ADD(table, cell_integer(object->process->pid), cell_text(object->label),
                       cell_integer(object->size_bytes), cell_integer(object->created_ns),
                       cell_integer(object->released_ns), cell_integer(moved->written_bytes),
                       cell_integer(moved->read_bytes), cell_integer(moved->map_count),
                       cell_text(buffer_text(&flags)),
                       cell_text(object_property(object, "shape", NULL)),
                       cell_text(object_label(object->related)),
                       cell_text(object_label(model_shared_with(model, object))),
                       cell_text(object_label(object->parent)), cell_call(object->create_call_id)))
            break;
    }
    return true;
}

const struct view memory_view = {
    .name = "memory",
    .summary = "Buffers, images, SVM and textures, the largest first, with their traffic",
    .columns = memory_columns,
    .column_count = LENGTH(memory_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_memory,
};
