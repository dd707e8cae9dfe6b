// The small parsers of what users type or save: commands, launches, targets and text files.
#include "fuzz/driver/target.h"

#include "analysis/job.h"
#include "base/cleanup.h"
#include "base/text_file.h"
#include "base/words.h"
#include "snapshot/option_words.h"

#include <string.h>
#include <sys/mman.h>

static void check_quoting(const char *text)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) shell_words words = {0};
    AUTO(buffer_free) struct buffer line = {0};
    words_append_quoted(&line, text);
    if (!words_split(line.data, &arena, &words) || words.count != 1 ||
        strcmp(words.items[0], text) != 0)
        abort();
    words_split(text, &arena, &words);
}

static void read_as_file(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("text", MFD_CLOEXEC);
    AUTO_FREE char *path = memory_format("/proc/self/fd/%d", fd);
    AUTO(buffer_free) struct buffer text = {0};
    if (file_write_all(fd, data, size))
        text_file_read(path, size, &text, &(struct error){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = strndup((const char *)data, size);
    AUTO_FREE char *word = strdup(text);
    for (const char *rest = text; *rest;)
        rest = option_word_read(rest, word);
    check_quoting(text);
    read_as_file(data, size);

    AUTO(job_free) struct job job = {0};
    struct kernel_launch launch;
    struct error error;
    job_parse_launch(text, NULL, "", &launch, &error);
    job_parse_launch("64,64", text, text, &launch, &error);
    target_select(text, &job.targets, &error);
    return 0;
}
