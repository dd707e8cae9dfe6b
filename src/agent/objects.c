#include "agent/objects.h"

#include "agent/manners.h"

struct object_table *_Atomic object_table;
atomic_uint object_epoch = 1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t entry_count;
static atomic_ullong last_numbers[OBJECT_KIND_COUNT];

static void place(struct object_table *table, struct object *object)
{
    size_t index = object_hash(object->handle);
    while (table->entries[index & table->mask])
        index++;
    table->entries[index & table->mask] = object;
}

static bool make_room(void)
{
    struct object_table *old = object_table;
    if (old && entry_count * 2 <= old->mask)
        return true;
    size_t capacity = old ? (old->mask + 1) * 2 : 1024;
    struct object_table *table = calloc(1, sizeof *table + capacity * sizeof table->entries[0]);
    if (!table)
        return false;
    table->older = old;
    table->mask = capacity - 1;
    for (size_t index = 0; old && index <= old->mask; index++)
        if (old->entries[index])
            place(table, old->entries[index]);
    object_table = table;
    return true;
}

static struct object *add_entry(uint64_t handle)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    struct object *object = object_entry(handle);
    if (!object && make_room() && (object = calloc(1, sizeof *object))) {
        object->handle = handle;
        place(object_table, object);
        entry_count++;
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return object;
}

struct object *object_add(uint64_t handle, enum object_kind kind, int references)
{
    struct object *object = object_entry(handle);
    if (!object && !(object = add_entry(handle)))
        return NULL;
    object->kind = kind;
    object->word = atomic_fetch_add_explicit(&last_numbers[kind], 1, memory_order_relaxed) + 1;
    object->size_bytes = object->element_bytes = object->stands_for = 0;
    object->queue = object->shadowed_event = NULL;
    atomic_store_explicit(&object->references, references, memory_order_relaxed);
    atomic_store_explicit(&object->link_number, 0, memory_order_relaxed);
    atomic_store_explicit(&object->untimed_serial, 0, memory_order_relaxed);
    atomic_store_explicit(&object->is_held, false, memory_order_relaxed);
    atomic_store_explicit(&object->tracking, 0, memory_order_relaxed);
    atomic_store_explicit(&object->epoch, object_epoch, memory_order_release);
    return object;
}

void objects_forget_all(void)
{
    object_epoch++;
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
        last_numbers[kind] = 0;
}

void objects_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
