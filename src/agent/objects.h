// The program's OpenCL objects by handle. Look-ups take no lock. An entry is never removed: a new
// object at the same address takes it over, so memory is bounded by the driver's own heap.
#pragma once

#include "agent/link.h"
#include "api/signature.h"

struct object {
    uint64_t handle;
    uint64_t word;     // as recorded among arguments; it has the number
    atomic_uint epoch; // the entry counts only while this equals the table's
    uint8_t kind;
    atomic_uint link_number; // of the link that has been told of it
    atomic_int references;   // the program's own; 0 where it has none left, or we did not see all
    uint64_t size_bytes;     // of memory
    uint32_t element_bytes;  // of an image
    struct queue *queue;     // of a queue, an event of a command, or a command buffer

    // Of an event: the command whose times are still to be collected, and whether we hold a
    // reference in order to.
    atomic_ullong untimed_serial;
    atomic_bool is_held;

    // Of an event that stands in for a command on a shadow queue: that command's type and, while we
    // hold it, its event, which the queue's order lock guards.
    uint32_t stands_for;
    void *shadowed_event;

    // For snapshots/tracking.h.
    atomic_uchar tracking;
    atomic_ullong dispatch_count; // of those that were given this memory while it had holes
    struct notes *notes;
};

struct object_table {
    struct object_table *older; // kept for threads that are still reading it
    size_t mask;
    struct object *_Atomic entries[];
};

extern struct object_table *_Atomic object_table;
extern atomic_uint object_epoch;

static inline size_t object_hash(uint64_t handle)
{
    return handle * 0x9e3779b97f4a7c15 >> 32;
}

static inline struct object *object_entry(uint64_t handle)
{
    const struct object_table *table = atomic_load_explicit(&object_table, memory_order_acquire);
    for (size_t index = object_hash(handle); LIKELY(table); index++) {
        struct object *object =
            atomic_load_explicit(&table->entries[index & table->mask], memory_order_acquire);
        if (!object || LIKELY(object->handle == handle))
            return object;
    }
    return NULL;
}

// The latest object with this handle, released or not, if it is of this kind.
static inline struct object *object_find(uint64_t handle, enum object_kind kind)
{
    struct object *object = object_entry(handle);
    return object &&
                   atomic_load_explicit(&object->epoch, memory_order_acquire) ==
                       atomic_load_explicit(&object_epoch, memory_order_relaxed) &&
                   object->kind == kind
               ? object
               : NULL;
}

static inline uint64_t object_number(const struct object *object)
{
    return object ? WORD_NUMBER(object->word) : 0;
}

// A new object with the next number of its kind. NULL when memory has run out.
struct object *object_add(uint64_t handle, enum object_kind kind, int references);

// After a time without hooks, any handle may have come to mean another object.
void objects_forget_all(void);

void objects_reset_after_fork(void);
