#include "probes/probes.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "probes/probe.h"
#include "table/kept.h"

#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define TIME_LIMIT_SECONDS 30
#define BENCHMARK_LIMIT_SECONDS 600
#define DRIVER_REMEDY                                                                              \
    "a driver is at fault: point OCL_ICD_VENDORS at a folder with the other .icd files"
#define OUTPUT_LIMIT_BYTES (16 << 20)

// The name is that of the measurement which is unavailable if the probe dies.
static const struct probe {
    const char *name;
    void (*run)(void);
    const char *remedy;
} probes[] = {
    {"system facts", probe_system},
    {"OpenCL tracing", probe_opencl, DRIVER_REMEDY},
    {"OpenGL through GLX", probe_glx, "a driver is at fault: try LIBGL_ALWAYS_SOFTWARE=1"},
    {"OpenGL through EGL", probe_egl, "a driver is at fault: try LIBGL_ALWAYS_SOFTWARE=1"},
    {"attaching", probe_attaching},
    {"CPU sampling", probe_cpu},
    {"power", probe_power},
    {"GPU counters", probe_gpu_counters},
    {"kernel analysis", probe_kernel_worker},
};

const struct column probe_columns[PROBE_COLUMN_COUNT] = {
    [PROBE_SECTION] = {"section", COLUMN_TEXT, "System, a platform, a device or Measurements"},
    [PROBE_NAME] = {"name", COLUMN_TEXT, "The property, or the kind of measurement"},
    [PROBE_VALUE] = {"value", COLUMN_TEXT, "For a measurement, `available` or `unavailable`"},
    [PROBE_REASON] = {"reason", COLUMN_TEXT, "Why it is unavailable"},
    [PROBE_REMEDY] = {"remedy", COLUMN_TEXT, "How to get it"},
};

// Where this process's rows go, as texts that each end in a NUL.
static int rows_fd = -1;

static void tell_row(const char *const texts[PROBE_COLUMN_COUNT])
{
    for (size_t column = 0; column < PROBE_COLUMN_COUNT; column++)
        file_write_all(rows_fd, texts[column], strlen(texts[column]) + 1);
}

void probe_tell(const char *section, const char *name, const char *format, ...)
{
    char value[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    tell_row((const char *const[]){section, name, value, "", ""});
}

void probe_tell_failure(const char *section, const char *name, const struct error *error)
{
    tell_row((const char *const[]){section, name, "unavailable", error->message, error->remedy});
}

void probe_tell_measurement(const char *name, bool works, const struct error *error)
{
    tell_row((const char *const[]){SECTION_MEASUREMENTS, name, works ? "available" : "unavailable",
                                   works ? "" : error->message, works ? "" : error->remedy});
}

bool probe_record(void (*fill)(struct capture_writer *writer), struct model **out,
                  struct error *error)
{
    AUTO_CLOSE int fd = memfd_create("probe", MFD_CLOEXEC);
    AUTO_FREE char *path = file_descriptor_path(fd);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, path);
    fill(writer);
    return capture_writer_finish(writer, error) && model_open(path, out, error);
}

struct probe_run {
    pid_t pid;
    int fd;
};

static bool start_probe(const struct probe *probe, struct probe_run *run, struct error *error)
{
    run->fd = memfd_create("rows", MFD_CLOEXEC);
    run->pid = run->fd < 0 ? -1 : fork();
    if (run->pid)
        return run->pid > 0 || fail(error, "cannot start a process: %m");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Some drivers greet on stdout.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    rows_fd = run->fd;
    probe->run();
    _exit(0);
}

// A process that is stuck in a driver may not die even when killed, so it is not waited for then.
static bool await_probe(pid_t pid, int64_t start_ns, int limit_seconds, const char *remedy,
                        struct error *error)
{
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        if (clock_now_ns() > start_ns + limit_seconds * NS_PER_SECOND) {
            kill(pid, SIGKILL);
            return fail_with_remedy(error, remedy, "no answer came in %d s", limit_seconds);
        }
        poll(NULL, 0, 2);
    }
    if (WIFSIGNALED(status))
        return fail_with_remedy(error, remedy, "looking for it crashed (%s)",
                                strsignal(WTERMSIG(status)));
    return !WEXITSTATUS(status) ||
           fail_with_remedy(error, remedy, "looking for it ended with exit status %d",
                            WEXITSTATUS(status));
}

// Measurements are held back, to come last and together.
static void read_rows(int fd, struct table *table, struct table *measurements)
{
    AUTO(buffer_free) struct buffer rows = {0};
    file_read_back(fd, OUTPUT_LIMIT_BYTES, &rows, &(struct error){0});
    for (struct cursor in = cursor_over(rows.data, rows.size); in.remaining;) {
        struct cell cells[PROBE_COLUMN_COUNT];
        for (size_t column = 0; column < PROBE_COLUMN_COUNT; column++) {
            const char *text = cursor_text(&in);
            cells[column] = cell_text(*text || column <= PROBE_VALUE ? text : NULL);
        }
        if (!in.overran)
            table_add_row(strcmp(cells[PROBE_SECTION].text, SECTION_MEASUREMENTS) ? table
                                                                                  : measurements,
                          cells);
    }
}

bool probes_run(struct table *table, struct error *error)
{
    signal(SIGCHLD, SIG_DFL);
    struct probe_run runs[LENGTH(probes)];
    for (size_t index = 0; index < LENGTH(probes); index++)
        if (!start_probe(&probes[index], &runs[index], error))
            return false;
    int64_t start_ns = clock_now_ns();
    AUTO(kept_table_free)
    struct kept_table measurements = kept_table_make(probe_columns, PROBE_COLUMN_COUNT);
    for (size_t index = 0; index < LENGTH(probes); index++) {
        struct error failure;
        bool has_finished =
            await_probe(runs[index].pid, start_ns, TIME_LIMIT_SECONDS,
                        probes[index].remedy ?: "see the kernel's log, with dmesg", &failure);
        read_rows(runs[index].fd, table, &measurements.table);
        close(runs[index].fd);
        if (!has_finished)
            TABLE_ADD(&measurements.table, cell_text(SECTION_MEASUREMENTS),
                      cell_text(probes[index].name), cell_text("unavailable"),
                      cell_text(failure.message), cell_text(failure.remedy));
    }
    for (size_t row = 0; row < measurements.row_count; row++)
        table_add_row(table, kept_table_row(&measurements, row));
    return true;
}

bool probes_benchmark(struct table *table, struct error *error)
{
    signal(SIGCHLD, SIG_DFL);
    struct probe_run run;
    if (!start_probe(&(struct probe){.run = probe_ceilings}, &run, error))
        return false;
    bool has_finished =
        await_probe(run.pid, clock_now_ns(), BENCHMARK_LIMIT_SECONDS, DRIVER_REMEDY, error);
    AUTO(kept_table_free)
    struct kept_table refusals = kept_table_make(probe_columns, PROBE_COLUMN_COUNT);
    read_rows(run.fd, table, &refusals.table);
    close(run.fd);
    if (!refusals.row_count)
        return has_finished;
    const struct cell *refusal = kept_table_row(&refusals, 0);
    return fail_with_remedy(error, refusal[PROBE_REMEDY].text, "%s", refusal[PROBE_REASON].text);
}
