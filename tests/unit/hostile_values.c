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

UNIT_TEST(every_view_survives_hostile_captures_merged)
{
    uint64_t row_count = 0;
    const uint64_t round_count = 30;
    for (uint64_t round = 0; round < round_count; round++) {
        uint64_t seed = round << 32 | 1;
        uint64_t scripts[2][1024];
        for (size_t index = 0; index < 2 * LENGTH(*scripts); index++)
            scripts[index % 2][index / 2] = unit_random(&seed);
        char paths[2][64];
        AUTO_CLOSE int first_fd = unit_temporary_file(paths[0]);
        AUTO_CLOSE int second_fd = unit_temporary_file(paths[1]);
        hostile_capture_write(first_fd, cursor_over(scripts[0], sizeof *scripts));
        hostile_capture_write(second_fd, cursor_over(scripts[1], sizeof *scripts));
        row_count += hostile_captures_read((char *[]){paths[0], paths[1]}, 2);
    }
    assert_true(row_count > round_count * 100);
}
