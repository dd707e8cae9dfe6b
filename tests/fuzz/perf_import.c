#include "driver/target.h"

#include "base/file.h"
#include "exchange/perf_import.h"

#include <fcntl.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsetenv("DEBUGINFOD_URLS");
    AUTO_CLOSE int input = memfd_create("perf.data", MFD_CLOEXEC);
    AUTO_CLOSE int output = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (!file_write_all(input, data, size) || lseek(input, 0, SEEK_SET) != 0)
        abort();
    AUTO(capture_writer_free_at_exit)
    struct capture_writer *writer = capture_writer_new(output, "capture");
    uint64_t sample_count;
    struct error error;
    perf_import(input, "perf.data", writer, &sample_count, &error);
    return 0;
}
