// The program and its libraries as they lie in memory: finding their symbols and redirecting them.
#pragma once

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct library {
    const char *name; // empty for the program
    uint64_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

static inline struct library library_from(const struct dl_phdr_info *info)
{
    return (struct library){info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
}

// The same whenever, and wherever, it is loaded.
static inline uint64_t library_key(const struct library *library)
{
    uint64_t key = 0;
    for (const char *letter = library->name; *letter; letter++)
        key = key * 1099511628211 + (unsigned char)*letter;
    return key;
}

bool library_containing(uint64_t address, struct library *library);

// Its real path: the recorder opens the file from another folder, and maybe after we have gone.
void library_find_path(const struct library *library, char path[static PATH_MAX]);

// Keeps the library that holds this function loaded for good.
void library_pin(const void *function);

// The entry of a function that the library defines and exports, or NULL.
ElfW(Sym) * library_function(const struct library *library, const char *name);

// Calls back for each place where the dynamic linker put the address of a named symbol.
void library_each_import(const struct library *library,
                         void (*visit)(const char *name, uint64_t *place, void *context),
                         void *context);

// Opens the segment that holds this address for many writes, or protects it again.
bool library_set_writable(const struct library *library, const void *address, bool is_writable);

// Of any address, mapped or not.
bool library_is_writable(uint64_t *place);

// Stores a word at once, for threads that are reading it, even in read-only memory.
bool library_patch(uint64_t *place, uint64_t value);

// Runs it under the dynamic linker's lock, which whatever walks the libraries has too. So no two
// threads change the protection of a page at once.
void library_run_locked(void (*run)(void *context), void *context);

// Replaces a pointer in a library's data, unless the program changes it first or has protected it.
void library_exchange(const struct library *library, uint64_t *place, uint64_t old, uint64_t value);
