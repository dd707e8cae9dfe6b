#include "support/unit.h"

#include "base/cleanup.h"
#include "support/hostile_capture.h"

// A crash, a hang or a sanitizer's complaint is the failure.
UNIT_TEST(every_view_survives_hostile_values)
{
    uint64_t row_count = 0;
    const uint64_t capture_count = 120;
    for (uint64_t round = 0; round < capture_count; round++) {
        uint64_t seed = round << 32;
        uint64_t script[1024];
        for (size_t index = 0; index < LENGTH(script); index++)
            script[index] = unit_random(&seed);
        char path[64];
        AUTO_CLOSE int fd = unit_temporary_file(path);
        hostile_capture_write(fd, cursor_over(script, sizeof script));
        row_count += hostile_capture_read(path);
    }
    // The views saw the rows, and did not just turn the files away.
    assert_true(row_count > capture_count * 100);
}
