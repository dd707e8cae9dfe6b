#include "record/held_objects.h"

#include "api/family.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "capture/cpu_tables.h"
#include "capture/opencl_tables.h"
#include "capture/run_tables.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

// Beside enum object_kind. A thread's process is its pid, and its number is its tid.
enum {
    KIND_PROCESS = OBJECT_KIND_COUNT,
    KIND_THREAD,
};

#define NUMBER_BITS 36
#define KIND_BITS 5
_Static_assert(KIND_THREAD < 1 << KIND_BITS, "a kind fits in a key");

// Its texts follow its values, in the same allocation.
struct held_row {
    const struct stored_table *table;
    union stored_value values[];
};

// Each thread's records come on their own, so any row may be the first that tells of an object.
struct held_object {
    uint64_t key;
    ARRAY(struct held_row *) rows;
    struct held_object *parent, *related, *process; // each stays as long as this does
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

static uint64_t key_of(int64_t process, int64_t kind, int64_t number)
{
    return ((uint64_t)process << KIND_BITS | (uint64_t)kind) << NUMBER_BITS |
           ((uint64_t)number & ((UINT64_C(1) << NUMBER_BITS) - 1));
}

static struct held_object *object_at(const struct held_objects *held, size_t index)
{
    const struct map_entry *entry = &held->by_key.entries[index];
    return entry->is_used ? (struct held_object *)entry->value : NULL;
}

static struct held_object *find(struct held_objects *held, int64_t process, int64_t kind,
                                int64_t number)
{
    uint64_t key = key_of(process, kind, number);
    const uint64_t *place = map_find(&held->by_key, key);
    if (place)
        return (struct held_object *)*place;
    struct held_object *object = NEW(struct held_object);
    object->key = key;
    *map_insert(&held->by_key, key) = (uintptr_t)object;
    if (kind < OBJECT_KIND_COUNT)
        (object->process = find(held, process, KIND_PROCESS, 0))->child_count++;
    return object;
}

static struct held_object *adopt(struct held_objects *held, int64_t process, int64_t kind,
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

static bool is_same_property(const union stored_value *first, const union stored_value *second)
{
    struct bytes name = first[PROPERTY_NAME].bytes;
    return first[PROPERTY_DEVICE].integer == second[PROPERTY_DEVICE].integer &&
           name.size == second[PROPERTY_NAME].bytes.size &&
           memcmp(name.data, second[PROPERTY_NAME].bytes.data, name.size) == 0;
}

// OpenGL may give a buffer new storage in every frame, and a pool its thread a name for every job.
static struct held_row **find_replaced(struct held_object *object, const struct stored_table *table,
                                       const union stored_value *values)
{
    if (table != &properties_table && table != &thread_names_table)
        return NULL;
    FOR_EACH (row, &object->rows) {
        const union stored_value *older = (*row)->values;
        if ((*row)->table == table &&
            (table == &thread_names_table
                 ? older[THREAD_NAME_TIME].integer <= values[THREAD_NAME_TIME].integer
                 : is_same_property(older, values)))
            return row;
    }
    return NULL;
}

static void keep_row(struct held_object *object, const struct stored_table *table,
                     const union stored_value *row)
{
    struct held_row **older = find_replaced(object, table, row);
    if (older)
        free(*older);
    *(older ?: array_push(&object->rows, NULL)) = copy_row(table, row);
}

static void release(struct held_objects *held, struct held_object *object)
{
    if (object->released_clock_ns)
        return;
    object->released_clock_ns = clock_now_ns();
    array_push(&held->released, object);
}

static void add_object_row(struct held_objects *held, const struct stored_table *table,
                           const union stored_value *row)
{
    bool is_build = table == &builds_table;
    int64_t process = row[OBJECT_PROCESS].integer;
    int64_t kind = is_build ? OBJECT_PROGRAM : row[OBJECT_KIND].integer;
    if (kind >= OBJECT_KIND_COUNT)
        return;
    struct held_object *object =
        find(held, process, kind, row[is_build ? BUILD_PROGRAM : OBJECT_NUMBER].integer);
    keep_row(object, table, row);
    if (table == &objects_table && !object->parent && !object->related) {
        struct object_family family = object_families[kind];
        object->parent = adopt(held, process, family.parent, row[OBJECT_PARENT].integer);
        object->related = adopt(held, process, family.related, row[OBJECT_RELATED].integer);
    }
    // A linked program names its shaders only in a text, and outlives them.
    if (table == &releases_table && kind != OBJECT_SHADER)
        release(held, object);
}

// Both tables start with the time, the pid and the tid.
static void add_thread_row(struct held_objects *held, const struct stored_table *table,
                           const union stored_value *row)
{
    int64_t pid = row[TASK_PID].integer, tid = row[TASK_TID].integer;
    int64_t change = table == &tasks_table ? row[TASK_CHANGE].integer : 0;
    struct held_object *thread = find(held, pid, KIND_THREAD, tid);
    // Its number has come round again.
    if (change == TASK_STARTED && thread->released_clock_ns) {
        map_remove(&held->by_key, thread->key);
        thread = find(held, pid, KIND_THREAD, tid);
    }
    // The first thread names the process.
    if (tid != pid && !thread->parent)
        thread->parent = adopt(held, pid, KIND_THREAD, pid);
    keep_row(thread, table, row);
    if (change == TASK_EXITED)
        release(held, thread);
}

bool held_objects_add(struct held_objects *held, const struct stored_table *table,
                      const union stored_value *row)
{
    bool is_of_thread = table == &tasks_table || table == &thread_names_table;
    bool is_of_object = table == &objects_table || table == &releases_table ||
                        table == &properties_table || table == &builds_table;
    if (!is_of_thread && !is_of_object && table != &processes_table)
        return false;
    pthread_mutex_lock(&held->lock);
    if (is_of_thread)
        add_thread_row(held, table, row);
    else if (is_of_object)
        add_object_row(held, table, row);
    else
        keep_row(find(held, row[PROCESS_ID].integer, KIND_PROCESS, 0), table, row);
    pthread_mutex_unlock(&held->lock);
    return true;
}

void held_objects_end_process(struct held_objects *held, int64_t process)
{
    pthread_mutex_lock(&held->lock);
    release(held, find(held, process, KIND_PROCESS, 0));
    pthread_mutex_unlock(&held->lock);
}

static bool has_ended(const struct held_object *object)
{
    if (object->process)
        return object->process->released_clock_ns;
    return (object->key >> NUMBER_BITS) % (1 << KIND_BITS) == KIND_THREAD &&
           tgkill((pid_t)(object->key >> (NUMBER_BITS + KIND_BITS)), (pid_t)object->key, 0) != 0 &&
           errno == ESRCH;
}

void held_objects_find_ended(struct held_objects *held)
{
    pthread_mutex_lock(&held->lock);
    for (size_t index = 0; index < held->by_key.capacity; index++) {
        struct held_object *object = object_at(held, index);
        if (object && !object->released_clock_ns && has_ended(object))
            release(held, object);
    }
    pthread_mutex_unlock(&held->lock);
}

static void let_rows_go(struct held_objects *held, struct held_object *object)
{
    FOR_EACH (row, &object->rows) {
        if (object->is_in_file)
            capture_append_now(held->writer, (*row)->table, (*row)->values);
        free(*row);
    }
    array_free(&object->rows);
}

static void free_released(struct held_objects *held, struct held_object *object)
{
    const uint64_t *place = map_find(&held->by_key, object->key);
    if (place && *place == (uintptr_t)object)
        map_remove(&held->by_key, object->key);
    free(object);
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
        if (object->process)
            object->process->child_count--;
        free_released(held, object);
    }
    held->released.count = kept_count;
    pthread_mutex_unlock(&held->lock);
}

static void save(struct held_objects *held, struct held_object *object)
{
    object->is_in_file = true;
    let_rows_go(held, object);
}

// Of two threads with one number, the released one is the earlier.
void held_objects_write(struct held_objects *held)
{
    pthread_mutex_lock(&held->lock);
    FOR_EACH (object, &held->released)
        save(held, *object);
    for (size_t index = 0; index < held->by_key.capacity; index++)
        if (object_at(held, index))
            save(held, object_at(held, index));
    pthread_mutex_unlock(&held->lock);
}

void held_objects_free(struct held_objects *held)
{
    for (size_t index = 0; index < held->by_key.capacity; index++)
        if (object_at(held, index))
            release(held, object_at(held, index));
    FOR_EACH (object, &held->released) {
        (*object)->is_in_file = false;
        let_rows_go(held, *object);
        free(*object);
    }
    map_free(&held->by_key);
    array_free(&held->released);
    free(held);
}
