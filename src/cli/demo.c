#include "cli/commands.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "record/settings.h"

struct demo_settings {
    struct record_settings record;
    bool skips_browser;
    bool skips_window;
    bool prints_path;
};

struct sample {
    const char *name;
    const char *summary;
    bool draws;
};

static const struct sample samples[] = {
    {"matmul", "Multiplies matrices with a naive and a tiled kernel"},
    {"teapot", "Simulates smoke with OpenCL, and draws it with OpenGL", .draws = true},
    {"blur", "Blurs a picture wrongly, for practice with `hetscope debug`"},
};

#define AT(member) offsetof(struct demo_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(demo_options, "Options",
    {"output", 'o', OPTION_TEXT, AT(record.output_path), "FILE",
     "The capture (default: SAMPLE-N.hets)"},
    {"force", 0, OPTION_FLAG, AT(record.may_replace), NULL, "Replace FILE if it exists"},
    {"quiet", 0, OPTION_FLAG, AT(record.is_quiet), NULL, "Print no overview at the end"},
    {"no-browser", 0, OPTION_FLAG, AT(skips_browser), NULL, "Do not open the page"},
    {"no-window", 0, OPTION_FLAG, AT(skips_window), NULL,
     "Have the teapot save a picture, as it does where there is no display"},
    {"path", 0, OPTION_FLAG, AT(prints_path), NULL,
     "Only print where the sample is, to run it under another command"});
// clang-format on

static const char *sample_name(size_t index)
{
    return index < LENGTH(samples) ? samples[index].name : NULL;
}

static void list_samples(void)
{
    puts("\nSamples:");
    for (size_t index = 0; index < LENGTH(samples); index++)
        printf("  %-8s %s\n", samples[index].name, samples[index].summary);
    puts("\nWhat follows SAMPLE is passed to it, as in `hetscope demo teapot --plant leak`.");
}

static const struct sample *find_sample(const char *name)
{
    for (size_t index = 0; name && index < LENGTH(samples); index++)
        if (strcmp(samples[index].name, name) == 0)
            return &samples[index];
    return NULL;
}

static bool has_desktop(void)
{
    return *(getenv("DISPLAY") ?: "") || *(getenv("WAYLAND_DISPLAY") ?: "");
}

static bool asks_for_help(char *const *arguments)
{
    return *arguments && (!strcmp(*arguments, "--help") || !strcmp(*arguments, "-h"));
}

static bool run_demo(struct invocation *invocation, struct error *error)
{
    struct demo_settings *settings = invocation->settings;
    const struct sample *sample = find_sample(invocation->operands[0]);
    if (!sample)
        return fail_usage(error, "name a sample: matmul, teapot or blur");
    AUTO_FREE char *path = NULL;
    if (!file_find_companion(sample->name, &path, error))
        return false;
    if (settings->prints_path)
        return puts(path) >= 0 || fail(error, "cannot print the path: %m");
    if (asks_for_help(invocation->operands + 1)) {
        execl(path, path, "--help", NULL);
        return fail(error, "cannot run %s: %m", path);
    }

    AUTO_FREE char *picture = file_unused_name(sample->name, "png");
    char *off_screen[] = {"--output", picture, "--warm-up", "180", "--frames", "10"};
    AUTO(array_free) ARRAY(char *) command = {0};
    array_push(&command, path);
    // The user's own arguments come later, and so prevail.
    if (sample->draws && (settings->skips_window || !has_desktop()))
        for (size_t index = 0; index < LENGTH(off_screen); index++)
            array_push(&command, off_screen[index]);
    for (size_t index = 1; index <= invocation->operand_count; index++)
        array_push(&command, invocation->operands[index]);

    settings->record.traces_opengl = sample->draws;
    settings->record.shows_page = !settings->skips_browser && has_desktop() && isatty(STDIN_FILENO);
    // Once installed, the samples' sources are no longer where they were compiled.
    AUTO_FREE char *sources = NULL;
    settings->record.source_folders.count =
        file_find_companion("samples", &sources, &(struct error){0});
    settings->record.source_folders.items = (const char **)&sources;
    struct invocation recording = {&settings->record, command.items, command.count - 1};
    bool succeeded = record_command.run(&recording, error);
    invocation->exit_status = recording.exit_status;
    return succeeded;
}

const struct command demo_command = {
    .name = "demo",
    .usage = "[OPTION]... SAMPLE [ARGUMENT]...",
    .summary = "Record one of the samples, and show where its time went",
    .groups = {{&demo_options}},
    .settings_bytes = sizeof(struct demo_settings),
    .defaults = &(const struct demo_settings){.record = {.cpu.frequency_hz = DEFAULT_FREQUENCY_HZ,
                                                         .duration_ns = NO_DURATION}},
    .runs_program = true,
    .first_operand = sample_name,
    .print_more_help = list_samples,
    .run = run_demo,
};
