#include "record/trace/executable.h"

#include "base/cleanup.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#define DYNAMIC_LINKER "ld-linux"

static bool gains_privileges(const char *path)
{
    struct stat file;
    struct statvfs mount;
    if (stat(path, &file) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
           (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
           (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool read_interpreter(int fd, const Elf64_Ehdr *header, char *path, size_t size)
{
    for (size_t index = 0; index < header->e_phnum; index++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(header->e_phoff + index * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) == sizeof segment &&
            segment.p_type == PT_INTERP)
            return pread(fd, path, size - 1, (off_t)segment.p_offset) > 0;
    }
    return false;
}

bool executable_takes_agent(const char *path, const char *name, bool is_launched,
                            struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    bool is_elf = pread(fd, &header, sizeof header, 0) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    if (is_launched && (is_elf || fd < 0) && gains_privileges(path))
        return fail_with_remedy(
            error, "record a copy without those rights, or run hetscope as its owner",
            "%s is setuid, setgid or has capabilities, so it loads no agent and "
            "its OpenCL calls cannot be traced",
            name);
    if (!is_elf)
        return true;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return fail_with_remedy(error, "build it for x86-64",
                                "%s is a 32-bit or foreign program, so its OpenCL calls cannot be "
                                "traced",
                                name);
    char interpreter[256] = "";
    // The dynamic linker itself has none, and can be run to start a program.
    if (!read_interpreter(fd, &header, interpreter, sizeof interpreter))
        return strstr(basename(name), DYNAMIC_LINKER) ||
               fail_with_code(error, ERROR_STATIC_PROGRAM, "link it dynamically",
                              "%s is statically linked, so its OpenCL calls cannot be traced",
                              name);
    return !strstr(interpreter, "ld-musl") ||
           fail_with_remedy(error, "build it against glibc",
                            "%s uses another C library (%s), so its OpenCL calls cannot be traced",
                            name, basename(interpreter));
}
