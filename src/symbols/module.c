#include "symbols/module.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#define SEGMENT_LIMIT 256

static struct module *add_module(struct module_set *set, enum module_kind kind, const char *path)
{
    struct module *module = NEW(struct module);
    *module = (struct module){.kind = kind, .path = memory_copy_text(path), .fd = -1};
    array_push(&set->all, module);
    return module;
}

void module_set_free(struct module_set *set)
{
    FOR_EACH (entry, &set->all) {
        struct module *module = *entry;
        cleanup_descriptor(&module->fd);
        array_free(&module->segments);
        map_free(&module->frames);
        free(module->path);
        free(module->listing_path);
        free(module);
    }
    array_free(&set->all);
    map_free(&set->by_identity);
}

int module_open_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

Elf *module_begin_elf(int fd)
{
    elf_version(EV_CURRENT);
    return elf_begin(fd, ELF_C_READ, NULL);
}

Elf_Scn *module_find_section(Elf *elf, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (found && header.sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

void module_format_build_id(struct bytes build_id, char text[static 2 * 32 + 1])
{
    text[0] = '\0';
    for (size_t index = 0; index < build_id.size && index < 32; index++)
        snprintf(text + 2 * index, 3, "%02x", ((const uint8_t *)build_id.data)[index]);
}

void module_read_build_id(Elf *elf, char text[static 2 * 32 + 1])
{
    const void *data = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &data);
    module_format_build_id((struct bytes){data, size > 0 ? (size_t)size : 0}, text);
}

// Takes the descriptor. The unwinder needs the code alone, so the headers go unread.
static void keep_if_pe(struct module *module, int fd)
{
    char magic[2];
    struct stat status;
    if (pread(fd, magic, sizeof magic, 0) != sizeof magic || memcmp(magic, "MZ", 2) != 0 ||
        fstat(fd, &status) != 0) {
        close(fd);
        return;
    }
    module->kind = MODULE_PE;
    module->fd = fd;
    array_push(&module->segments, (struct segment){0, 0, (uint64_t)status.st_size, true});
}

// Takes the descriptor.
static void read_headers(struct module *module, int fd)
{
    Elf *elf = module_begin_elf(fd);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) {
        elf_end(elf);
        keep_if_pe(module, fd);
        return;
    }
    module->kind = MODULE_ELF;
    module->fd = fd;
    module->machine = header.e_machine;
    module->entry_address = header.e_entry;
    module_read_build_id(elf, module->build_id);
    GElf_Phdr program;
    for (int index = 0; index < SEGMENT_LIMIT && gelf_getphdr(elf, index, &program); index++) {
        struct segment segment = {program.p_vaddr, program.p_offset, program.p_filesz,
                                  program.p_flags & PF_X};
        if (program.p_type == PT_LOAD)
            array_push(&module->segments, segment);
        else if (program.p_type == PT_GNU_EH_FRAME)
            module->unwind_index = segment;
    }
    elf_end(elf);
}

// The set's lock must be held. Points at NULL for an identity that is new.
static struct module **find_place(struct module_set *set, const char *name, const void *details,
                                  size_t size)
{
    uint64_t key = XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(details, size));
    return (struct module **)map_insert(&set->by_identity, key);
}

struct module *module_named(struct module_set *set, enum module_kind kind, const char *name)
{
    pthread_mutex_lock(&set->lock);
    struct module **place = find_place(set, name, &kind, sizeof kind);
    struct module *module = *place ? *place : (*place = add_module(set, kind, name));
    pthread_mutex_unlock(&set->lock);
    return module;
}

struct module *module_for_kernel(struct module_set *set, const char *listing_path)
{
    pthread_mutex_lock(&set->lock);
    struct module **place = find_place(set, "[kernel]", listing_path, strlen(listing_path));
    if (!*place)
        (*place = add_module(set, MODULE_KERNEL, "[kernel]"))->listing_path =
            memory_copy_text(listing_path);
    struct module *module = *place;
    pthread_mutex_unlock(&set->lock);
    return module;
}

struct module *module_for_generated_code(struct module_set *set, int pid)
{
    pthread_mutex_lock(&set->lock);
    struct module *module = add_module(set, MODULE_GENERATED, "[jit]");
    module->pid = pid;
    pthread_mutex_unlock(&set->lock);
    return module;
}

