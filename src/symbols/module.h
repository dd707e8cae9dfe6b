// A body of code that frames lie in. A file is opened as soon as it is known to be mapped, and
// stays open, so that it can be read after it has been deleted or replaced. It is read, never
// mapped: truncating a mapped file would kill the recorder.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture/schema.h"

#include <libelf.h>
#include <pthread.h>

#define KERNEL_LISTING "/proc/kallsyms"

enum module_kind {
    MODULE_ELF,       // a file, or the vDSO
    MODULE_KERNEL,    // a kernel whose symbols are listed somewhere
    MODULE_GENERATED, // one process's just-in-time code, at its addresses in memory
    MODULE_PE,        // a file in the format of Windows, as .NET precompiles: code at file offsets
    MODULE_OPAQUE,    // nothing but its name is known
};

struct segment {
    uint64_t address;
    uint64_t file_offset;
    uint64_t size_bytes;
    bool is_executable;
};

struct module {
    // These never change, so any thread may read them.
    enum module_kind kind;
    char *path;
    char build_id[2 * 32 + 1];
    int fd;             // of an ELF or PE module, else -1
    char *listing_path; // of a kernel's symbols
    int machine;
    int64_t modified_seconds;
    uint64_t entry_address;
    ARRAY(struct segment) segments;
    struct segment unwind_index; // .eh_frame_hdr
    int pid;                     // of a process that has it mapped, or 0
    bool is_unreadable;          // a file that could not be opened, or was no longer the same

    // The stack store's, under its lock.
    uint32_t id;
    struct map frames; // by address
};

struct module_set {
    pthread_mutex_t lock;
    ARRAY(struct module *) all;
    struct map by_identity;
};

void module_set_free(struct module_set *set);

// What is known of a file to be opened; 0 and empty where unknown.
struct module_request {
    const char *path;
    int pid;
    uint64_t start, end; // where that process has it
    uint64_t inode;
    const char *build_id;
};

// Each gives the one module of that identity, and any thread may call them.
struct module *module_open(struct module_set *set, const struct module_request *request);
struct module *module_open_vdso(struct module_set *set);
struct module *module_named(struct module_set *set, enum module_kind kind, const char *name);
struct module *module_for_kernel(struct module_set *set, const char *listing_path);

// perf keeps a copy of each file that its recordings have samples in. The caller frees the path.
char *module_perfs_copy(const char *build_id, const char *name);

// Always a new one.
struct module *module_for_generated_code(struct module_set *set, int pid);

// Reads at an address of the module's own, up to the end of its segment. Gives the size read.
size_t module_read(const struct module *module, uint64_t address, void *out, size_t size);

// A regular file, or -1. Never waits, as opening a pipe would.
int module_open_regular(const char *path);

// The caller ends it. A handle belongs to one thread.
Elf *module_begin_elf(int fd);
Elf_Scn *module_find_section(Elf *elf, const char *name);

void module_format_build_id(struct bytes build_id, char text[static 2 * 32 + 1]);
void module_read_build_id(Elf *elf, char text[static 2 * 32 + 1]);
