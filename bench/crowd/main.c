// crowded_capture FILE ROUNDS
#include "crowd.h"

#include <fcntl.h>

const char *numbered(const char *prefix, int64_t number)
{
    static char text[64];
    snprintf(text, sizeof text, "%s_%ld", prefix, number);
    return text;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    AUTO_CLOSE int fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, "");
    struct crowd crowd = {writer, strtoll(argv[2], NULL, 10)};
    crowd.thread_count = one_in(&crowd, 100);
    crowd.kernel_count = one_in(&crowd, 20);
    crowd.function_count = one_in(&crowd, 4);
    capture_add_fact(writer, "command", "crowd");
    ADD_ROW(&crowd, anchors, {0}, {0});
    crowd_add_calls(&crowd);
    crowd_add_profile(&crowd);
    crowd_add_counters(&crowd);
    for (int64_t gap = 0; gap < one_in(&crowd, 1000); gap++)
        capture_add_gap(writer, "symbols", numbered("library", gap), "install them", 1);
    int64_t end_ns = (crowd.round_count + 2) * ROUND_NS;
    ADD_ROW(&crowd, anchors, {end_ns}, {end_ns});
    return !capture_writer_finish(writer, &(struct error){0});
}
