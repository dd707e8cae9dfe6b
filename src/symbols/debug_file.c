#include "symbols/debug_file.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <elfutils/libdwelf.h>
#include <libgen.h>
#include <lzma.h>
#include <zlib.h>

#define UNPACKED_LIMIT_BYTES ((size_t)256 << 20)

static bool has_checksum(int fd, uint32_t expected)
{
    uLong checksum = crc32(0, NULL, 0);
    uint8_t block[65536];
    for (ssize_t size; (size = read(fd, block, sizeof block)) > 0;)
        checksum = crc32(checksum, block, (uInt)size);
    return checksum == expected;
}

// Takes the path. Another build's file would give wrong names.
static int open_matching(const struct module *module, char *candidate, uint32_t checksum)
{
    AUTO_FREE char *path = candidate;
    AUTO_FREE char *in_namespace = memory_format("/proc/%d/root%s", module->pid, path);
    int fd = module_open_regular(path);
    if (fd < 0 && (fd = module_open_regular(in_namespace)) < 0)
        return -1;
    char build_id[sizeof module->build_id];
    Elf *elf = module_begin_elf(fd);
    module_read_build_id(elf, build_id);
    elf_end(elf);
    if (strcmp(path, module->path) != 0 &&
        (*module->build_id ? strcmp(build_id, module->build_id) == 0 : has_checksum(fd, checksum)))
        return fd;
    close(fd);
    return -1;
}

int debug_file_open(const struct module *module, Elf *elf, struct debuginfod *debuginfod)
{
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    AUTO_FREE char *path = memory_copy_text(module->path);
    const char *folder = dirname(path);
    const char *const roots[] = {getenv("HETSCOPE_DEBUG_DIR"), "/usr/lib/debug"};
    int fd = -1;
    for (size_t index = 0; index < LENGTH(roots) && fd < 0; index++) {
        if (roots[index] && *module->build_id)
            fd = open_matching(module,
                               memory_format("%s/.build-id/%.2s/%s.debug", roots[index],
                                             module->build_id, module->build_id + 2),
                               checksum);
        if (roots[index] && link && fd < 0)
            fd = open_matching(module, memory_format("%s%s/%s", roots[index], folder, link),
                               checksum);
    }
    if (link && fd < 0)
        fd = open_matching(module, memory_format("%s/%s", folder, link), checksum);
    if (link && fd < 0)
        fd = open_matching(module, memory_format("%s/.debug/%s", folder, link), checksum);
    char *fetched =
        fd < 0 && debuginfod && *module->build_id ? debuginfod_fetch(debuginfod, module) : NULL;
    return fetched ? open_matching(module, fetched, checksum) : fd;
}

Elf *debug_file_unpack_symbols(Elf *elf, struct buffer *image)
{
    Elf_Data *packed = elf_rawdata(module_find_section(elf, ".gnu_debugdata"), NULL);
    lzma_stream stream = LZMA_STREAM_INIT;
    if (!packed || lzma_stream_decoder(&stream, UNPACKED_LIMIT_BYTES, 0) != LZMA_OK)
        return NULL;
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    lzma_ret result = LZMA_OK;
    while (result == LZMA_OK && image->size < UNPACKED_LIMIT_BYTES) {
        stream.avail_out = 65536;
        stream.next_out = (uint8_t *)buffer_extend(image, stream.avail_out);
        result = lzma_code(&stream, LZMA_FINISH);
        buffer_truncate(image, image->size - stream.avail_out);
    }
    lzma_end(&stream);
    return result == LZMA_STREAM_END ? elf_memory(image->data, image->size) : NULL;
}
