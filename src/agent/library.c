#include "agent/library.h"

#include "base/macros.h"
#include "base/processor.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const ElfW(Phdr) * segment_containing(const struct library *library, uint64_t address)
{
    for (size_t index = 0; index < library->segment_count; index++) {
        const ElfW(Phdr) *segment = &library->segments[index];
        if (segment->p_type == PT_LOAD &&
            address - library->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

struct search {
    uint64_t address;
    struct library *found;
};

static int check_library(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct library library = library_from(info);
    if (!segment_containing(&library, search->address))
        return false;
    *search->found = library;
    return true;
}

bool library_containing(uint64_t address, struct library *library)
{
    return dl_iterate_phdr(check_library, &(struct search){address, library});
}

void library_find_path(const struct library *library, char path[static PATH_MAX])
{
    if (!realpath(*library->name ? library->name : "/proc/self/exe", path))
        strncpy(path, library->name, PATH_MAX - 1);
}

void library_pin(const void *function)
{
    struct library library;
    if (library_containing((uint64_t)function, &library) && *library.name)
        dlopen(library.name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static uint64_t dynamic_value(const struct library *library, int64_t tag)
{
    for (size_t index = 0; index < library->segment_count; index++) {
        if (library->segments[index].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (void *)(library->bias + library->segments[index].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

// The dynamic linker relocates these entries in place, unless the section is read-only.
static void *dynamic_address(const struct library *library, int64_t tag)
{
    uint64_t value = dynamic_value(library, tag);
    return (void *)(!value || segment_containing(library, value) ? value : value + library->bias);
}

static bool is_definition(const ElfW(Sym) * symbol, const char *names, const char *name)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           strcmp(names + symbol->st_name, name) == 0;
}

// The run of symbols that share the name's bucket in a GNU hash table.
static void find_candidates(const uint32_t *table, const char *name, uint32_t *first, uint32_t *end)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chains = buckets + table[0];
    *first = *end = table[0] ? buckets[hash % table[0]] : 0;
    if (*first >= table[1] && *first)
        while (!(chains[(*end)++ - table[1]] & 1))
            continue;
}

ElfW(Sym) * library_function(const struct library *library, const char *name)
{
    ElfW(Sym) *symbols = dynamic_address(library, DT_SYMTAB);
    const char *names = dynamic_address(library, DT_STRTAB);
    const uint32_t *table = dynamic_address(library, DT_GNU_HASH);
    uint32_t first = 0;
    uint32_t end = 0;
    if (table)
        find_candidates(table, name, &first, &end);
    else if ((table = dynamic_address(library, DT_HASH)))
        end = table[1];
    for (uint32_t index = first; symbols && names && index < end; index++)
        if (is_definition(&symbols[index], names, name))
            return &symbols[index];
    return NULL;
}

void library_each_import(const struct library *library,
                         void (*visit)(const char *name, uint64_t *place, void *context),
                         void *context)
{
    const ElfW(Sym) *symbols = dynamic_address(library, DT_SYMTAB);
    const char *names = dynamic_address(library, DT_STRTAB);
    for (int is_lazy = 0; symbols && names && is_lazy < 2; is_lazy++) {
        const ElfW(Rela) *entries = dynamic_address(library, is_lazy ? DT_JMPREL : DT_RELA);
        size_t count = dynamic_value(library, is_lazy ? DT_PLTRELSZ : DT_RELASZ) / sizeof *entries;
        // Those that name no symbol come first, and large libraries have very many.
        size_t index = is_lazy ? 0 : dynamic_value(library, DT_RELACOUNT);
        for (; entries && index < count; index++) {
            uint64_t place = library->bias + entries[index].r_offset;
            size_t symbol = ELF64_R_SYM(entries[index].r_info);
            if (symbol && place % sizeof place == 0)
                visit(names + symbols[symbol].st_name, (uint64_t *)place, context);
        }
    }
}

bool library_set_writable(const struct library *library, const void *address, bool is_writable)
{
    const ElfW(Phdr) *segment = segment_containing(library, (uint64_t)address);
    if (!segment || segment->p_flags & PF_W)
        return segment;
    uint64_t start = library->bias + segment->p_vaddr;
    return mprotect((void *)(start - start % PAGE_BYTES), segment->p_memsz + start % PAGE_BYTES,
                    PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                        (is_writable ? PROT_WRITE : 0)) == 0;
}

// Has the kernel add 0 to the word, atomically: it answers EFAULT where we would fault.
bool library_is_writable(uint64_t *place)
{
    static uint32_t nobody_waits;
    return syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0, place,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

bool library_patch(uint64_t *place, uint64_t value)
{
    if (library_is_writable(place)) {
        __atomic_store_n(place, value, __ATOMIC_RELEASE);
        return true;
    }
    struct library library;
    bool is_code = library_containing((uint64_t)place, &library) &&
                   (segment_containing(&library, (uint64_t)place)->p_flags & PF_X);
    int protection = PROT_READ | (is_code ? PROT_EXEC : 0);
    void *page = (void *)((uint64_t)place / PAGE_BYTES * PAGE_BYTES);
    if (mprotect(page, PAGE_BYTES, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    mprotect(page, PAGE_BYTES, protection);
    return true;
}

struct locked_work {
    void (*run)(void *context);
    void *context;
};

static int run_once(UNUSED struct dl_phdr_info *info, UNUSED size_t size, void *context)
{
    const struct locked_work *work = context;
    work->run(work->context);
    return true;
}

void library_run_locked(void (*run)(void *context), void *context)
{
    dl_iterate_phdr(run_once, &(struct locked_work){run, context});
}

struct patch {
    uint64_t *place;
    uint64_t value;
};

static void apply_patch(void *context)
{
    const struct patch *patch = context;
    library_patch(patch->place, patch->value);
}

void library_exchange(const struct library *library, uint64_t *place, uint64_t old, uint64_t value)
{
    for (size_t index = 0; index < library->segment_count; index++) {
        const ElfW(Phdr) *segment = &library->segments[index];
        if (segment->p_type == PT_GNU_RELRO &&
            (uint64_t)place - library->bias - segment->p_vaddr < segment->p_memsz) {
            library_run_locked(apply_patch, &(struct patch){place, value});
            return;
        }
    }
    if (library_is_writable(place))
        __atomic_compare_exchange_n(place, &old, value, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}
