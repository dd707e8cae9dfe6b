// An input that starts like a capture is one, with its checksums repaired so that the reader lets
// it in. Any other is a script for a capture that is well formed but has hostile values.
#include "base/file.h"
#include "capture/format.h"
#include "fuzz/driver/target.h"
#include "support/hostile_capture.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void write_repaired(int fd, struct cursor in)
{
    size_t header_bytes = LESSER(in.remaining, sizeof(struct file_header));
    file_write_all(fd, cursor_take(&in, header_bytes), header_bytes);
    for (struct chunk_header header; cursor_read(&in, &header, sizeof header);) {
        header.payload_bytes = (uint32_t)LESSER((size_t)header.payload_bytes, in.remaining);
        const void *payload = cursor_take(&in, header.payload_bytes);
        header.payload_checksum = chunk_payload_checksum(payload, header.payload_bytes);
        header.header_checksum = chunk_header_checksum(&header);
        file_write_all(fd, &header, sizeof header);
        file_write_all(fd, payload, header.payload_bytes);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("capture", MFD_CLOEXEC);
    if (size >= strlen(CAPTURE_MAGIC) && memcmp(data, CAPTURE_MAGIC, strlen(CAPTURE_MAGIC)) == 0)
        write_repaired(fd, cursor_over(data, size));
    else
        hostile_capture_write(fd, cursor_over(data, size));
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    hostile_capture_read(path);
    close(fd);
    return 0;
}
