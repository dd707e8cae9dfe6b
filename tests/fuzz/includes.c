// The agent's search for headers. The input is build options, a source and some headers, with a NUL
// after each. Any path is one of those headers, by its last letter before the ending, or none.
#include "fuzz/driver/target.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static struct header {
    int fd;
    char path[32];
} headers[3];

static const char *redirect(const char *path)
{
    const char *ending = strrchr(path, '.');
    size_t index = ending && ending > path ? (size_t)(ending[-1] - 'a') : SIZE_MAX;
    return index < LENGTH(headers) ? headers[index].path : "";
}

#define open(path, flags) open(redirect(path), flags)
#define stat(path, status) stat(redirect(path), status)
#include "snapshot/includes.c" // NOLINT(bugprone-suspicious-include)

static const char *take_text(const char **rest, const char *end)
{
    const char *text = *rest;
    *rest = LESSER(text + strlen(text) + 1, end);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(pool_free) struct pool pool = {0};
    const char *rest = pool_copy(&pool, data, size);
    const char *end = rest + size;
    struct snapshot_unit unit = {.options = take_text(&rest, end)};
    const char *source = take_text(&rest, end);
    unit.source = (struct snapshot_file){.name = "k.cl", .text = source, .size = strlen(source)};
    for (struct header *header = headers; header < headers + LENGTH(headers); header++) {
        const char *text = take_text(&rest, end);
        header->fd = memfd_create("header", MFD_CLOEXEC);
        snprintf(header->path, sizeof header->path, "/proc/self/fd/%d", header->fd);
        file_write_all(header->fd, text, strlen(text));
    }
    includes_gather(&unit, &pool);
    if (unit.headers.count > HEADERS_LIMIT)
        abort();
    for (size_t index = 0; index < LENGTH(headers); index++)
        close(headers[index].fd);
    return 0;
}
