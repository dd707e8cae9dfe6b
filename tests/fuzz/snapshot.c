// A snapshot's file, which may come from someone else's capture; and sources with #include lines.
#include "fuzz/driver/target.h"

#include "base/file.h"
#include "snapshot/macros.h"
#include "support/hostile_snapshot.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("snapshot", MFD_CLOEXEC);
    if (file_write_all(fd, data, size))
        hostile_snapshot_read(fd);
    hostile_snapshot_scribble(data, size);

    // Each line but the last defines a macro. No file is opened.
    AUTO(buffer_free) struct buffer text = {0};
    AUTO(array_free) macro_definitions macros = {0};
    memcpy(buffer_extend(&text, size), data, size);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        array_push(&macros, line);
    char expanded[EXPANSION_BYTES];
    macros_expand(&macros, size % 3, macros.items[--macros.count], expanded);
    return 0;
}
