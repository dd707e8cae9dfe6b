#include "remote/kit.h"

#include "base/cleanup.h"
#include "base/file.h"

#include <gelf.h>
#include <xxhash.h>

#define FILE_LIMIT_BYTES ((size_t)1 << 30)

// The versions of the symbols that a file needs are among its dynamic strings.
static void find_needed_glibc(struct kit *kit, const struct buffer *contents)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(contents->data, contents->size);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_GNU_verneed)
            continue;
        const char *name;
        for (size_t offset = 0; (name = elf_strptr(elf, header.sh_link, offset));
             offset += strlen(name) + 1) {
            char version[sizeof kit->oldest_glibc];
            if (sscanf(name, "GLIBC_%15[0-9.]", version) == 1 &&
                strverscmp(version, kit->oldest_glibc) > 0)
                memcpy(kit->oldest_glibc, version, sizeof version);
        }
    }
    elf_end(elf);
}

bool kit_load(struct kit *kit, struct error *error)
{
    static const char *const names[KIT_FILE_COUNT] = {"hetscope-recorder", "libhetscope-agent.so"};
    for (size_t index = 0; index < KIT_FILE_COUNT; index++) {
        struct kit_file *file = &kit->files[index];
        AUTO_FREE char *path = NULL;
        file->name = names[index];
        if (!file_find_companion(file->name, &path, error) ||
            !file_read(path, FILE_LIMIT_BYTES, &file->contents, error))
            return false;
        kit->hash = XXH3_64bits_withSeed(file->contents.data, file->contents.size, kit->hash);
        find_needed_glibc(kit, &file->contents);
    }
    return true;
}

void kit_free(struct kit *kit)
{
    for (size_t index = 0; index < KIT_FILE_COUNT; index++)
        buffer_free(&kit->files[index].contents);
}
