#include "cli/commands.h"

#include "capture/output.h"
#include "exchange/perf_import.h"
#include "table/escape.h"
#include "table/units.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>

#define HEAP_STEP_BYTES (32 << 20)

struct import_settings {
    const char *output_path;
    bool may_replace;
};

#define AT(member) offsetof(struct import_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(import_options, "Output",
    {"output", 'o', OPTION_TEXT, AT(output_path), "FILE", "The capture (default: perf-N.hets)"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace FILE if it exists"});
// clang-format on

static bool create_output(const struct import_settings *settings, int input_fd,
                          struct output *output, struct error *error)
{
    if (!settings->output_path)
        return output_create_numbered("perf", "hets", output, error);
    struct stat input;
    struct stat existing;
    if (fstat(input_fd, &input) == 0 && stat(settings->output_path, &existing) == 0 &&
        input.st_dev == existing.st_dev && input.st_ino == existing.st_ino)
        return fail_usage(error, "%s is the recording itself", settings->output_path);
    return output_create(settings->output_path, settings->may_replace, output, error);
}

static bool run_import(struct invocation *invocation, struct error *error)
{
    if (invocation->operand_count != 1)
        return fail_usage(error,
                          "name one recording, as in `hetscope import perf.data -o run.hets`");
    const char *path = invocation->operands[0];
    bool is_standard_input = strcmp(path, "-") == 0;
    AUTO_CLOSE int fd = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(error, "cannot open %s: %m", path);
    AUTO(output_close) struct output output = NO_OUTPUT;
    if (!create_output(invocation->settings, fd, &output, error))
        return false;
    AUTO(capture_writer_free_at_exit)
    struct capture_writer *writer = capture_writer_new(output.fd, output.path);
    // Memory that goes back to the kernel is soon faulted in again, and stalls our other threads.
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_STEP_BYTES);
    uint64_t sample_count;
    if (!perf_import(fd, is_standard_input ? "standard input" : path, writer, &sample_count,
                     error) ||
        !capture_writer_finish(writer, error) || !output_keep(&output, error))
        return false;
    AUTO(buffer_free) struct buffer name = {0};
    escape_terminal(&name, output.path);
    fprintf(stderr, "hetscope: wrote %s samples to %s (%s)\n", units_count(sample_count).text,
            name.data, units_bytes(capture_writer_size_bytes(writer)).text);
    return true;
}

const struct command import_command = {
    .name = "import",
    .usage = "[OPTION]... PERF_DATA",
    .summary = "Turn a recording by perf into a capture; - reads a pipe",
    .groups = {{&import_options}},
    .settings_bytes = sizeof(struct import_settings),
    .run = run_import,
};
