#include "agent/opengl/dispatch.h"

#include "agent/library.h"

#include "agent/manners.h"
#include "agent/opengl/binding.h"
#include "base/processor.h"

// One for each of GLX and EGL and each vendor, and one for threads without a context.
#define TABLE_LIMIT 8
#define STUB_BYTES 32

static uint32_t slots[OPENGL_FUNCTION_LIMIT]; // by function: 1 + its place in a table, or 0
static uint64_t *(*_Atomic current_table)(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t *_Atomic tables[TABLE_LIMIT];

void opengl_dispatch_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

// A stub that NVIDIA's driver has rewritten looks different, and uses no table.
void opengl_dispatch_note_stub(size_t function_index, const void *stub)
{
    // mov %fs:(%rax), %r11; jmp *OFFSET(%r11)
    static const char jump[] = "\x64\x4c\x8b\x18\x41\xff";
    const uint8_t *found = memmem(stub, STUB_BYTES - 5, jump, strlen(jump));
    int32_t offset = -1;
    if (found && found[6] == 0x23)
        offset = 0;
    else if (found && found[6] == 0x63)
        offset = found[7];
    else if (found && found[6] == 0xa3)
        memcpy(&offset, found + 7, sizeof offset);
    if (function_index < LENGTH(slots))
        slots[function_index] = offset < 0 ? 0 : (uint32_t)offset / sizeof(void *) + 1;
}

void opengl_dispatch_begin(void *find_table)
{
    current_table = find_table;
}

// A table is freed when libglvnd is unloaded, and the one for no context is read-only.
__attribute__((no_sanitize("address"))) static void redirect(uint64_t *table, bool to_hooks)
{
    uint64_t writable_page = 0;
    for (size_t index = 0; index < LESSER(opengl_function_count, LENGTH(slots)); index++) {
        uint64_t *place = slots[index] ? &table[slots[index] - 1] : NULL;
        if (!place ||
            ((uint64_t)place / PAGE_BYTES != writable_page && !library_is_writable(place)))
            continue;
        writable_page = (uint64_t)place / PAGE_BYTES;
        const struct opengl_function *function = &opengl_functions[index];
        uint64_t old = __atomic_load_n(place, __ATOMIC_RELAXED);
        const struct opengl_binding *binding = opengl_binding_of((void *)old);
        void *value = to_hooks && old && !binding
                          ? opengl_bind(function, opengl_function_name(function), (void *)old, 0)
                      : !to_hooks && binding ? binding->real
                                             : NULL;
        if (value)
            __atomic_compare_exchange_n(place, &old, (uint64_t)value, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED);
    }
}

// Gives the table's index, or that of the first free place.
static size_t find_place(const uint64_t *table)
{
    size_t index = 0;
    while (index < TABLE_LIMIT && tables[index] && tables[index] != table)
        index++;
    return index;
}

RARELY_CALLED static void hook_table(uint64_t *table)
{
    MIND_MANNERS;
    pthread_mutex_lock(&lock);
    size_t index = find_place(table);
    if (current_table && index < TABLE_LIMIT && !tables[index]) {
        redirect(table, true);
        tables[index] = table;
    }
    pthread_mutex_unlock(&lock);
}

void opengl_dispatch_hook_current(void)
{
    __auto_type find_table = atomic_load(&current_table);
    uint64_t *table = find_table ? find_table() : NULL;
    size_t index = table ? find_place(table) : TABLE_LIMIT;
    if (index < TABLE_LIMIT && !tables[index])
        hook_table(table);
}

void opengl_dispatch_end(void)
{
    pthread_mutex_lock(&lock);
    current_table = NULL;
    for (size_t index = 0; index < TABLE_LIMIT && tables[index]; index++)
        redirect(atomic_exchange(&tables[index], NULL), false);
    pthread_mutex_unlock(&lock);
}
