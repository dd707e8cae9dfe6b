#include "record/attach/image.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "protocol/attach.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>

bool image_read(pid_t pid, struct image *image, struct error *error)
{
    *image = (struct image){.pid = pid};
    AUTO_FREE char *path = memory_format("/proc/%d/maps", pid);
    AUTO_FCLOSE FILE *maps = fopen(path, "re");
    if (!maps)
        return fail(error, "cannot read %s: %m", path);
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        struct code_range range = {0};
        char rights[5];
        int path_start = 0;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &range.start,
                   &range.end, rights, &range.offset, &path_start) == 4 &&
            rights[2] == 'x' && path_start) {
            range.path = arena_copy_text(&image->paths, line + path_start);
            array_push(&image->code, range);
        }
    }
    return true;
}

void image_free(struct image *image)
{
    array_free(&image->code);
    arena_free(&image->paths);
}

static bool has_name(const struct code_range *range, const char *prefix)
{
    return strncmp(basename(range->path), prefix, strlen(prefix)) == 0;
}

bool image_has_opencl(const struct image *image)
{
    FOR_EACH (range, &image->code)
        if (strcasestr(basename(range->path), "opencl") || has_name(range, "libpocl"))
            return true;
    return false;
}

bool image_has_opengl(const struct image *image)
{
    FOR_EACH (range, &image->code)
        if (has_name(range, "libGL") || has_name(range, "libEGL"))
            return true;
    return false;
}

// The first way reaches a file that an upgrade has since replaced, but needs privileges.
static int open_code(pid_t pid, const struct code_range *range)
{
    AUTO_FREE char *mapped =
        memory_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, range->start, range->end);
    AUTO_FREE char *named = memory_format("/proc/%d/root%s", pid, range->path);
    int fd = open(mapped, O_RDONLY | O_CLOEXEC);
    return fd >= 0 ? fd : open(named, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static uint64_t load_bias(Elf *elf, const struct code_range *range)
{
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            return range->start - range->offset - (segment.p_vaddr - segment.p_offset);
    return 0;
}

// Sets the address of each name that the library exports. False where it cannot be read.
static bool find_exports(pid_t pid, const struct code_range *range, const char *const *names,
                         size_t count, uint64_t *addresses)
{
    AUTO_CLOSE int fd = open_code(pid, range);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    bool is_read = false;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM
                             ? elf_getdata(section, NULL)
                             : NULL;
        for (int index = 0; data && gelf_getsym(data, index, &symbol); index++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            for (size_t wanted = 0; name && symbol.st_shndx != SHN_UNDEF && wanted < count;
                 wanted++)
                if (strcmp(name, names[wanted]) == 0)
                    addresses[wanted] = load_bias(elf, range) + symbol.st_value;
            is_read = true;
        }
    }
    elf_end(elf);
    return is_read;
}

bool image_find_libc(struct image *image, struct error *error)
{
    static const char *const names[LIBC_FUNCTION_COUNT] = {
        "__errno_location", "pthread_create", "pthread_self", "pthread_detach",
        "dlopen",           "dlsym",          "dlerror",      "syscall"};
    // The first that was loaded lies highest; dlmopen and LD_AUDIT bring others.
    FOR_EACH (range, &image->code)
        if (has_name(range, "libc.so.6") || has_name(range, "libc-2."))
            image->libc = range;
    if (!image->libc)
        return fail_with_remedy(error, "build it against glibc, linked dynamically",
                                "process %d uses another C library than glibc", image->pid);
    if (!find_exports(image->pid, image->libc, names, LENGTH(names), image->functions))
        return fail_with_remedy(error, "run hetscope as root, or start the program again",
                                "cannot read %s of process %d", image->libc->path, image->pid);
    for (size_t index = 0; index < LENGTH(names); index++)
        if (!image->functions[index])
            return fail_with_remedy(error, "run it on glibc 2.34 or later",
                                    "the C library of process %d is too old: it lacks %s",
                                    image->pid, names[index]);
    return true;
}

// gcc links its runtime as a library, and clang into the program, which comes first. A program that
// has the agent's entry already needs nothing loaded.
bool image_has_thread_sanitizer(const struct image *image)
{
    static const char *const names[] = {"__tsan_init", ATTACH_FUNCTION};
    uint64_t addresses[LENGTH(names)] = {0};
    FOR_EACH (range, &image->code)
        if (range == image->code.items || strstr(basename(range->path), "tsan"))
            find_exports(image->pid, range, names, LENGTH(names), addresses);
    return addresses[0] && !addresses[1];
}

bool image_is_in_libc(const struct image *image, uint64_t address)
{
    return address >= image->libc->start && address < image->libc->end;
}

static bool is_delicate(pid_t pid, const struct code_range *range)
{
    static const char *const allocator[] = {"malloc", "calloc"};
    uint64_t addresses[LENGTH(allocator)] = {0};
    // The vDSO is called from all of those, and code without a file may run on any kind of stack.
    return *range->path != '/' || has_name(range, "ld-") ||
           !find_exports(pid, range, allocator, LENGTH(allocator), addresses) || addresses[0] ||
           addresses[1];
}

bool image_is_ordinary_code(struct image *image, uint64_t address)
{
    FOR_EACH (range, &image->code) {
        if (address < range->start || address >= range->end)
            continue;
        if (range->nature == CODE_UNCHECKED)
            range->nature = is_delicate(image->pid, range) ? CODE_DELICATE : CODE_ORDINARY;
        return range->nature == CODE_ORDINARY;
    }
    return false;
}
