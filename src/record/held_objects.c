#include "record/held_objects.h"

#include "api/family.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "capture/opencl_tables.h"

#include <pthread.h>

// Its texts follow its values, in the same allocation.
struct held_row {
    const struct stored_table *table;
    union stored_value values[];
};

// Each thread's records come on their own, so any row may be the first that tells of an object.
struct held_object {
    uint64_t key;
    ARRAY(struct held_row *) rows;
    struct held_object *parent, *related;
    size_t child_count;
    int64_t released_clock_ns; // 0 while it lives
    bool is_in_file;
};

struct held_objects {
    pthread_mutex_t lock;
    struct capture_writer *writer;
    struct map by_key;
    ARRAY(struct held_object *) released;
};

struct held_objects *held_objects_new(struct capture_writer *writer)
{
    struct held_objects *held = NEW(struct held_objects);
    *held = (struct held_objects){PTHREAD_MUTEX_INITIALIZER, writer};
    return held;
}

static struct held_object *find(struct held_objects *held, int64_t process, int64_t kind,
                                int64_t number)
{
    uint64_t key = ((uint64_t)process << 5 | (kind & 31)) << 36 | (number & 0xfffffffff);
    uint64_t *place = map_insert(&held->by_key, key);
    if (!*place) {
        struct held_object *object = NEW(struct held_object);
        object->key = key;
        *place = (uintptr_t)object;
    }
    return (struct held_object *)*place;
}

static struct held_object *adopt(struct held_objects *held, int64_t process, enum object_kind kind,
                                 int64_t number)
{
    struct held_object *parent = kind && number ? find(held, process, kind, number) : NULL;
    if (parent)
        parent->child_count++;
    return parent;
}

static struct held_row *copy_row(const struct stored_table *table, const union stored_value *values)
{
    size_t size_bytes = sizeof(struct held_row) + table->column_count * sizeof *values;
    for (size_t column = 0; column < table->column_count; column++)
        size_bytes += table->columns[column].type == STORED_BYTES ? values[column].bytes.size : 0;
    struct held_row *row = memory_allocate(1, size_bytes);
    row->table = table;
    char *text = (char *)(row->values + table->column_count);
    for (size_t column = 0; column < table->column_count; column++) {
        row->values[column] = values[column];
        if (table->columns[column].type == STORED_BYTES && values[column].bytes.size) {
            row->values[column].bytes.data = text;
            text = mempcpy(text, values[column].bytes.data, values[column].bytes.size);
        }
    }
    return row;
}

// OpenGL may give a buffer new storage in every frame.
static struct held_row **find_older_property(struct held_object *object,
                                             const union stored_value *values)
{
    struct bytes name = values[PROPERTY_NAME].bytes;
    FOR_EACH (row, &object->rows) {
        const union stored_value *older = (*row)->values;
        if ((*row)->table == &properties_table &&
            older[PROPERTY_DEVICE].integer == values[PROPERTY_DEVICE].integer &&
            older[PROPERTY_NAME].bytes.size == name.size &&
            memcmp(older[PROPERTY_NAME].bytes.data, name.data, name.size) == 0)
            return row;
    }
    return NULL;
}

void held_objects_add(struct held_objects *held, const struct stored_table *table,
                      const union stored_value *row)
{
    bool is_build = table == &builds_table;
    int64_t process = row[OBJECT_PROCESS].integer;
    int64_t kind = is_build ? OBJECT_PROGRAM : row[OBJECT_KIND].integer;
    if (kind >= OBJECT_KIND_COUNT)
        return;
    pthread_mutex_lock(&held->lock);
    struct held_object *object =
        find(held, process, kind, row[is_build ? BUILD_PROGRAM : OBJECT_NUMBER].integer);
    struct held_row **older = table == &properties_table ? find_older_property(object, row) : NULL;
    if (older)
        free(*older);
    *(older ?: array_push(&object->rows, NULL)) = copy_row(table, row);
    if (table == &objects_table && !object->parent && !object->related) {
        struct object_family family = object_families[kind];
        object->parent = adopt(held, process, family.parent, row[OBJECT_PARENT].integer);
        object->related = adopt(held, process, family.related, row[OBJECT_RELATED].integer);
    }
    // A linked program names its shaders only in a text, and outlives them.
    if (table == &releases_table && !object->released_clock_ns && kind != OBJECT_SHADER) {
        object->released_clock_ns = clock_now_ns();
        array_push(&held->released, object);
    }
    pthread_mutex_unlock(&held->lock);
}

static void let_rows_go(struct held_objects *held, struct held_object *object)
{
    FOR_EACH (row, &object->rows) {
        if (object->is_in_file)
            capture_append(held->writer, (*row)->table, (*row)->values);
        free(*row);
    }
    array_free(&object->rows);
}

void held_objects_drop(struct held_objects *held, int64_t released_before_clock_ns)
{
    pthread_mutex_lock(&held->lock);
    size_t kept_count = 0;
    FOR_EACH (item, &held->released) {
        struct held_object *object = *item;
        if (object->child_count || object->released_clock_ns >= released_before_clock_ns) {
            held->released.items[kept_count++] = object;
            continue;
        }
        // The file gets the release of one that it knows, which would else pass for a leak.
        let_rows_go(held, object);
        if (object->parent)
            object->parent->child_count--;
        if (object->related)
            object->related->child_count--;
        map_remove(&held->by_key, object->key);
        free(object);
    }
    held->released.count = kept_count;
    pthread_mutex_unlock(&held->lock);
}

static struct held_object *object_at(const struct held_objects *held, size_t index)
{
    const struct map_entry *entry = &held->by_key.entries[index];
    return entry->is_used ? (struct held_object *)entry->value : NULL;
}

void held_objects_write(struct held_objects *held)
{
    pthread_mutex_lock(&held->lock);
    for (size_t index = 0; index < held->by_key.capacity; index++) {
        struct held_object *object = object_at(held, index);
        if (object) {
            object->is_in_file = true;
            let_rows_go(held, object);
        }
    }
    pthread_mutex_unlock(&held->lock);
}

void held_objects_free(struct held_objects *held)
{
    for (size_t index = 0; index < held->by_key.capacity; index++) {
        AUTO_FREE struct held_object *object = object_at(held, index);
        if (object) {
            object->is_in_file = false;
            let_rows_go(held, object);
        }
    }
    map_free(&held->by_key);
    array_free(&held->released);
    free(held);
}
