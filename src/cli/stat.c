#include "cli/commands.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "capture/output.h"
#include "cli/print_options.h"
#include "cpu/totals.h"
#include "record/launch.h"

#include <sys/wait.h>

#define DEFAULT_EVENTS                                                                             \
    "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branch-"           \
    "instructions,"                                                                                \
    "branch-misses"

struct stat_settings {
    struct text_list events;
    const char *output_path;
    bool may_replace;
    struct print_settings print;
};

#define AT(member) offsetof(struct stat_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(stat_options, "Counting",
    {"event", 'e', OPTION_TEXTS, AT(events), "E,...", "Events or presets, as for record"},
    {"output", 'o', OPTION_TEXT, AT(output_path), "FILE",
     "Write the table here (default: text to stderr, CSV and JSON to stdout)"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace FILE if it exists"});
// clang-format on

static bool choose_events(const struct text_list *texts, struct event_list *events,
                          struct error *error)
{
    FOR_EACH (text, texts)
        if (!events_parse(*text, events, error))
            return false;
    if (texts->count)
        return true;
    if (!events_parse(DEFAULT_EVENTS, events, error))
        return false;
    FOR_EACH (event, events)
        event->is_optional = true;
    return true;
}

// A signal that would end us goes to the program, and we report once that has ended.
static int wait_for(pid_t pid, const sigset_t *signals, struct rusage *usage)
{
    int status = 0;
    while (wait4(pid, &status, WNOHANG, usage) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD)
            launch_pass_on(pid, &signal);
    }
    return status;
}

struct counted_run {
    struct event_totals totals;
    int64_t elapsed_ns;
    struct rusage usage;
};

static void counted_run_free(struct counted_run *run)
{
    event_totals_free(&run->totals);
}

static bool count_program(struct invocation *invocation, const struct event_list *events,
                          struct counted_run *run, struct error *error)
{
    sigset_t signals;
    sigset_t original_mask;
    launch_block_signals(&signals, &original_mask);
    struct launch launch;
    if (!launch_fork(&launch, invocation->operands, NULL, 0, &original_mask, error))
        return false;
    signal(SIGCHLD, SIG_DFL);
    if (!event_totals_open(&run->totals, events, launch.pid, error)) {
        launch_cancel(&launch);
        return false;
    }
    int64_t start_ns = clock_now_ns();
    if (!launch_release(&launch, error))
        return false;
    invocation->exit_status = launch_exit_status(wait_for(launch.pid, &signals, &run->usage));
    run->elapsed_ns = clock_now_ns() - start_ns;
    return true;
}

static bool run_stat(struct invocation *invocation, struct error *error)
{
    const struct stat_settings *settings = invocation->settings;
    if (!invocation->operand_count)
        return fail_usage(error, "name the program to count, as in `hetscope stat -- ./program`");
    AUTO_FREE char *program = NULL;
    AUTO(array_free) struct event_list events = {0};
    AUTO(output_close) struct output output = NO_OUTPUT;
    AUTO(counted_run_free) struct counted_run run = {0};
    if (!choose_events(&settings->events, &events, error) ||
        !launch_find_program(*invocation->operands, &program, &invocation->exit_status, error) ||
        (settings->output_path &&
         !output_create(settings->output_path, settings->may_replace, &output, error)) ||
        !count_program(invocation, &events, &run, error))
        return false;
    AUTO_FCLOSE FILE *file = settings->output_path ? fdopen(dup(output.fd), "w") : NULL;
    if (settings->output_path && !file)
        return fail(error, "cannot write %s: %m", settings->output_path);
    // The program's own output stays as it is alone, unless a format for machines is asked for.
    FILE *stream = file ?: settings->print.format == PRINT_TEXT ? stderr : stdout;
    AUTO(printer_free)
    struct printer printer =
        printer_make(stream, settings->print, event_total_columns, EVENT_TOTAL_COLUMN_COUNT);
    event_totals_report(&run.totals, run.elapsed_ns, &run.usage, &printer.table);
    return printer_finish(&printer, error) && (!file || output_keep(&output, error));
}

const struct command stat_command = {
    .name = "stat",
    .usage = "[OPTION]... -- PROGRAM [ARGUMENT]...",
    .summary = "Run a program and count its CPU events",
    .groups = {{&stat_options}, {&print_options, AT(print)}},
    .settings_bytes = sizeof(struct stat_settings),
    .runs_program = true,
    .run = run_stat,
};