// Every 64-bit process has the same one as we do.
struct module *module_open_vdso(struct module_set *set)
{
    pthread_mutex_lock(&set->lock);
    struct module **place = find_place(set, "[vdso]", "", 0);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!*place) {
        *place = add_module(set, MODULE_OPAQUE, "[vdso]");
        int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
        if (fd >= 0) {
            file_write_all(fd, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr));
            read_headers(*place, fd);
        }
    }
    struct module *module = *place;
    pthread_mutex_unlock(&set->lock);
    return module;
}

// The ways to a process's file, which may be deleted or in another mount namespace.
static char *format_route(const struct module_request *request, int route)
{
    switch (request->pid ? route : route + 3) {
    case 0:
        return memory_format("/proc/%d/root%s", request->pid, request->path);
    case 1:
        return memory_format("/proc/%d/map_files/%lx-%lx", request->pid, request->start,
                             request->end);
    case 2:
        return memory_format("/proc/%d/exe", request->pid);
    case 3:
        return memory_copy_text(request->path);
    default:
        return NULL;
    }
}

// Overlay file systems put a number of their own in an inode's upper bits.
static char *find_file(const struct module_request *request, struct stat *status)
{
    for (int route = 0;; route++) {
        AUTO_FREE char *path = format_route(request, route);
        if (!path)
            return NULL;
        bool is_by_name = !request->pid || route == 0 || route == 3;
        if (stat(path, status) == 0 && S_ISREG(status->st_mode) &&
            (request->inode ? (uint32_t)status->st_ino == (uint32_t)request->inode : is_by_name))
            return TAKE(path);
    }
}

static struct module *open_found(struct module_set *set, const struct module_request *request)
{
    struct stat status;
    AUTO_FREE char *route = find_file(request, &status);
    if (!route)
        return NULL;
    const int64_t identity[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                                status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    struct module **place = find_place(set, request->path, identity, sizeof identity);
    if (*place)
        return *place;
    int fd = module_open_regular(route);
    // The process may just have gone.
    if (fd < 0 && stat(request->path, &status) == 0 && (int64_t)status.st_ino == identity[1])
        fd = module_open_regular(request->path);
    if (fd < 0)
        return NULL;
    *place = add_module(set, MODULE_OPAQUE, request->path);
    (*place)->pid = request->pid;
    (*place)->modified_seconds = identity[3];
    read_headers(*place, fd);
    return *place;
}

// perf pads a short build id with zeros.
static bool has_build_id(const struct module *module, const char *build_id)
{
    return module && *module->build_id &&
           strncmp(build_id, module->build_id, strlen(module->build_id)) == 0;
}

char *module_perfs_copy(const char *build_id, const char *name)
{
    return memory_format("%s/.debug/.build-id/%.2s/%s/%s", getenv("HOME") ?: "", build_id,
                         build_id + 2, name);
}

static void read_perfs_copy(struct module *module, const char *build_id)
{
    AUTO_FREE char *path = module_perfs_copy(build_id, "elf");
    int fd = module_open_regular(path);
    if (fd < 0)
        return;
    struct stat status;
    module->modified_seconds = fstat(fd, &status) == 0 ? status.st_mtime : 0;
    read_headers(module, fd);
    module->is_unreadable = module->kind != MODULE_ELF;
}

struct module *module_open(struct module_set *set, const struct module_request *request)
{
    const char *build_id = request->build_id ? request->build_id : "";
    pthread_mutex_lock(&set->lock);
    struct module *module = open_found(set, request);
    if (!module || (*build_id && !has_build_id(module, build_id))) {
        struct module **place = find_place(set, request->path, build_id, strlen(build_id) + 1);
        if (!*place) {
            *place = add_module(set, MODULE_OPAQUE, request->path);
            (*place)->is_unreadable = true;
            snprintf((*place)->build_id, sizeof(*place)->build_id, "%s", build_id);
            if (*build_id)
                read_perfs_copy(*place, build_id);
        }
        module = *place;
    }
    pthread_mutex_unlock(&set->lock);
    return module;
}

size_t module_read(const struct module *module, uint64_t address, void *out, size_t size)
{
    FOR_EACH (segment, &module->segments) {
        uint64_t offset = address - segment->address;
        if (offset >= segment->size_bytes)
            continue;
        ssize_t count = pread(module->fd, out, LESSER(size, segment->size_bytes - offset),
                              (off_t)(segment->file_offset + offset));
        return count > 0 ? (size_t)count : 0;
    }
    return 0;
}
