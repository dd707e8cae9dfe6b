#include "cli/commands.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "cli/print_options.h"
#include "cli/show.h"
#include "record/launch.h"
#include "sensors/poller.h"
#include "views/power.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define REDRAW_INTERVAL_NS (500 * NS_PER_MS)

struct power_settings {
    bool lists;
    int64_t duration_ns;
    int64_t interval_ns;
    struct print_settings print;
};

#define AT(member) offsetof(struct power_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(power_options, "Measuring",
    {"list", 0, OPTION_FLAG, AT(lists), NULL, "List the sensors, and why some cannot be read"},
    {"duration", 0, OPTION_SECONDS, AT(duration_ns), "S",
     "Measure for S seconds (default: until the program ends, or Ctrl-C)"},
    {"interval", 0, OPTION_SECONDS, AT(interval_ns), "S", "Between readings (default: 50ms)"});
// clang-format on

struct meter {
    struct poller *poller; // NULL once the duration is over
    struct capture_writer *writer;
    int64_t end_at_ns;
    pid_t pid; // 0 without a program
    sigset_t signals;
    bool is_live;
    size_t drawn_lines;
};

static void erase(struct meter *meter)
{
    if (meter->drawn_lines)
        printf("\033[%zuF\033[J", meter->drawn_lines);
    meter->drawn_lines = 0;
}

static void draw(struct meter *meter)
{
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    struct print_settings settings = {.row_limit = window.ws_row > 3 ? window.ws_row - 3U : 21};
    AUTO(printer_free)
    struct printer printer = printer_make(stdout, settings, poller_columns, LENGTH(poller_columns));
    poller_show(meter->poller, &printer.table);
    erase(meter);
    printer_finish(&printer, &(struct error){0});
    meter->drawn_lines = printer.row_count + 1;
}

// Gives the program's exit status, or 0.
static int measure(struct meter *meter)
{
    for (int status;;) {
        int64_t left_ns = meter->end_at_ns - clock_now_ns();
        if (left_ns <= 0 && !meter->pid)
            return 0;
        if (left_ns <= 0 && meter->poller)
            poller_finish(TAKE(meter->poller));
        struct timespec timeout =
            clock_timespec(left_ns > 0 ? LESSER(left_ns, REDRAW_INTERVAL_NS) : NS_PER_SECOND);
        siginfo_t signal;
        int number = sigtimedwait(&meter->signals, &signal, &timeout);
        if (number > 0 && number != SIGCHLD && !meter->pid)
            return 0;
        if (number > 0 && number != SIGCHLD)
            launch_pass_on(meter->pid, &signal);
        if (meter->pid && waitpid(meter->pid, &status, WNOHANG) > 0)
            return launch_exit_status(status);
        if (meter->is_live)
            draw(meter);
    }
}

static bool run_meter(struct meter *meter, struct invocation *invocation, struct error *error)
{
    const struct power_settings *settings = invocation->settings;
    sigset_t original_mask;
    launch_block_signals(&meter->signals, &original_mask);
    struct launch launch = {0};
    AUTO_FREE char *path = NULL;
    if (invocation->operand_count &&
        (!launch_find_program(*invocation->operands, &path, &invocation->exit_status, error) ||
         !launch_fork(&launch, invocation->operands, NULL, 0, &original_mask, error)))
        return false;
    signal(SIGCHLD, SIG_DFL);
    meter->pid = launch.pid;
    meter->poller = poller_start(meter->writer,
                                 (struct poller_settings){clock_now_ns(), settings->interval_ns});
    poller_await_first_readings(meter->poller);
    int64_t duration_ns =
        settings->lists && settings->duration_ns < 0 ? POLLER_TRIAL_NS : settings->duration_ns;
    meter->end_at_ns = duration_ns < 0 ? INT64_MAX : clock_now_ns() + duration_ns;
    bool succeeded = !meter->pid || launch_release(&launch, error);
    if (succeeded)
        invocation->exit_status = measure(meter);
    erase(meter);
    if (meter->poller)
        poller_finish(meter->poller);
    return succeeded;
}

static bool run_power(struct invocation *invocation, struct error *error)
{
    const struct power_settings *settings = invocation->settings;
    if (!poller_check_interval(settings->interval_ns, error))
        return false;
    AUTO_CLOSE int fd = memfd_create("power", MFD_CLOEXEC);
    if (fd < 0)
        return fail(error, "cannot make room for the readings: %m");
    AUTO_FREE char *path = file_descriptor_path(fd);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, path);
    bool is_text = settings->print.format == PRINT_TEXT;
    struct meter meter = {
        .writer = writer,
        .is_live =
            !invocation->operand_count && !settings->lists && is_text && isatty(STDOUT_FILENO),
    };
    return run_meter(&meter, invocation, error) && capture_writer_finish(writer, error) &&
           show_view(settings->lists ? &sensors_view : &power_view, (char *[]){path, NULL},
                     &FILTER_ALL, settings->print, meter.pid && is_text ? stderr : stdout, error);
}

const struct command power_command = {
    .name = "power",
    .usage = "[OPTION]... [-- PROGRAM [ARGUMENT]...]",
    .summary = "Show power live, and energy by component at the end",
    .groups = {{&power_options}, {&print_options, AT(print)}},
    .settings_bytes = sizeof(struct power_settings),
    .defaults = &(const struct power_settings){.duration_ns = -1},
    .runs_program = true,
    .run = run_power,
};
